package github

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"

	"github.com/org/lock-guard/internal/remote/retry"
	"github.com/org/lock-guard/internal/safetext"
)

// Kind classifies errors by what the caller can do about them.
type Kind int

// The kinds of error.
const (
	// Rejected: GitHub understood the request and will never accept it.
	Rejected Kind = iota + 1
	// Denied: the token lacks a permission.
	Denied
	// WorkflowsDenied: the token may write, but not point a branch at these workflow files.
	WorkflowsDenied
	// Unauthenticated: the token is absent, wrong or expired.
	Unauthenticated
	// Protected: a branch protection or ruleset forbids the write.
	Protected
	// Blocked: another branch's name leaves no room for the new one.
	Blocked
	// ModeLost: no signed commit would keep a file's executable bit.
	ModeLost
	// Moved: the branch is no longer where the caller saw it.
	Moved
	// Queued: the branch's pull request is in the merge queue.
	Queued
	NotFound
	// Limited: a rate limit did not reset in time.
	Limited
	// Unavailable: GitHub failed or could not be reached. A write may have landed.
	Unavailable
)

// Error is the error of every call.
type Error struct {
	Kind Kind
	// Doing names the call, as in "committing to main". Cause may quote GitHub.
	Doing, Cause string
	// Permission is what the call needs, as a workflow spells it.
	Permission string
	// pause is the wait that GitHub asked for, if it did.
	pause *time.Duration
	// mayNeedWorkflows says that the workflows permission could be what a denied call lacks. GitHub's header
	// lists what the endpoint accepts, and is the same for a token that cannot write at all.
	mayNeedWorkflows bool
}

func (e *Error) Error() string { return e.Doing + ": " + e.Cause }

// Is reports whether err is an Error of one of the given kinds.
func Is(err error, kinds ...Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(kinds, failure.Kind)
}

var (
	protectedWording = regexp.MustCompile(`(?i)protected branch|rule violation|ruleset|through a pull request|creations being restricted`)
	queuedWording    = regexp.MustCompile(`(?i)queued for merging`)
	limitedWording   = regexp.MustCompile(`(?i)rate limit|submitted too quickly`)
)

// classify turns an error of go-github or the transport into an Error.
func classify(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	if primary, ok := errors.AsType[*github.RateLimitError](err); ok {
		return limited(primary.Message, primary.Response.Header)
	}
	if secondary, ok := errors.AsType[*github.AbuseRateLimitError](err); ok {
		return limited(secondary.Message, secondary.Response.Header)
	}
	if refusal, ok := errors.AsType[*github.ErrorResponse](err); ok {
		return classifyStatus(refusal)
	}
	// The URL is dropped: after a redirect it may hold a signed query.
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if errors.Is(err, errRedirect) || errors.As(err, new(*http.MaxBytesError)) {
		return &Error{Kind: Rejected, Cause: err.Error()}
	}
	if errors.As(err, new(*tls.CertificateVerificationError)) {
		return &Error{Kind: Rejected, Cause: err.Error() + "; for a private certificate authority, set SSL_CERT_FILE"}
	}
	return &Error{Kind: Unavailable, Cause: err.Error()}
}

func classifyStatus(refusal *github.ErrorResponse) *Error {
	status, header := refusal.Response.StatusCode, refusal.Response.Header
	message := refusal.Message
	for _, detail := range refusal.Errors {
		message += " " + detail.Message
	}
	if message = oneLine(message); message == "" {
		message = http.StatusText(status)
	}
	failure := &Error{Kind: Rejected, Cause: fmt.Sprintf("GitHub answered %d (%s)", status, message)}
	switch {
	case status >= http.StatusInternalServerError:
		failure.Kind, failure.pause = Unavailable, askedPause(header)
	case status == http.StatusTooManyRequests, limitedWording.MatchString(message),
		status == http.StatusForbidden && header.Get("Retry-After") != "":
		return limited(message, header)
	case queuedWording.MatchString(message):
		failure.Kind = Queued
	case protectedWording.MatchString(message):
		failure.Kind = Protected
	case status == http.StatusUnauthorized:
		failure.Kind = Unauthenticated
	case status == http.StatusForbidden:
		failure.Kind, failure.mayNeedWorkflows = Denied, strings.Contains(header.Get("X-Accepted-GitHub-Permissions"), "workflows=")
	case status == http.StatusNotFound, slices.ContainsFunc(refusal.Errors, isUnknownHead):
		failure.Kind = NotFound
	}
	return failure
}

// isUnknownHead recognises how GitHub says that a pull request's branch does not exist.
func isUnknownHead(detail github.Error) bool {
	return detail.Field == "head" && detail.Code == "invalid"
}

func limited(message string, header http.Header) *Error {
	return &Error{Kind: Limited, Cause: "GitHub's rate limit is reached (" + oneLine(message) + ")", pause: askedPause(header)}
}

func askedPause(header http.Header) *time.Duration {
	if pause, found := retry.After(header); found {
		return &pause
	}
	reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64)
	if err != nil || header.Get("X-Ratelimit-Remaining") != "0" {
		return nil
	}
	// The reset is on GitHub's clock, which the runner's may not match.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return new(max(time.Unix(reset, 0).Sub(now), time.Second))
}

func oneLine(text string) string {
	const limit = 300
	return safetext.Truncate(strings.Join(strings.Fields(text), " "), limit)
}
