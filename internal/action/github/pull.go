package github

import (
	"context"
	"fmt"
	"slices"

	"github.com/google/go-github/v62/github"
)

// Pull is an open pull request.
type Pull struct {
	Number           int
	URL, Title, Body string
}

func pullOf(pull *github.PullRequest) *Pull {
	return &Pull{Number: pull.GetNumber(), URL: pull.GetHTMLURL(), Title: pull.GetTitle(), Body: pull.GetBody()}
}

// FindPull returns the open pull request from a branch of this repository into base, or nil.
func (c *Client) FindPull(ctx context.Context, branch, base string) (found *Pull, err error) {
	filter := &github.PullRequestListOptions{State: "open", Head: c.owner + ":" + branch, Base: base, ListOptions: github.ListOptions{PerPage: pageSize}}
	err = c.do(ctx, call{doing: "looking for the pull request of " + branch, permission: writePulls, send: func() error {
		pulls, _, err := c.api(listOf(aPullRequest)).PullRequests.List(ctx, c.owner, c.name, filter)
		for _, pull := range pulls {
			// The filter also lets through a fork that has the same owner.
			if head := pull.GetHead(); head.GetRef() == branch && head.GetRepo().GetID() == pull.GetBase().GetRepo().GetID() {
				found = pullOf(pull)
			}
		}
		return err
	}})
	return found, err
}

// WasMerged reports whether a recent pull request from a branch into base was merged while the branch was at tip.
func (c *Client) WasMerged(ctx context.Context, branch, base, tip string) (merged bool, err error) {
	filter := &github.PullRequestListOptions{State: "closed", Head: c.owner + ":" + branch, Base: base, ListOptions: github.ListOptions{PerPage: pageSize}}
	err = c.do(ctx, call{doing: "looking for a merged pull request of " + branch, permission: writePulls, send: func() error {
		pulls, _, err := c.api(listOf(aPullRequest)).PullRequests.List(ctx, c.owner, c.name, filter)
		merged = slices.ContainsFunc(pulls, func(pull *github.PullRequest) bool { return pull.MergedAt != nil && pull.GetHead().GetSHA() == tip })
		return err
	}})
	return merged, err
}

// OpenPull opens a pull request, or returns the one that another run has just opened.
func (c *Client) OpenPull(ctx context.Context, branch, base, title, body string) (opened *Pull, err error) {
	exists := func() (bool, error) {
		var err error
		opened, err = c.FindPull(ctx, branch, base)
		return opened != nil, err
	}
	err = c.do(ctx, call{
		doing: "opening a pull request from " + branch, permission: writePulls, mayLag: true,
		send: func() error {
			pull, _, err := c.api(aPullRequest).PullRequests.Create(ctx, c.owner, c.name, &github.NewPullRequest{Head: &branch, Base: &base, Title: &title, Body: &body})
			opened = pullOf(pull)
			return err
		},
		landed: exists,
	})
	if Is(err, Rejected) {
		if found, _ := exists(); found {
			return opened, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return opened, nil
}

// DescribePull replaces a pull request's title and description.
func (c *Client) DescribePull(ctx context.Context, number int, title, body string) error {
	return c.editPull(ctx, "updating", number, &github.PullRequest{Title: &title, Body: &body})
}

// ClosePull closes a pull request, and replaces its description with the reason.
func (c *Client) ClosePull(ctx context.Context, number int, body string) error {
	return c.editPull(ctx, "closing", number, &github.PullRequest{Body: &body, State: new("closed")})
}

func (c *Client) editPull(ctx context.Context, verb string, number int, edit *github.PullRequest) error {
	return c.do(ctx, call{doing: fmt.Sprintf("%s pull request %d", verb, number), permission: writePulls, send: func() error {
		_, _, err := c.api(aPullRequest).PullRequests.Edit(ctx, c.owner, c.name, number, edit)
		return err
	}})
}
