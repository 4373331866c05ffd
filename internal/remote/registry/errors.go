package registry

import (
	"errors"
	"fmt"

	"github.com/org/lock-guard/internal/tf/provider"
)

func errorf(kind provider.ErrorKind, host, format string, args ...any) *provider.Error {
	return &provider.Error{Kind: kind, Host: host, Cause: fmt.Sprintf(format, args...)}
}

func notCached(host string) error {
	hostErr := errorf(provider.NotCached, host, "the run is offline and the cache has no answer")
	hostErr.Hint = "run once without offline"
	return hostErr
}

func unpublished(host string, key packageKey) error {
	return errorf(provider.Unpublished, host, "%s is not published for %s", key.id, key.platform)
}

// ifNotFound returns instead where err is a plain 404, whose meaning only the caller knows.
func ifNotFound(err, instead error) error {
	if isKind(err, provider.NotFound) {
		return instead
	}
	return err
}

// amend returns a changed copy of a provider.Error, and any other error as it is.
func amend(err error, change func(*provider.Error)) error {
	var hostErr *provider.Error
	if !errors.As(err, &hostErr) {
		return err
	}
	changed := *hostErr
	change(&changed)
	return &changed
}

func isKind(err error, kind provider.ErrorKind) bool {
	var hostErr *provider.Error
	return errors.As(err, &hostErr) && hostErr.Kind == kind
}
