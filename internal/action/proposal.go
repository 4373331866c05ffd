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

// proposal is the branch of repairs for one base, and its pull request, as they stand on GitHub.
type proposal struct {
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

// propose keeps one pull request equal to the repairs that the base needs.
func (r *run) propose(ctx context.Context, to destination, verdict *pipeline.Verdict) (result, error) {
	p, err := r.findProposal(ctx, to)
	if err != nil {
		return result{}, err
	}
	res := result{Outcome: verdict.Found(), shown: to.head}
	switch {
	case p.touched:
		text := "The branch " + p.branch + " has a commit that is not lock-guard's, so it was left alone. Merge it, or delete it to start afresh."
		r.say(runner.Warning, text)
		return p.linked(res), nil
	case len(verdict.Changes()) == 0:
		err := r.withdraw(ctx, p, res.Report)
		return p.linked(res), err
	}

	mended := verdict.Mended()
	to.dependabot = false
	draft := draftCommit(r.options.CommitMessage, to, r.secrets.hideInChanges(verdict.Changes()))
	made, current := p.holds(draft)
	if !current {
		if made, err = p.push(ctx, draft); err != nil {
			return result{}, err
		}
	}
	if err := r.describe(ctx, p, draft.Headline, mended.Report); err != nil {
		return result{}, err
	}
	if !current {
		r.adviseOnChecks(made)
	}
	return p.linked(result{Outcome: mended, shown: repo.CommitID(made.SHA), commit: made.SHA}), nil
}

func (r *run) findProposal(ctx context.Context, to destination) (p *proposal, err error) {
	p = &proposal{branch: fixBranchPrefix + to.branch, base: to.branch}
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

func (p *proposal) linked(res result) result {
	if p.pull != nil {
		res.pullURL = p.pull.URL
	}
	return res
}

// holds reports whether the branch is already the commit that draft would make.
func (p *proposal) holds(draft github.NewCommit) (github.Commit, bool) {
	if len(p.commits) != 1 {
		return github.Commit{}, false
	}
	commit := p.commits[0]
	return commit, slices.Equal(commit.Parents, []string{draft.Parent}) && digestIn(commit) == digestOf(draft.Files)
}

// push makes the branch one commit on top of the base. The commit is made
// aside and swapped in: GitHub closes a pull request whose branch equals its
// base even for a moment.
func (p *proposal) push(ctx context.Context, draft github.NewCommit) (made github.Commit, err error) {
	if p.tip == "" {
		if err := p.github.CreateBranch(ctx, p.branch, draft.Parent); err != nil {
			return made, err
		}
		return p.github.Push(ctx, p.branch, draft)
	}
	staging := stagingBranchPrefix + strings.ToLower(rand.Text()[:12])
	if err := p.github.CreateBranch(ctx, staging, draft.Parent); err != nil {
		return made, err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		// One that stays behind does no harm.
		_ = p.github.DeleteBranch(ctx, staging)
	}()
	if made, err = p.github.Push(ctx, staging, draft); err != nil {
		return made, err
	}
	return made, p.github.ReplaceBranch(ctx, p.branch, p.tip, made.SHA)
}

// describe opens the pull request, or brings its description up to date.
func (r *run) describe(ctx context.Context, p *proposal, title string, mended report.Report) (err error) {
	mended = r.secrets.hideInReport(mended)
	body := report.Page{Limit: github.MaxBodyBytes, ChangesFirst: true, Remarks: []report.Remark{{
		Text: "These are the repairs that " + p.base + " needs. Later runs update this pull request, and close it once none is left. " +
			"If you push to its branch, they leave it alone.",
	}}}.Render(mended)
	switch {
	case p.pull == nil:
		p.pull, err = p.github.OpenPull(ctx, p.branch, p.base, title, body)
	case strings.TrimSpace(p.pull.Body) != strings.TrimSpace(body):
		err = p.github.DescribePull(ctx, p.pull.Number, body)
	}
	if err == nil {
		r.sayWithLink(runner.Notice, "The repairs wait in", "this pull request", p.pull.URL)
	}
	return err
}

// withdraw closes the pull request of a base that needs no repair, unless that is in doubt.
func (r *run) withdraw(ctx context.Context, p *proposal, found report.Report) error {
	if p.tip == "" {
		return nil
	}
	if slices.ContainsFunc(found.Findings, func(f rules.Finding) bool { return f.Rule == rules.Unchecked }) {
		r.say(runner.Notice, "The branch "+p.branch+" was left as it is, because not everything could be checked.")
		return nil
	}
	// The guarded deletion comes first, so that a commit pushed at the last moment keeps its pull request.
	if err := p.github.ReplaceBranch(ctx, p.branch, p.tip, ""); err != nil || p.pull == nil {
		return err
	}
	if err := p.github.ClosePull(ctx, p.pull.Number, "Closed by lock-guard: the base branch has nothing left to repair."); err != nil {
		return err
	}
	r.sayWithLink(runner.Notice, "Nothing is left to repair, so lock-guard closed", "its pull request", p.pull.URL)
	p.pull = nil
	return nil
}
