package modfetch

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/remote/httpclient"
)

// httpOrigin is an archive, or a page that names another source.
type httpOrigin struct {
	// url is without the parameters that are meant for the engine.
	url *url.URL
	// format is empty for a page.
	format archiveFormat
	// checksum is what the archive must hash to, if the source says so.
	checksum []byte
}

// key is part of the cache format, so its prefix must not change.
func (h httpOrigin) key() string    { return fmt.Sprintf("web %s %s %x", h.url, h.format, h.checksum) }
func (h httpOrigin) String() string { return httpclient.Redact(h.url) }

// isFile reports whether the address names neither an archive nor a folder.
func (h httpOrigin) isFile() bool { return h.format == "" && !strings.HasSuffix(h.url.Path, "/") }

func parseHTTPOrigin(address *url.URL) (origin, error) {
	if address.Host == "" {
		return nil, invalid("it names no host", sourceHint)
	}
	query := address.Query()
	h := httpOrigin{url: withoutParameters(address, "archive", "checksum"), format: formatOfName(address.Path)}
	if named := query.Get("archive"); named != "" {
		h.format = formatOfName("." + named)
		if _, notBool := strconv.ParseBool(named); h.format == "" && notBool != nil {
			return nil, neverFetched(fmt.Sprintf("archives of the kind %q are not unpacked", named), installHint)
		}
	}
	// A checksum may also be the URL of a file of sums, which is not fetched.
	if sum := query.Get("checksum"); sum != "" && !strings.HasPrefix(sum, "file:") {
		var err error
		if h.checksum, err = hex.DecodeString(sum[strings.IndexByte(sum, ':')+1:]); err != nil || h.newHash() == nil {
			return nil, invalid("its checksum is not an MD5, SHA-1, SHA-256 or SHA-512 sum", "")
		}
	}
	return h, nil
}

// newHash returns the function that made the checksum, or nil.
func (h httpOrigin) newHash() hash.Hash {
	for _, candidate := range []hash.Hash{md5.New(), sha1.New(), sha256.New(), sha512.New()} {
		if candidate.Size() == len(h.checksum) {
			return candidate
		}
	}
	return nil
}

// withoutParameters leaves the rest of the query as it was written, since it may be signed.
func withoutParameters(address *url.URL, names ...string) *url.URL {
	var kept []string
	for parameter := range strings.SplitSeq(address.RawQuery, "&") {
		if name, _, _ := strings.Cut(parameter, "="); parameter != "" && !slices.Contains(names, name) {
			kept = append(kept, parameter)
		}
	}
	bare := *address
	bare.RawQuery, bare.Fragment = strings.Join(kept, "&"), ""
	return &bare
}
