package github

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	// GitHub names no limits, but larger requests run into its timeout of ten seconds.
	maxRequestFiles = 200
	maxRequestBytes = 4_000_000
	// These are generous allowances for the JSON around a request and around each file.
	requestOverhead = 4096
	fileOverhead    = 128
	// GitHub's secondary rate limit asks for this much time between writes.
	writePause = time.Second
)

// Deliver makes a branch hold change on top of its parent, in commits that GitHub signs. The branch moves
// once or not at all, whichever request fails. It fails with Moved unless the branch points to from, which
// is "" for a branch to create. It returns the branch's new tip.
func (c *Client) Deliver(ctx context.Context, branch, from string, change NewCommit) (made Commit, err error) {
	parts := change.parts()
	if len(parts) == 0 {
		return made, &Error{Kind: Rejected, Doing: "committing to " + branch, Cause: "the commit would be empty"}
	}
	executable := slices.IndexFunc(change.Files, func(file File) bool { return file.Executable })
	if from == change.Parent && len(parts) == 1 && executable < 0 {
		return c.push(ctx, branch, change)
	}
	parent, err := c.Commit(ctx, change.Parent)
	if err != nil {
		return made, err
	}
	// Nothing in a token says whether REST signs for it, so an empty commit that no branch will reach finds out.
	trial, err := c.postCommit(ctx, parent.tree, change)
	if err != nil {
		return made, err
	}
	move := func(to Commit) error {
		if from == "" {
			return c.CreateBranch(ctx, branch, to.SHA)
		}
		return c.updateRef(ctx, branch, from, to.SHA, from != change.Parent)
	}
	switch {
	case trial.signed && trial.ByGitHub:
		if made, err = c.commitTrees(ctx, parent.tree, change, parts); err == nil {
			err = move(made)
		}
	case executable >= 0:
		return made, &Error{Kind: ModeLost, Doing: "committing to " + branch, Cause: change.Files[executable].Path + " is executable"}
	default:
		made, err = c.stage(ctx, change, parts, move)
	}
	if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == Denied && failure.mayNeedWorkflows {
		// The trial has shown that the token may write contents.
		failure.Kind = WorkflowsDenied
	}
	return made, err
}

// parts splits the files into those of each request. A file that is too large for any request goes alone.
func (n NewCommit) parts() (parts [][]File) {
	empty := maxRequestBytes - requestOverhead - jsonLen(n.Headline+n.Details+n.PartDetails)
	room := 0
	for _, file := range n.Files {
		// GraphQL takes the content in base64, and REST as a string.
		size := fileOverhead + jsonLen(file.Path) + max(base64.StdEncoding.EncodedLen(len(file.Content)), jsonLen(string(file.Content)))
		if size > room || len(parts[len(parts)-1]) == maxRequestFiles {
			parts, room = append(parts, nil), empty
		}
		parts[len(parts)-1], room = append(parts[len(parts)-1], file), room-size
	}
	return parts
}

func jsonLen(text string) int {
	// A string always encodes.
	encoded, _ := json.Marshal(text)
	return len(encoded)
}

// pauseAfter paces a row of writes. sent says how far it has come.
func (c *Client) pauseAfter(ctx context.Context, sent string) error {
	return c.config.Wait(ctx, writePause, fmt.Errorf("sent %s to GitHub", sent))
}

// eachPart calls send for each part in turn, with a pause between them.
func (c *Client) eachPart(ctx context.Context, parts [][]File, send func(number int, files []File) error) error {
	for i, files := range parts {
		if i > 0 {
			if err := c.pauseAfter(ctx, fmt.Sprintf("part %d of %d", i, len(parts))); err != nil {
				return err
			}
		}
		if err := send(i+1, files); err != nil {
			return err
		}
	}
	return nil
}
