package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// IgnoreMatch is the line of an ignore file that decides about a path.
type IgnoreMatch struct {
	// Source is the file as git names it.
	Source  string
	Line    int
	Pattern string
}

// Ignored returns the rule for each of paths that is ignored, tracked or not, by the .gitignore files
// under tree and the user's own. No folder of a path may be a link.
func (c *Checkout) Ignored(ctx context.Context, tree string, paths []string) (map[string]IgnoreMatch, error) {
	var input strings.Builder
	for _, path := range paths {
		// The prefix keeps a leading colon from being read as pathspec magic.
		input.WriteString("./" + path + "\x00")
	}
	check := c.command("check-ignore", "-z", "--stdin", "--no-index", "--verbose", "--non-matching")
	check.dir, check.env["GIT_WORK_TREE"], check.stdin = tree, tree, input.String()
	check.env["GIT_FLUSH"] = "0"
	out, err := c.program.run(ctx, check)
	if err != nil && !exitedWithOne(err) {
		return nil, err
	}
	fields := records(out)
	if len(fields) != 4*len(paths) {
		return nil, fmt.Errorf("git check-ignore: %d fields in answer to %d paths", len(fields), len(paths))
	}
	matches := map[string]IgnoreMatch{}
	for i, path := range paths {
		source, number, pattern := fields[4*i], fields[4*i+1], fields[4*i+2]
		if line, err := strconv.Atoi(number); err == nil && !strings.HasPrefix(pattern, "!") {
			matches[path] = IgnoreMatch{Source: source, Line: line, Pattern: pattern}
		}
	}
	return matches, nil
}
