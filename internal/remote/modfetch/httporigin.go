package modfetch

import (
	"fmt"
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
	// checksum is what the archive must hash to, if the source says so. It may instead give the address of a checksumFile.
	checksum     checksum
	checksumFile string
}

// key is part of the cache format, so its prefix must not change.
func (h httpOrigin) key() string {
	return fmt.Sprintf("web %s %s %x%s", h.url, h.format, h.checksum, h.checksumFile)
}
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
	sum := query.Get("checksum")
	file, isInFile := strings.CutPrefix(sum, "file:")
	switch {
	case sum == "":
	case h.format == "":
		return nil, invalid("it has a checksum, which only an archive takes", "remove that, or add ?archive=zip")
	case isInFile:
		h.checksumFile = file
	default:
		if h.checksum = parseChecksum(sum); h.checksum == nil {
			return nil, invalid("its checksum is not an MD5, SHA-1, SHA-256 or SHA-512 sum", "")
		}
	}
	return h, nil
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
