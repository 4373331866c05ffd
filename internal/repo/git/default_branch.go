package git

import (
	"context"
	"strings"
)

// DefaultBranch asks a remote for the full name of the branch that a clone checks out. It is empty if there is none.
func (s *Store) DefaultBranch(ctx context.Context, remote Remote) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, answerTimeout, ErrNoAnswer)
	defer cancel()
	out, err := s.contact(ctx, remote, s.command("ls-remote", "--symref", "--", remote.URL, "HEAD"))
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 3 && fields[0] == "ref:" && fields[2] == "HEAD" {
			return fields[1], err
		}
	}
	return "", err
}
