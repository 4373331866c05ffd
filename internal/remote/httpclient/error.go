package httpclient

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/tf/provider"
)

// finalError is a failure that another attempt would only repeat.
type finalError string

func (e finalError) Error() string { return string(e) }

const (
	errNotHTTPS     finalError = "its URL is not https"
	errBadURL       finalError = "its URL is malformed"
	errRedirectLoop finalError = "it redirects too many times"
	errChanged      finalError = "the file changed while it was being downloaded"
)

// loginError says why a request's credentials cannot be sent.
type loginError string

func (e loginError) Error() string { return string(e) }

const errBadToken loginError = "the token for it holds a line break or another control character"

func tooLargeError(limit int64) error {
	if limit%(1<<20) == 0 {
		return finalError(fmt.Sprintf("its reply is over the limit of %d MiB", limit>>20))
	}
	return finalError(fmt.Sprintf("its reply is over the limit of %d bytes", limit))
}

type stallError time.Duration

func (e stallError) Error() string { return "it sent nothing for " + time.Duration(e).String() }

type deadHostError struct{ cause error }

func (e *deadHostError) Error() string { return e.cause.Error() }
func (e *deadHostError) Unwrap() error { return e.cause }

type statusError struct {
	code       int
	asksToWait bool
	hint       string
}

func statusOf(response *http.Response) statusError {
	return statusError{code: response.StatusCode, asksToWait: response.Header.Get("Retry-After") != ""}
}

func (e statusError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("it answered %d %s", e.code, http.StatusText(e.code)))
}

// isRateLimit includes a 403 with Retry-After, which is how GitHub throttles downloads.
func (e statusError) isRateLimit() bool {
	return e.code == http.StatusTooManyRequests || e.code == http.StatusForbidden && e.asksToWait
}

func (e statusError) kind() provider.ErrorKind {
	switch {
	case e.code == http.StatusNotFound || e.code == http.StatusGone:
		return provider.NotFound
	case e.code == http.StatusUnauthorized || e.code == http.StatusForbidden && !e.asksToWait:
		return provider.Refused
	}
	return provider.Unreachable
}

func isCertificateError(err error) bool {
	return errors.As(err, new(*tls.CertificateVerificationError))
}

func isTransient(err error) bool {
	if status := (statusError{}); errors.As(err, &status) {
		return status.isRateLimit() || status.code == http.StatusRequestTimeout ||
			status.code >= http.StatusInternalServerError && status.code != http.StatusNotImplemented
	}
	return !errors.As(err, new(finalError)) && !errors.As(err, new(stallError)) &&
		!errors.As(err, new(*deadHostError)) && !isCertificateError(err)
}

// requestError describes a failed request to u, or returns the context's error if that has ended.
// It leaves out the number of attempts, so that all errors from one outage have the same text.
func requestError(ctx context.Context, u *url.URL, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure := &provider.Error{Kind: provider.Unreachable, Host: u.Host}
	failure.Cause, failure.Hint = explain(err)
	status, answered := errors.AsType[statusError](err)
	switch {
	case answered:
		failure.Kind, failure.Status, failure.Outage = status.kind(), status.code, isTransient(err)
	case errors.As(err, new(loginError)):
		failure.Kind = provider.Refused
	default:
		failure.Outage = !errors.As(err, new(finalError)) && !isCertificateError(err)
	}
	return failure
}

const (
	checkNetwork = "check the network and HTTPS_PROXY"
	tryLater     = "try again later"
)

// quotedOrURL matches where the errors of net/http repeat URLs and headers.
var quotedOrURL = regexp.MustCompile(`\s*("(\\.|[^"\\])*"|\S+://\S*)`)

func explain(err error) (cause, hint string) {
	if wrapper := (*url.Error)(nil); errors.As(err, &wrapper) {
		err = wrapper.Err
	}
	var (
		status      statusError
		certificate *tls.CertificateVerificationError
		dns         *net.DNSError
		operation   *net.OpError
		timeout     net.Error
	)
	switch {
	case errors.Is(err, errNotHTTPS):
		return err.Error(), "use https; plain http is only for this machine, and for files that signed checksums cover"
	case errors.As(err, new(finalError)):
		return err.Error(), ""
	case errors.As(err, new(loginError)):
		return err.Error(), "correct that"
	case errors.As(err, &status) && !isTransient(err):
		return err.Error(), status.hint
	case status.isRateLimit():
		return err.Error(), "its rate limit did not lift; " + tryLater + ", or keep the cache between runs"
	case status.code != 0:
		return err.Error(), "retrying did not help; " + tryLater
	case errors.As(err, new(stallError)):
		return err.Error(), tryLater
	case errors.As(err, &certificate):
		return "its certificate is not trusted (" + strings.TrimPrefix(certificate.Err.Error(), "x509: ") + ")",
			"set SSL_CERT_FILE to a readable PEM file that holds its authority's certificate"
	case errors.As(err, &operation) && operation.Op == "proxyconnect":
		return "the proxy could not be reached", "check HTTPS_PROXY"
	case errors.As(err, &dns):
		return "its name could not be resolved", checkNetwork
	case errors.As(err, &timeout) && timeout.Timeout():
		return "connecting to it timed out", checkNetwork
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "it closed the connection before its reply was complete", tryLater
	case operation != nil:
		return "the connection failed (" + operation.Err.Error() + ")", checkNetwork
	}
	return "the request failed (" + quotedOrURL.ReplaceAllString(err.Error(), "") + ")", checkNetwork
}
