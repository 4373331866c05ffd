package github

import (
	"context"
	"errors"
	"strings"

	"github.com/google/go-github/v62/github"
)

// Head returns the commit that a branch points to, or "" if there is no such branch.
func (c *Client) Head(ctx context.Context, branch string) (sha string, err error) {
	err = c.do(ctx, call{doing: "reading the branch " + branch, permission: readContents, send: func() error {
		ref, _, err := c.api(aRef).Git.GetRef(ctx, c.owner, c.name, "refs/heads/"+branch)
		sha = ref.GetObject().GetSHA()
		return err
	}})
	if Is(err, NotFound) {
		return "", nil
	}
	return sha, err
}

// branches lists the branches whose names start with prefix.
func (c *Client) branches(ctx context.Context, prefix string) (names []string, err error) {
	err = c.do(ctx, call{doing: "listing the branches " + prefix + "*", permission: readContents, send: func() error {
		refs, _, err := c.api(listOf(aRef)).Git.ListMatchingRefs(ctx, c.owner, c.name, &github.ReferenceListOptions{Ref: "heads/" + prefix})
		for _, ref := range refs {
			names = append(names, strings.TrimPrefix(ref.GetRef(), "refs/heads/"))
		}
		return err
	}})
	return names, err
}

// blockedOr turns a refused creation into Blocked if one branch's name is a folder of the other's. GitHub's answer does not say so.
func (c *Client) blockedOr(ctx context.Context, err error, branch string) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Kind != Rejected {
		return err
	}
	top, _, _ := strings.Cut(branch, "/")
	// Without the list, GitHub's own answer stands.
	others, _ := c.branches(ctx, top)
	for _, other := range others {
		if strings.HasPrefix(branch, other+"/") || strings.HasPrefix(other, branch+"/") {
			return &Error{Kind: Blocked, Doing: failure.Doing, Cause: "the branch " + other + " is in the way"}
		}
	}
	return err
}

// CreateBranch makes a new branch. It fails with Moved if there is one of that name.
func (c *Client) CreateBranch(ctx context.Context, branch, sha string) error {
	ref := &github.Reference{Ref: new("refs/heads/" + branch), Object: &github.GitObject{SHA: &sha}}
	err := c.do(ctx, call{
		doing: "creating the branch " + branch, permission: writeContents,
		send: func() error {
			_, _, err := c.api(aRef).Git.CreateRef(ctx, c.owner, c.name, ref)
			return err
		},
		landed: c.pointsTo(ctx, branch, sha),
	})
	return c.movedOr(ctx, c.blockedOr(ctx, err, branch), branch, "")
}

var (
	repositoryQuery    = query{text: `query($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { id } }`, result: "repository.id"}
	updateRefsMutation = query{text: `mutation($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }`, result: "updateRefs"}
)

type repositoryName struct {
	Owner string `json:"owner"`
	Name  string `json:"name"`
}

type updateRefsInput struct {
	RepositoryID string      `json:"repositoryId"`
	Updates      []refUpdate `json:"refUpdates"`
}

type refUpdate struct {
	Name   string `json:"name"`
	Before string `json:"beforeOid"`
	After  string `json:"afterOid"`
	Force  bool   `json:"force"`
}

// ReplaceBranch sets a branch to any commit, or deletes it if to is "". It fails
// with Moved unless the branch points to from, so a commit that the caller has
// not seen is never lost. REST has no such guard.
func (c *Client) ReplaceBranch(ctx context.Context, branch, from, to string) error {
	return c.updateRef(ctx, branch, from, to, true)
}

func (c *Client) updateRef(ctx context.Context, branch, from, to string, force bool) error {
	doing, update := "updating the branch "+branch, refUpdate{Name: "refs/heads/" + branch, Before: from, After: to, Force: force}
	if to == "" {
		doing, update.After = "deleting the branch "+branch, strings.Repeat("0", len(from))
	}
	err := c.do(ctx, call{
		doing: doing, permission: writeContents,
		send: func() error {
			found, err := graphQL[struct{ Repository struct{ ID string } }](ctx, c, repositoryQuery, repositoryName{c.owner, c.name})
			if err != nil {
				return err
			}
			fields := updateRefsInput{RepositoryID: found.Repository.ID, Updates: []refUpdate{update}}
			_, err = graphQL[struct{}](ctx, c, updateRefsMutation, input[updateRefsInput]{fields})
			return err
		},
		landed: c.pointsTo(ctx, branch, to),
	})
	return c.movedOr(ctx, err, branch, from)
}

// DeleteBranch deletes a branch whatever it points to. It is not an error if the branch is already gone.
func (c *Client) DeleteBranch(ctx context.Context, branch string) error {
	err := c.do(ctx, call{doing: "deleting the branch " + branch, permission: writeContents, send: func() error {
		_, err := c.api(nothing).Git.DeleteRef(ctx, c.owner, c.name, "refs/heads/"+branch)
		return err
	}})
	if Is(err, Rejected, NotFound) {
		if gone, _ := c.pointsTo(ctx, branch, "")(); gone {
			return nil
		}
	}
	return err
}

func (c *Client) pointsTo(ctx context.Context, branch, sha string) func() (bool, error) {
	return func() (bool, error) {
		head, err := c.Head(ctx, branch)
		return err == nil && head == sha, err
	}
}

// movedOr turns a failed write into Moved if the branch no longer points to expected.
// GitHub reports that case differently in each call, and in some not at all.
func (c *Client) movedOr(ctx context.Context, err error, branch, expected string) error {
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Kind != Rejected && failure.Kind != NotFound && failure.Kind != Unavailable {
		return err
	}
	if stayed, unknown := c.pointsTo(ctx, branch, expected)(); stayed || unknown != nil {
		return err
	}
	return &Error{Kind: Moved, Doing: failure.Doing, Cause: "the branch has moved"}
}
