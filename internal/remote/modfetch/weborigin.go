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

// webOrigin is an archive, or a page that names another source.
type webOrigin struct {
	// url is without the parameters that are meant for the engine.
	url *url.URL
	// format is empty for a page.
	format archiveFormat
	// checksum is what the archive must hash to, if the source says so.
	checksum []byte
}

func (w webOrigin) key() string    { return fmt.Sprintf("web %s %s %x", w.url, w.format, w.checksum) }
func (w webOrigin) String() string { return httpclient.Redact(w.url) }

func parseWebOrigin(address *url.URL) (origin, error) {
	if address.Host == "" {
		return nil, invalid("it names no host", sourceHint)
	}
	query := address.Query()
	w := webOrigin{url: withoutParameters(address, "archive", "checksum"), format: formatOfName(address.Path)}
	if named := query.Get("archive"); named != "" {
		w.format = formatOfName("." + named)
		if _, isSwitch := strconv.ParseBool(named); w.format == "" && isSwitch != nil {
			return nil, unread(fmt.Sprintf("archives of the kind %q are not unpacked", named), installHint)
		}
	}
	// A checksum may also be the URL of a file of sums, which is not fetched.
	if sum := query.Get("checksum"); sum != "" && !strings.HasPrefix(sum, "file:") {
		var err error
		if w.checksum, err = hex.DecodeString(sum[strings.IndexByte(sum, ':')+1:]); err != nil || w.newHash() == nil {
			return nil, invalid("its checksum is not an MD5, SHA-1, SHA-256 or SHA-512 sum", "")
		}
	}
	return w, nil
}

// newHash returns the function that made the checksum, or nil.
func (w webOrigin) newHash() hash.Hash {
	for _, candidate := range []hash.Hash{md5.New(), sha1.New(), sha256.New(), sha512.New()} {
		if candidate.Size() == len(w.checksum) {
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
