package modfetch

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"net/url"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/remote/httpclient"
)

// checksum is the digest of an archive. Its length tells its kind.
type checksum []byte

// kind returns the name and the function of the hash that made the checksum. The function is nil if none did.
func (c checksum) kind() (string, hash.Hash) {
	for name, function := range map[string]hash.Hash{"md5": md5.New(), "sha1": sha1.New(), "sha256": sha256.New(), "sha512": sha512.New()} {
		if function.Size() == len(c) {
			return name, function
		}
	}
	return "", nil
}

// parseChecksum reads HEX or KIND:HEX. It returns nil for what no archive could match.
func parseChecksum(text string) checksum {
	named, digits, hasKind := strings.Cut(text, ":")
	if !hasKind {
		digits = text
	}
	sum, err := hex.DecodeString(digits)
	kind, _ := checksum(sum).kind()
	if err != nil || kind == "" || hasKind && !strings.EqualFold(named, kind) {
		return nil
	}
	return sum
}

// listedChecksum returns an archive's checksum from the first line of its file that names it, or that names no file.
func (f getter) listedChecksum(ctx context.Context, h httpOrigin) (checksum, error) {
	address, err := url.Parse(h.checksumFile)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" {
		return nil, neverFetched("its file of checksums is not on the web", "write the checksum into the source")
	}
	reply, err := f.config.Web.Get(ctx, httpclient.Request{URL: address, Netrc: true})
	if err != nil {
		return nil, wrapIndirect("its file of checksums was not read", err)
	}
	namesArchive := func(name string) bool {
		return name == "" || strings.TrimLeft(name, "*?") == path.Base(h.url.Path) || path.Join(path.Dir(address.Path), name) == h.url.Path
	}
	for line := range strings.Lines(string(reply.Body)) {
		sum, name := parseChecksumLine(strings.Fields(line))
		// Terragrunt passes over a last line that has no end.
		if sum != nil && namesArchive(name) && strings.HasSuffix(line, "\n") {
			return sum, nil
		}
	}
	return nil, unread("its file of checksums has no line for it", "add one that ends in a line break, or write the checksum into the source")
}

// parseChecksumLine reads a line of sha256sum and its kin, in GNU's form or in BSD's.
func parseChecksumLine(fields []string) (sum checksum, name string) {
	switch len(fields) {
	case 0:
		return nil, ""
	case 2:
		return parseChecksum(fields[0]), fields[1]
	case 4:
		return parseChecksum(fields[0] + ":" + fields[3]), strings.Trim(fields[1], "()")
	}
	return parseChecksum(fields[0]), ""
}
