package git

import (
	"errors"
	"os/exec"
	"strings"
	"unicode"

	"github.com/org/lock-guard/internal/safetext"
)

// Error is a run of git that failed. It holds no secret and no control character.
type Error struct {
	// Command is the subcommand, such as "fetch".
	Command  string
	ExitCode int
	// Message is what git printed, on one line.
	Message string
}

func (e *Error) Error() string { return "git " + e.Command + ": " + e.Message }

// Git has one exit code for every failure to reach a remote, so the methods below read its message,
// whose wording changes between versions. Use them only to choose advice and to skip attempts that
// cannot succeed. A message that none of them recognises must lead to the same result.

// Unreachable reports that the host itself gave no answer, so that its other repositories will give none.
func (e *Error) Unreachable() bool {
	return e.mentions("could not resolve", "failed to connect", "couldn't connect", "connection refused", "connection timed out",
		"operation timed out", "network is unreachable", "no route to host", "connect tunnel failed", "from proxy after connect") &&
		!e.mentions("early eof", "unexpected disconnect") // A transfer that had begun may time out too.
}

// Refused reports that the host wants credentials, or hides the repository from those it got.
func (e *Error) Refused() bool {
	return e.mentions("could not read username", "could not read password", "unable to get password", "authentication failed",
		"returned error: 401", "returned error: 403", "permission denied", "repository not found", "' not found", "host key verification failed")
}

// Redirected reports a redirect that was not followed, because the request carried a token.
func (e *Error) Redirected() bool { return e.mentions("returned error: 30") }

// LacksSSH reports that there is no ssh program.
func (e *Error) LacksSSH() bool { return e.mentions("cannot run ssh") }

// Inaccessible reports that any other request to the repository would fail as well.
func (e *Error) Inaccessible() bool {
	return e.Unreachable() || e.Refused() || e.Redirected() || e.LacksSSH() || e.mentions("certificate", "' not allowed")
}

// Outage reports that the host, or the way to it, failed. That is assumed of every message
// that does not blame the request, so that new wording cannot make an outage look harmless.
func (e *Error) Outage() bool {
	return e.Unreachable() || e.mentions("returned error: 408", "returned error: 429") ||
		!e.permanent() && !e.mentions("returned error: 4", "a git repository")
}

// permanent reports that the same request would fail again.
func (e *Error) permanent() bool {
	return e.Inaccessible() || e.mentions("not our ref", "unadvertised object")
}

func (e *Error) mentions(phrases ...string) bool {
	message := strings.ToLower(e.Message)
	for _, phrase := range phrases {
		if strings.Contains(message, phrase) {
			return true
		}
	}
	return false
}

func newError(c command, cause error, stderr string) *Error {
	failure := &Error{Command: c.args[0], ExitCode: -1, Message: scrub(stderr, c.secrets)}
	if exit := (*exec.ExitError)(nil); errors.As(cause, &exit) {
		failure.ExitCode = exit.ExitCode()
	}
	if failure.Message == "" {
		failure.Message = cause.Error()
	}
	return failure
}

// exitedWithOne reports whether err is git's exit code 1, which a query uses for "no match".
func exitedWithOne(err error) bool {
	var failure *Error
	return errors.As(err, &failure) && failure.ExitCode == 1
}

const maxMessage = 400

// scrub makes one short line of git's messages, parts of which the remote host wrote.
func scrub(stderr string, secrets []string) string {
	var lines []string
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(strings.Map(blankControl, line))
		if line == "" || isAdvice(line) {
			continue
		}
		lines = append(lines, strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(line, "fatal: "), "error: "), "."))
	}
	message := strings.Join(lines, "; ")
	message = safetext.GitMessage(message)
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return safetext.Truncate(message, maxMessage)
}

func isAdvice(line string) bool {
	return strings.HasPrefix(line, "hint:") || strings.HasPrefix(line, "Please make sure you have") || line == "and the repository exists."
}

func blankControl(r rune) rune {
	if !unicode.IsPrint(r) {
		return ' '
	}
	return r
}
