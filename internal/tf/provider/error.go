package provider

// ErrorKind sorts the reasons why a registry or mirror gave no usable answer.
type ErrorKind int

// The kinds of error.
const (
	// Unreachable: no answer, a broken one, or one that is over a limit. It says nothing about the provider.
	Unreachable ErrorKind = iota + 1
	// Refused: the host wants credentials, or better ones.
	Refused
	// NotCached: the run is offline and the cache has no answer.
	NotCached
	// NotMirrored: only a package that the mirror lacks could verify a hash.
	NotMirrored
	// NotFound: the host answered that it has no such provider, version or module.
	NotFound
	// Unpublished: the release exists, but not for the platform asked for.
	Unpublished
	// Untrusted: a signature or checksum does not hold, or a package is malformed.
	Untrusted
	// Undated: the registry dates other releases, but not this one.
	Undated
)

// Error is the error that registries and mirrors return. It holds no secret.
type Error struct {
	Kind ErrorKind
	// Host is the host, or mirror folder, that failed.
	Host string
	// Cause is a clause that can follow a colon, such as "it answered 503 five times".
	Cause string
	// Hint is the user's next step, if there is one, such as the variable to set.
	Hint string
	// Status is the HTTP status that the host answered with, if that is the cause.
	Status int
	// Outage says that the host could not be reached, stalled, or answered with a server error or a rate limit.
	Outage bool
	// FileGone says that a file which the registry names was not found, though Kind is not NotFound.
	FileGone bool
}

func (e *Error) Error() string {
	text := e.Host + ": " + e.Cause
	if e.Hint != "" {
		text += "; " + e.Hint
	}
	return text
}
