package github

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

const (
	maxReplyBytes = 64 << 20
	maxRedirects  = 5
)

type tokenTransport struct {
	token string
	next  http.RoundTripper
}

func (a tokenTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if a.token != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+a.token)
	}
	response, err := a.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxReplyBytes)
	return response, nil
}

var errRedirect = errors.New("refused a redirect")

// checkRedirect follows a renamed repository, and nothing that would take the
// token elsewhere or turn a write into a read that looks like its success.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	switch {
	case next.URL.Scheme != first.URL.Scheme || !strings.EqualFold(next.URL.Host, first.URL.Host):
		return fmt.Errorf("%w to %s://%s, which the token is not meant for", errRedirect, next.URL.Scheme, next.URL.Host)
	case next.Method != first.Method:
		return fmt.Errorf("%w that would turn a %s into a %s", errRedirect, first.Method, next.Method)
	case len(earlier) > maxRedirects:
		return fmt.Errorf("%w after %d others", errRedirect, maxRedirects)
	}
	return nil
}
