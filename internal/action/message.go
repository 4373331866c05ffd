package action

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/safetext"
)

const (
	defaultHeadline = "chore: mend provider locks"
	// With this in the message, Dependabot goes on rebasing a branch that has another's commit.
	dependabotSkip = "[dependabot skip]"
	// The trailer marks a commit as ours. Its value is a digest of the commit's files.
	trailerKey = "Lock-Guard: "
	// A message lists this many files, and counts the rest.
	maxListedFiles = 100
	// GitHub takes 256 characters for the title of a pull request.
	maxHeadlineBytes = 200
)

var trailerLine = regexp.MustCompile(`(?m)^` + trailerKey + `([0-9a-f]+)\s*\z`)

// newCommit makes the commit for the changes of a report. message is the user's, or empty.
func newCommit(message string, to destination, repaired report.Report) github.NewCommit {
	headline, body, _ := strings.Cut(cmp.Or(message, defaultMessage(repaired)), "\n")
	details := func(body string, files []github.File) string {
		if to.dependabot {
			body += "\n\n" + dependabotSkip
		}
		return strings.TrimSpace(body + "\n\n" + trailerKey + digestOf(files))
	}
	next := github.NewCommit{Parent: string(to.head), Headline: strings.TrimSpace(headline)}
	for _, change := range repaired.Changes {
		info, err := to.files.Stat(change.Path)
		next.Files = append(next.Files, github.File{Path: change.Path, Content: change.After, Executable: err == nil && info.Mode()&0o100 != 0})
	}
	// Only the last part has the digest of the files, so no earlier one passes for the whole.
	next.Details, next.PartDetails = details(strings.TrimSpace(body), next.Files), details("", nil)
	return next
}

// defaultMessage names the versions that move in its subject, and again before the files.
func defaultMessage(repaired report.Report) string {
	title := report.MovesTitle(repaired.Moves)
	if title == "" {
		return defaultHeadline + "\n" + listChanges(repaired.Changes)
	}
	lines := []string{safetext.Truncate("chore: "+inertInMessage(title), maxHeadlineBytes)}
	moves := report.MoveLines(repaired.Moves)
	for _, line := range moves[:min(len(moves), maxListedFiles)] {
		lines = append(lines, inertInMessage(line))
	}
	return strings.Join(lines, "\n") + "\n\n" + listChanges(repaired.Changes)
}

func listChanges(changes []plan.Change) string {
	var list strings.Builder
	for _, change := range changes[:min(len(changes), maxListedFiles)] {
		fmt.Fprintf(&list, "- %s\n", inertInMessage(change.Path))
		for _, step := range change.Steps {
			fmt.Fprintf(&list, "  - %s\n", inertInMessage(step))
		}
	}
	if rest := len(changes) - maxListedFiles; rest > 0 {
		fmt.Fprintf(&list, "- and %d more\n", rest)
	}
	return list.String()
}

var activeInMessage = regexp.MustCompile(`(?i)[@#\[]|://|\bgh-\d|\*\*\*`)

// inertInMessage percent-encodes what GitHub acts on in a commit message, which
// has no quoting: mentions, references that close issues, and markers that skip CI.
func inertInMessage(text string) string {
	return activeInMessage.ReplaceAllStringFunc(safetext.Visible(text), func(active string) string {
		return fmt.Sprintf("%%%02X%s", active[0], active[1:])
	})
}

func digestOf(files []github.File) string {
	sum := sha256.New()
	for _, file := range files {
		fmt.Fprintf(sum, "%q %x\n", file.Path, sha256.Sum256(file.Content))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:8])
}

// digestIn returns the trailer's value, or "" for a commit that is not ours.
func digestIn(commit github.Commit) string {
	if match := trailerLine.FindStringSubmatch(commit.Message); match != nil {
		return match[1]
	}
	return ""
}
