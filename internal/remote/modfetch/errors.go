package modfetch

import (
	"context"
	"errors"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

const installHint = "run `init -backend=false` in the root first: installed modules are read"

func invalid(cause, hint string) error {
	return &module.FetchError{Invalid: true, Cause: cause, Hint: hint}
}

func unread(cause, hint string) error { return &module.FetchError{Cause: cause, Hint: hint} }

func blocked(cause, hint string) error {
	return &module.FetchError{Blocked: true, Cause: cause, Hint: hint}
}

func neverFetched(cause, hint string) error {
	return &module.FetchError{Unsupported: true, Cause: cause, Hint: hint}
}

func notCached() error {
	return blocked("the run is offline and the cache has no copy", "run once without offline, or "+installHint)
}

func unsupported(o origin) error {
	kind := "such"
	if other, ok := o.(unsupportedOrigin); ok {
		kind = other.kind
	}
	if kind == "file" {
		return neverFetched("it is an absolute path, which is not followed", "use a relative path inside the repository")
	}
	return neverFetched(kind+" sources are not downloaded", installHint)
}

// withOutage returns a copy of err that says whether its cause is a host's outage.
func withOutage(err error, outage bool) error {
	failure := asFetchError(err)
	failure.Lock.Outage = outage
	return failure
}

// asFetchError returns a copy that the caller may keep.
func asFetchError(err error) *module.FetchError {
	if failure := (*module.FetchError)(nil); errors.As(err, &failure) {
		own := *failure
		return &own
	}
	if request := (*provider.Error)(nil); errors.As(err, &request) {
		return &module.FetchError{Blocked: request.Kind == provider.Unreachable, Cause: request.Host + ": " + request.Cause, Hint: request.Hint, Lock: module.Lock{Outage: request.Outage}}
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return &module.FetchError{Blocked: true, Cause: "the run was cut short", Lock: module.Lock{Outage: errors.Is(err, context.DeadlineExceeded)}}
	}
	return &module.FetchError{Cause: err.Error()}
}

// wrapIndirect wraps an error about an address that a host gave. The module call itself is valid,
// so the result is never Invalid.
func wrapIndirect(prefix string, err error) error {
	failure := asFetchError(err)
	wrapped := &module.FetchError{Unsupported: failure.Unsupported, Cause: prefix + ": " + failure.Cause, Hint: failure.Hint}
	return withOutage(wrapped, failure.Lock.Outage)
}
