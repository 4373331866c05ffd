package action

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
)

const (
	fixBranchPrefix  = "lock-guard/fix-"
	moveBranchPrefix = "lock-guard/move-"
)

// fixBranch is the branch of repairs for one base, and its pull request, as they stand on GitHub.
type fixBranch struct {
	github       *github.Client
	branch, base string
	// tip is empty if there is no branch, and pull nil if none is open.
	tip  string
	pull *github.Pull
	// commits are those of the branch that the base lacks, and start is the last that both have.
	commits []github.Commit
	start   string
	// merged says that the branch was left over from a pull request that is merged.
	merged bool
	// touched says that it has work of someone else that is not merged.
	touched bool
}

// keepPullRequest keeps one pull request equal to the repairs that the base needs.
func (r *run) keepPullRequest(ctx context.Context, to destination, checked *pipeline.Result) (result, error) {
	p, err := r.findFixBranch(ctx, to)
	if err != nil {
		return result{}, err
	}
	r.removeLeftovers(ctx, p.github)
	res := result{Report: checked.Found(), shown: to.head}
	if p.touched {
		text := "The branch " + p.branch + " has a commit that is not lock-guard's, so it was left alone. Merge it, or delete it to start afresh."
		r.remark(runner.Warning, text)
		return p.linked(res), nil
	}
	if reason := r.reasonToKeep(ctx, p, checked); reason != "" {
		r.remark(runner.Notice, "The branch "+p.branch+" was left as it is, because "+reason+". "+
			"Run the job again; if this lasts, mend the cause, merge the pull request, or delete the branch to start afresh.")
		return p.linked(res), nil
	}
	if len(checked.Changes()) == 0 {
		err := r.closePullRequest(ctx, p)
		return p.linked(res), err
	}

	repaired := checked.Repaired()
	to.dependabot = false
	shown := r.secrets.hideInReport(repaired)
	next := newCommit(r.options.CommitMessage, to, shown)
	made, current := p.holds(next)
	if !current {
		if made, err = p.github.Deliver(ctx, p.branch, p.tip, next); err != nil {
			return result{}, err
		}
	}
	if err := r.describe(ctx, p, next.Headline, shown); err != nil {
		return result{}, err
	}
	if !current {
		r.adviseOnChecks(made)
	}
	return p.linked(result{Report: repaired, shown: repo.CommitID(made.SHA), commit: made.SHA}), nil
}

func (r *run) findFixBranch(ctx context.Context, to destination) (p *fixBranch, err error) {
	p = &fixBranch{branch: r.branchFor(to.branch), base: to.branch}
	if p.github, err = r.github(); err != nil {
		return nil, err
	}
	if p.pull, err = p.github.FindPull(ctx, p.branch, p.base); err != nil {
		return nil, err
	}
	if p.tip, err = p.github.Head(ctx, p.branch); err != nil || p.tip == "" {
		return p, err
	}
	// The base is named, not given by its commit: that may be older than the one the branch started from.
	comparison, err := p.github.Compare(ctx, p.base, p.tip)
	p.commits, p.start = comparison.Commits, comparison.MergeBase
	// The merge that "Update branch" makes holds nobody's work.
	isForeign := func(commit github.Commit) bool {
		return !commit.ByGitHub || digestIn(commit) == "" && len(commit.Parents) < 2
	}
	p.touched = comparison.Ahead > len(p.commits) || slices.ContainsFunc(p.commits, isForeign)
	if err == nil && p.pull == nil {
		// After a squash or a rebase, the base has the branch's work but not its commits.
		p.merged, err = p.github.WasMerged(ctx, p.branch, p.base, p.tip)
		p.touched = p.touched && !p.merged
	}
	return p, err
}

// branchFor names the branch of repairs. A named move has one of its own, which a run for other repairs neither replaces nor closes.
func (r *run) branchFor(base string) string {
	move := r.options.MoveName()
	if move == "" {
		return fixBranchPrefix + base
	}
	return moveBranchPrefix + move + "-" + base
}

// reasonToKeep says why this run may not replace or delete the branch, or "" if it may.
func (r *run) reasonToKeep(ctx context.Context, p *fixBranch, checked *pipeline.Result) string {
	if len(p.commits) == 0 || p.merged {
		return ""
	}
	proposed, err := r.repairsOn(ctx, p)
	if err != nil {
		return "its files could not be read: " + err.Error()
	}
	if loss, found := checked.WouldLose(proposed); found {
		return "its repair of " + loss.Path + " may still be needed: " + loss.Cause
	}
	return ""
}

// repairsOn returns what the branch changes since it left the base.
func (r *run) repairsOn(ctx context.Context, p *fixBranch) (repairs []plan.Change, err error) {
	tip, err := r.snapshot(ctx, repo.CommitID(p.tip))
	if err != nil {
		return nil, err
	}
	start, err := r.snapshot(ctx, repo.CommitID(p.start))
	if err != nil {
		return nil, err
	}
	names, err := r.repo.Changed(ctx, start, tip)
	for _, name := range names {
		// An absent file has no content. One that could not be fetched shows in its snapshot's Err.
		before, _ := start.ReadFile(name)
		after, _ := tip.ReadFile(name)
		repairs = append(repairs, plan.Change{Path: name, Before: before, After: after})
	}
	return repairs, cmp.Or(err, start.Err(), tip.Err())
}

func (p *fixBranch) linked(res result) result {
	if p.pull != nil {
		res.pullURL = p.pull.URL
	}
	return res
}

// holds reports whether the branch is already what next would make of it, and returns its tip.
func (p *fixBranch) holds(next github.NewCommit) (tip github.Commit, holds bool) {
	tip.SHA = next.Parent
	for _, commit := range p.commits {
		if !slices.Equal(commit.Parents, []string{tip.SHA}) {
			return github.Commit{}, false
		}
		tip = commit
	}
	return tip, digestIn(tip) == digestOf(next.Files)
}

// describe opens the pull request, or brings its description up to date.
func (r *run) describe(ctx context.Context, p *fixBranch, title string, repaired report.Report) (err error) {
	body := report.Page{Limit: github.MaxBodyBytes, Proposal: true, Remarks: []report.Remark{{
		Text: "Later runs of this job update this pull request, and close it once " + p.base + " needs none of it. If you push to its branch, they leave it alone.",
	}}}.Render(repaired)
	switch {
	case p.pull == nil:
		p.pull, err = p.github.OpenPull(ctx, p.branch, p.base, title, body)
	case strings.TrimSpace(p.pull.Body) != strings.TrimSpace(body):
		err = p.github.DescribePull(ctx, p.pull.Number, title, body)
	}
	if err == nil {
		r.remarkWithLink(runner.Notice, "The repairs wait in", "this pull request", p.pull.URL)
	}
	return err
}

// closePullRequest closes the pull request of a base that needs no repair.
func (r *run) closePullRequest(ctx context.Context, p *fixBranch) error {
	if p.tip == "" {
		return nil
	}
	// The guarded deletion comes first, so that a commit pushed at the last moment keeps its pull request.
	if err := p.github.ReplaceBranch(ctx, p.branch, p.tip, ""); err != nil || p.pull == nil {
		return err
	}
	if err := p.github.ClosePull(ctx, p.pull.Number, "Closed by lock-guard: the base branch has nothing left to repair."); err != nil {
		return err
	}
	r.remarkWithLink(runner.Notice, "Nothing is left to repair, so lock-guard closed", "its pull request", p.pull.URL)
	p.pull = nil
	return nil
}
