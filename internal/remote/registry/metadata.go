package registry

import (
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

type metadataKey struct {
	id       provider.ReleaseID
	platform provider.Platform
}

// metadata is a registry's unverified word on one platform's package.
type metadata struct {
	metadataKey
	service  *service
	filename string
	shasum   provider.Hash
	// signature is nil if there are no keys.
	download, sums, signature *url.URL
	keys                      []string
	packages                  map[string]reportedPackage
}

type reportedPackage struct {
	Hashes []provider.Hash
	Size   int64 `json:"package_size"`
}

type metadataDocument struct {
	Protocols    []string
	OS, Arch     string
	Filename     string
	Shasum       string
	DownloadURL  string `json:"download_url"`
	SumsURL      string `json:"shasums_url"`
	SignatureURL string `json:"shasums_signature_url"`
	SigningKeys  struct {
		Keys []struct {
			Armor string `json:"ascii_armor"`
		} `json:"gpg_public_keys"`
	} `json:"signing_keys"`
	Packages map[string]reportedPackage
}

var hashForm = regexp.MustCompile(`^(zh:[0-9a-f]{64}|h1:[A-Za-z0-9+/]{43}=)$`)

// wellFormed keeps a host's text out of locks unless it has the form of a hash.
func wellFormed(hash provider.Hash) bool { return hashForm.MatchString(string(hash)) }

// getMetadata fails with NotFound only for a platform that the registry does not have.
func (o *origin) getMetadata(ctx context.Context, id provider.ReleaseID, platform provider.Platform) (*metadata, error) {
	key := metadataKey{id, platform}
	return o.metadata.Do(ctx, key, func() (*metadata, error) {
		s, err := o.service(ctx, id.Address)
		if err != nil {
			return nil, err
		}
		var document metadataDocument
		base, err := s.getJSON(ctx, &document, id.Address.Namespace, id.Address.Type, id.Version.String(), "download", platform.OS, platform.Arch)
		if err != nil {
			return nil, err
		}
		return document.parse(s, base, key)
	})
}

func (d metadataDocument) parse(s *service, base *url.URL, key metadataKey) (m *metadata, err error) {
	m = &metadata{metadataKey: key, service: s, filename: d.Filename, shasum: provider.Hash("zh:" + strings.ToLower(d.Shasum)), packages: d.Packages}
	if d.OS != key.platform.OS || d.Arch != key.platform.Arch || d.Filename == "" || !wellFormed(m.shasum) {
		return nil, s.malformed()
	}
	if len(d.Protocols) > 0 && !slices.ContainsFunc(d.Protocols, isUsableProtocol) {
		return nil, errorf(provider.Untrusted, s.name(), "%s speaks neither plugin protocol 5 nor 6, so the engines refuse it", key.id)
	}
	for _, signingKey := range d.SigningKeys.Keys {
		m.keys = append(m.keys, signingKey.Armor)
	}
	if m.download, err = s.link(base, d.DownloadURL); err != nil {
		return nil, err
	}
	if m.sums, err = s.link(base, d.SumsURL); err != nil {
		return nil, err
	}
	if len(m.keys) > 0 {
		m.signature, err = s.link(base, d.SignatureURL)
	}
	return m, err
}

func isUsableProtocol(version string) bool {
	major, _, _ := strings.Cut(version, ".")
	return major == "5" || major == "6"
}

// unlistedError says that the checksums, though sound, do not cover one platform.
type unlistedError struct{ error }

func (e unlistedError) Unwrap() error { return e.error }

// concernsOnePlatform reports whether init may work on the other platforms, whatever err does to this one.
func concernsOnePlatform(err error) bool {
	return errors.As(err, new(unlistedError)) || isKind(err, provider.Refused)
}

// contradiction is the error of a registry whose checksum is not the signed one.
func (m *metadata) contradiction(signed provider.Hash) error {
	if signed == "" {
		return unlistedError{errorf(provider.Untrusted, m.service.name(), "the checksums of %s have no line for %.200q", m.id, m.filename)}
	}
	hostErr := errorf(provider.Untrusted, m.service.name(), "it gives %s for %s on %s, but the release's checksums say %s", m.shasum, m.id, m.platform, signed)
	hostErr.Hint = "the release may have been uploaded twice; tell its publisher"
	return hostErr
}
