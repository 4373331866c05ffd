package action

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/report"
)

const (
	fixBranchPrefix     = "lock-guard/fix-"
	stagingBranchPrefix = "lock-guard/tmp-"
	// The runner kills a cancelled step after about ten seconds.
	cleanUpTimeout = 5 * time.Second
)

// fixBranch is the branch of repairs for one base, and its pull request, as they stand on GitHub.
type fixBranch struct {
	github       *github.Client
	branch, base string
	// tip is empty if there is no branch, and pull nil if none is open.
	tip  string
	pull *github.Pull
	// commits are those of the branch that the base lacks.
	commits []github.Commit
	// touched says that one of them is not purely ours.
	touched bool
}

// keepPullRequest keeps one pull request equal to the repairs that the base needs.
func (r *run) keepPullRequest(ctx context.Context, to destination, analysis *pipeline.Analysis) (result, error) {
	p, err := r.findFixBranch(ctx, to)
	if err != nil {
		return result{}, err
	}
	res := result{Outcome: analysis.Found(), shown: to.head}
	switch {
	case p.touched:
		text := "The branch " + p.branch + " has a commit that is not lock-guard's, so it was left alone. Merge it, or delete it to start afresh."
		r.remark(runner.Warning, text)
		return p.linked(res), nil
	case len(analysis.Changes()) == 0:
		err := r.closePullRequest(ctx, p, res.Report)
		return p.linked(res), err
	}

	repaired := analysis.Repaired()
	to.dependabot = false
	next := newCommit(r.options.CommitMessage, to, r.secrets.hideInChanges(analysis.Changes()))
	made, current := p.holds(next)
	if !current {
		if made, err = p.push(ctx, next); err != nil {
			return result{}, err
		}
	}
	if err := r.describe(ctx, p, next.Headline, repaired.Report); err != nil {
		return result{}, err
	}
	if !current {
		r.adviseOnChecks(made)
	}
	return p.linked(result{Outcome: repaired, shown: repo.CommitID(made.SHA), commit: made.SHA}), nil
}

func (r *run) findFixBranch(ctx context.Context, to destination) (p *fixBranch, err error) {
	p = &fixBranch{branch: fixBranchPrefix + to.branch, base: to.branch}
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
	p.commits = comparison.Commits
	p.touched = comparison.Ahead > len(p.commits) ||
		slices.ContainsFunc(p.commits, func(commit github.Commit) bool { return !commit.ByGitHub || digestIn(commit) == "" })
	return p, err
}

func (p *fixBranch) linked(res result) result {
	if p.pull != nil {
		res.pullURL = p.pull.URL
	}
	return res
}

// holds reports whether the branch is already the commit that next would make.
func (p *fixBranch) holds(next github.NewCommit) (github.Commit, bool) {
	if len(p.commits) != 1 {
		return github.Commit{}, false
	}
	commit := p.commits[0]
	return commit, slices.Equal(commit.Parents, []string{next.Parent}) && digestIn(commit) == digestOf(next.Files)
}

// push makes the branch one commit on top of the base. The commit is made
// aside and swapped in: GitHub closes a pull request whose branch equals its
// base even for a moment.
func (p *fixBranch) push(ctx context.Context, next github.NewCommit) (made github.Commit, err error) {
	if p.tip == "" {
		if err := p.github.CreateBranch(ctx, p.branch, next.Parent); err != nil {
			return made, err
		}
		return p.github.Push(ctx, p.branch, next)
	}
	staging := stagingBranchPrefix + strings.ToLower(rand.Text()[:12])
	if err := p.github.CreateBranch(ctx, staging, next.Parent); err != nil {
		return made, err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		// One that stays behind does no harm.
		_ = p.github.DeleteBranch(ctx, staging)
	}()
	if made, err = p.github.Push(ctx, staging, next); err != nil {
		return made, err
	}
	return made, p.github.ReplaceBranch(ctx, p.branch, p.tip, made.SHA)
}

// describe opens the pull request, or brings its description up to date.
func (r *run) describe(ctx context.Context, p *fixBranch, title string, repaired report.Report) (err error) {
	repaired = r.secrets.hideInReport(repaired)
	body := report.Page{Limit: github.MaxBodyBytes, ChangesFirst: true, Remarks: []report.Remark{{
		Text: "These are the repairs that " + p.base + " needs. Later runs update this pull request, and close it once none is left. " +
			"If you push to its branch, they leave it alone.",
	}}}.Render(repaired)
	switch {
	case p.pull == nil:
		p.pull, err = p.github.OpenPull(ctx, p.branch, p.base, title, body)
	case strings.TrimSpace(p.pull.Body) != strings.TrimSpace(body):
		err = p.github.DescribePull(ctx, p.pull.Number, body)
	}
	if err == nil {
		r.remarkWithLink(runner.Notice, "The repairs wait in", "this pull request", p.pull.URL)
	}
	return err
}

// closePullRequest closes the pull request of a base that needs no repair, unless that is in doubt.
func (r *run) closePullRequest(ctx context.Context, p *fixBranch, found report.Report) error {
	if p.tip == "" {
		return nil
	}
	if slices.ContainsFunc(found.Findings, func(f rules.Finding) bool { return f.Rule.Rule().Inconclusive }) {
		r.remark(runner.Notice, "The branch "+p.branch+" was left as it is, because not everything could be checked.")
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
