package github

import (
	"context"
	"fmt"
	"strings"

	"github.com/google/go-github/v62/github"
)

// MaxBodyBytes is the longest comment or description that is sure to be accepted.
const MaxBodyBytes = 65536

// Sticky is a comment that is kept up to date.
type Sticky struct {
	// Marker is the invisible first line by which the comment is found again.
	Marker, Text string
	// OnlyUpdate says that the text is not worth a new comment.
	OnlyUpdate bool
	// Listing, if set, is a search for the comment that was started earlier.
	Listing *Listing
}

// KeepComment leaves a pull request with one comment of the token's own that
// has the sticky's marker, or with none if it had none and OnlyUpdate is set.
func (c *Client) KeepComment(ctx context.Context, number int, sticky Sticky) error {
	if early := sticky.Listing; early.isRecent() {
		if early.err != nil {
			return early.err
		}
		// The comment may have been deleted since.
		if err := c.keepAmong(ctx, number, sticky, early.own); !Is(err, NotFound) || len(early.own) == 0 {
			return err
		}
	}
	own, err := c.ownComments(ctx, number, sticky.Marker)
	if err != nil {
		return err
	}
	return c.keepAmong(ctx, number, sticky, own)
}

func commenting(number int) string { return fmt.Sprintf("commenting on pull request %d", number) }

// keepAmong is KeepComment for a pull request on which the token has the given comments.
func (c *Client) keepAmong(ctx context.Context, number int, sticky Sticky, own []*github.IssueComment) error {
	doing := commenting(number)
	comment := &github.IssueComment{Body: new(sticky.Marker + "\n" + sticky.Text)}
	if len(own) == 0 && sticky.OnlyUpdate {
		return nil
	}
	if len(own) == 0 {
		return c.do(ctx, call{
			doing: doing, permission: writePulls,
			send: func() error {
				_, _, err := c.api(aComment).Issues.CreateComment(ctx, c.owner, c.name, number, comment)
				return err
			},
			landed: func() (bool, error) {
				own, err := c.ownComments(ctx, number, sticky.Marker)
				return len(own) > 0, err
			},
		})
	}
	// Two runs at once may each have made one.
	for _, extra := range own[1:] {
		err := c.do(ctx, call{doing: doing, permission: writePulls, send: func() error {
			_, err := c.api(nothing).Issues.DeleteComment(ctx, c.owner, c.name, extra.GetID())
			return err
		}})
		if err != nil && !Is(err, NotFound) {
			return err
		}
	}
	if strings.TrimSpace(own[0].GetBody()) == strings.TrimSpace(comment.GetBody()) {
		return nil
	}
	return c.do(ctx, call{doing: doing, permission: writePulls, send: func() error {
		_, _, err := c.api(aComment).Issues.EditComment(ctx, c.owner, c.name, own[0].GetID(), comment)
		return err
	}})
}

// ownComments checks the author as well as the marker, which anyone can paste.
func (c *Client) ownComments(ctx context.Context, number int, marker string) ([]*github.IssueComment, error) {
	if number <= 0 {
		// go-github would list the comments of the whole repository.
		return nil, &Error{Kind: Rejected, Doing: commenting(number), Cause: "there is no such pull request"}
	}
	marked, err := c.markedComments(ctx, number, marker)
	if err != nil || len(marked) == 0 {
		return nil, err
	}
	self, err := c.viewer(ctx)
	if err != nil {
		return nil, err
	}
	var own []*github.IssueComment
	for _, comment := range marked {
		// The two APIs disagree on whether an app's name has the suffix.
		if author := comment.GetUser().GetLogin(); author == self || author == self+"[bot]" {
			own = append(own, comment)
		}
	}
	return own, nil
}

func (c *Client) markedComments(ctx context.Context, number int, marker string) (marked []*github.IssueComment, err error) {
	for page := 1; page > 0 && err == nil; {
		err = c.do(ctx, call{doing: fmt.Sprintf("reading the comments of pull request %d", number), permission: writePulls, send: func() error {
			options := &github.IssueListCommentsOptions{ListOptions: github.ListOptions{Page: page, PerPage: pageSize}}
			comments, response, err := c.api(listOf(aComment)).Issues.ListComments(ctx, c.owner, c.name, number, options)
			if err != nil {
				return err
			}
			for _, comment := range comments {
				if strings.HasPrefix(comment.GetBody(), marker) {
					marked = append(marked, comment)
				}
			}
			if response.NextPage > page {
				page = response.NextPage
			} else {
				page = 0
			}
			return nil
		}})
	}
	return marked, err
}

var viewerQuery = query{text: `query { viewer { login } }`, result: "viewer.login"}

// viewer returns the token's login. The REST API does not give it for an app's token.
func (c *Client) viewer(ctx context.Context) (login string, err error) {
	err = c.do(ctx, call{doing: "looking up the token's user", permission: writePulls, send: func() error {
		reply, err := graphQL[struct{ Viewer struct{ Login string } }](ctx, c, viewerQuery, struct{}{})
		login = reply.Viewer.Login
		return err
	}})
	return login, err
}
