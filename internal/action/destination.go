package action

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/repo"
)

// destination is the branch that repairs are for, and the commit at which the event saw it.
type destination struct {
	branch               string
	head                 repo.CommitID
	dependabot, renovate bool
	// files are those of head.
	files *repo.Snapshot
}

// refusal is a reason not to push that is part of a sound setup, such as a fork.
type refusal string

func (r refusal) Error() string { return string(r) }

// setupError is a workflow that cannot do what its mode asks.
type setupError string

func (e setupError) Error() string { return string(e) }

const errNoToken setupError = "`github-token` is empty; if it names a secret, this run cannot see that secret"

// destination returns where the mode's commit belongs, or why there can be none.
func (r *run) destination() (destination, error) {
	to, err := r.eventBranch()
	if err != nil {
		return to, err
	}
	allowed := slices.ContainsFunc(r.options.CommitBranches, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, to.branch) })
	switch mode := r.options.Mode; {
	case mode == options.ModeCommit && !allowed:
		return to, refusal(fmt.Sprintf("the branch %s does not match `commit-branches` (`%s`)", to.branch, strings.Join(r.options.CommitBranches, ", ")))
	case mode == options.ModePullRequest && (strings.HasPrefix(to.branch, fixBranchPrefix) || strings.HasPrefix(to.branch, moveBranchPrefix)):
		return to, refusal(fmt.Sprintf("%s is itself a branch of repairs", to.branch))
	case !r.checkout.ofEvent:
		return to, setupError(r.checkout.whyNotOfEvent())
	case r.options.GitHubToken == "":
		return to, errNoToken
	}
	return to, nil
}

func (r *run) eventBranch() (to destination, err error) {
	event, head, author := r.job.Event, r.job.SHA, ""
	branch, onBranch := r.job.Branch()
	switch pull := event.PullRequest; {
	case event.Name == runner.OnMergeGroup, onBranch && strings.HasPrefix(branch, "gh-readonly-queue/"):
		return to, refusal("a merge group is only checked")
	case pull != nil && r.options.Mode == options.ModePullRequest:
		return to, refusal("mode pull-request is for scheduled, manual and push runs, and this run is for a pull request")
	case pull != nil && pull.FromFork():
		return to, refusal("the pull request comes from a fork, where no token of this repository has `contents: write`")
	case pull != nil && pull.State == "closed":
		return to, refusal("the pull request is closed")
	case pull != nil:
		branch, head, author = pull.Head.Ref, pull.Head.SHA, pull.User.Login
	case !onBranch || event.Deleted:
		return to, refusal("this run is not for a branch")
	}
	to = destination{
		branch:     branch,
		dependabot: author == "dependabot[bot]" || strings.HasPrefix(branch, "dependabot/"),
		renovate:   author == "renovate[bot]" || strings.HasPrefix(branch, "renovate/"),
	}
	to.head, err = repo.ParseCommitID(head)
	return to, err
}
