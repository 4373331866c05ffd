package github

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// StagingPrefix starts the name of each temporary branch. The time of its making and a random word follow.
const StagingPrefix = "lock-guard/tmp-"

var stagingName = regexp.MustCompile(`^` + StagingPrefix + `(\d+)-[a-z2-7]{8}$`)

const (
	// No run uses its branch for longer than stagingTimeout. deadAfter also allows for runners' clocks that differ.
	stagingTimeout = time.Hour
	deadAfter      = 3 * time.Hour
	// The runner kills a cancelled step after about ten seconds.
	cleanUpTimeout = 5 * time.Second
	// This keeps one run's removals well below the secondary rate limit.
	maxRemovals = 10
)

// stage makes a commit for each part on a temporary branch, and gives the last to move. GraphQL
// signs for any token, but commits only to a branch. The real branch cannot serve: it would be seen half
// done, and GitHub closes a pull request whose branch equals its base even for a moment.
func (c *Client) stage(ctx context.Context, change NewCommit, parts [][]File, move func(Commit) error) (made Commit, err error) {
	ctx, cancel := context.WithTimeout(ctx, stagingTimeout)
	defer cancel()
	staging := fmt.Sprintf("%s%d-%s", StagingPrefix, time.Now().Unix(), strings.ToLower(rand.Text()[:8]))
	// Even a creation that fails may have taken effect.
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		// A later run removes one that stays behind.
		_ = c.DeleteBranch(ctx, staging)
	}()
	made.SHA = change.Parent
	if err = c.CreateBranch(ctx, staging, change.Parent); err == nil {
		err = c.eachPart(ctx, parts, func(number int, files []File) (err error) {
			part := NewCommit{Parent: made.SHA, Headline: change.Headline, Details: change.Details, Files: files}
			if number < len(parts) {
				part.Headline, part.Details = fmt.Sprintf("%s (part %d of %d)", change.Headline, number, len(parts)), change.PartDetails
			}
			made, err = c.push(ctx, staging, part)
			return err
		})
	}
	if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == Moved {
		// Nobody else writes to this branch, and the caller would take Moved to be about its own.
		failure.Kind, failure.Cause = Unavailable, "GitHub does not show the branch as this run left it"
	}
	if err != nil {
		return Commit{}, err
	}
	return made, move(made)
}

// RemoveDeadStaging deletes temporary branches that are too old for any run to be using them.
func (c *Client) RemoveDeadStaging(ctx context.Context) error {
	branches, err := c.branches(ctx, StagingPrefix)
	if err != nil {
		return err
	}
	branches = slices.DeleteFunc(branches, func(branch string) bool { return !isDead(branch) })
	for _, branch := range branches[:min(len(branches), maxRemovals)] {
		if err := c.DeleteBranch(ctx, branch); err != nil {
			return err
		}
	}
	return nil
}

func isDead(branch string) bool {
	match := stagingName.FindStringSubmatch(branch)
	if match == nil {
		return false
	}
	made, err := strconv.ParseInt(match[1], 10, 64)
	return err == nil && time.Since(time.Unix(made, 0)) > deadAfter
}
