package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"

	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/tf/provider"
)

const maxChecksumsBytes = 1 << 20

type checksumsKey struct {
	id   provider.ReleaseID
	link string
}

// checksums is a verified SHA256SUMS.
type checksums struct {
	trust provider.Trust
	// signer is the fingerprint of the primary key that verified. It is empty if there is no key.
	signer string
	// all has a zh for each line, and byFile that of the first line for each name.
	all    []provider.Hash
	byFile map[string]provider.Hash
}

// getChecksums returns the checksums that m links to, provided that they bear m out.
func (o *origin) getChecksums(ctx context.Context, m *metadata) (*checksums, error) {
	sums, err := o.checksums.Do(ctx, checksumsKey{m.id, m.sums.String()}, func() (*checksums, error) { return m.fetchChecksums(ctx) })
	if err != nil {
		return nil, err
	}
	if signed := sums.byFile[m.filename]; signed != m.shasum {
		return nil, m.contradiction(signed)
	}
	return sums, nil
}

func (m *metadata) fetchChecksums(ctx context.Context) (*checksums, error) {
	fetch := func(link *url.URL, file string) ([]byte, error) {
		reply, err := m.service.web.Get(ctx, httpclient.Request{URL: link, Limit: maxChecksumsBytes, Verified: len(m.keys) > 0})
		return reply.Body, m.service.linkError(err, file+" of "+m.id.String())
	}
	var (
		signature    []byte
		signatureErr error
		both         sync.WaitGroup
	)
	if m.signature != nil {
		both.Go(func() { signature, signatureErr = fetch(m.signature, "the signature") })
	}
	document, err := fetch(m.sums, "the checksums")
	both.Wait()
	if err != nil {
		return nil, err
	}
	if signatureErr != nil {
		return nil, signatureErr
	}
	trust, signer := verifySignature(document, signature, m.keys)
	if trust == "" {
		return nil, errorf(provider.Untrusted, m.service.name(), "the checksums of %s bear no good signature by any of its keys", m.id)
	}
	sums := parseChecksums(document)
	if len(sums.all) == 0 {
		return nil, errorf(provider.Untrusted, m.service.name(), "the checksums of %s are not a SHA256SUMS file", m.id)
	}
	sums.trust, sums.signer = trust, signer
	return sums, nil
}

// verifySignature returns the zero Trust if no key verifies.
func verifySignature(document, signature []byte, armoredKeys []string) (trust provider.Trust, fingerprint string) {
	if len(armoredKeys) == 0 {
		return provider.Keyless, ""
	}
	// The keys are a stranger's, and the library assumes self-signatures that they may lack.
	defer func() {
		if recover() != nil {
			trust, fingerprint = "", ""
		}
	}()
	for _, armor := range armoredKeys {
		ring, err := openpgp.ReadArmoredKeyRing(strings.NewReader(armor))
		if err != nil {
			continue
		}
		signer, err := openpgp.CheckDetachedSignature(ring, bytes.NewReader(document), bytes.NewReader(signature), nil)
		// The library looks at dates only once the signature itself has held.
		var found provider.Trust
		switch {
		case err == nil:
			found = provider.Signed
		case signer != nil && errors.Is(err, pgperrors.ErrKeyExpired):
			found = provider.SignedByExpiredKey
		case signer != nil && errors.Is(err, pgperrors.ErrSignatureExpired):
			found = provider.SignedOutOfDate
		default:
			continue
		}
		if trust == "" || found.Weaker(trust) != found {
			trust, fingerprint = found, fmt.Sprintf("%X", signer.PrimaryKey.Fingerprint)
		}
	}
	return trust, fingerprint
}

// parseChecksums passes over a line that is no checksum, such as a comment, as the engines do.
func parseChecksums(document []byte) *checksums {
	sums := &checksums{byFile: map[string]provider.Hash{}}
	for line := range strings.Lines(string(document)) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		zh := provider.Hash("zh:" + strings.ToLower(fields[0]))
		if !wellFormed(zh) {
			continue
		}
		sums.all = append(sums.all, zh)
		if _, repeated := sums.byFile[fields[1]]; !repeated {
			sums.byFile[fields[1]] = zh
		}
	}
	return sums
}
