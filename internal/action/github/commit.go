package github

import (
	"context"
	"slices"
	"strings"

	"github.com/google/go-github/v62/github"
)

// The permissions that calls need.
const (
	readContents  = "contents: read"
	writeContents = "contents: write"
	writePulls    = "pull-requests: write"
)

// Commit is a commit on GitHub.
type Commit struct {
	SHA     string
	Parents []string
	Message string
	// AuthorEmail is the address that Renovate's gitIgnoredAuthors must name.
	AuthorEmail string
	// ByGitHub says that GitHub itself is the committer, as for a commit made
	// through the API. Amending a commit in a clone ends that.
	ByGitHub bool
	signed   bool
	tree     string
}

func commitOf(sha string, commit *github.Commit, parents []*github.Commit) Commit {
	found := Commit{
		SHA:         sha,
		Message:     commit.GetMessage(),
		AuthorEmail: commit.GetAuthor().GetEmail(),
		ByGitHub:    strings.HasPrefix(commit.GetCommitter().GetEmail(), "noreply@") && strings.HasPrefix(commit.GetCommitter().GetName(), "GitHub"),
		signed:      commit.GetVerification().GetVerified(),
		tree:        commit.GetTree().GetSHA(),
	}
	for _, parent := range parents {
		found.Parents = append(found.Parents, parent.GetSHA())
	}
	return found
}

// Commit reads one commit.
func (c *Client) Commit(ctx context.Context, sha string) (found Commit, err error) {
	err = c.do(ctx, call{doing: "reading commit " + sha, permission: readContents, send: func() error {
		commit, _, err := c.api(aCommit).Git.GetCommit(ctx, c.owner, c.name, sha)
		if err != nil {
			return err
		}
		found = commitOf(commit.GetSHA(), commit, commit.Parents)
		return nil
	}})
	return found, err
}

// Comparison lists the commits that a head has and a base lacks.
type Comparison struct {
	MergeBase string
	// Ahead is the number of such commits. Commits has the first hundred.
	Ahead   int
	Commits []Commit
}

// Compare compares two commits.
func (c *Client) Compare(ctx context.Context, base, head string) (found Comparison, err error) {
	err = c.do(ctx, call{doing: "comparing " + head + " with " + base, permission: readContents, send: func() error {
		comparison, _, err := c.api(aComparison).Repositories.CompareCommits(ctx, c.owner, c.name, base, head, &github.ListOptions{PerPage: pageSize})
		if err != nil {
			return err
		}
		found = Comparison{MergeBase: comparison.GetMergeBaseCommit().GetSHA(), Ahead: comparison.GetAheadBy()}
		for _, commit := range comparison.Commits {
			found.Commits = append(found.Commits, commitOf(commit.GetSHA(), commit.GetCommit(), commit.Parents))
		}
		return nil
	}})
	return found, err
}

// NewCommit is a commit to make.
type NewCommit struct {
	// Parent is the commit that the branch must point to.
	Parent            string
	Headline, Details string
	// PartDetails replaces Details in all commits but the last, if the files take several.
	PartDetails string
	Files       []File
}

func (n NewCommit) message() string { return strings.TrimSpace(n.Headline + "\n\n" + n.Details) }

// File is the new content of a file. Its path is relative to the repository's top.
type File struct {
	Path    string `json:"path"`
	Content []byte `json:"contents"`
	// Executable has no field in GraphQL, which makes every file a plain one.
	Executable bool `json:"-"`
}

var createCommitMutation = query{result: "createCommitOnBranch.commit.oid", text: `mutation($input: CreateCommitOnBranchInput!) {
  createCommitOnBranch(input: $input) { commit { oid author { email } } }
}`}

type createCommitInput struct {
	Branch struct {
		Repository string `json:"repositoryNameWithOwner"`
		Name       string `json:"branchName"`
	} `json:"branch"`
	ExpectedHead string `json:"expectedHeadOid"`
	Message      struct {
		Headline string `json:"headline"`
		Body     string `json:"body"`
	} `json:"message"`
	FileChanges struct {
		Additions []File `json:"additions"`
	} `json:"fileChanges"`
}

type createCommitReply struct {
	CreateCommitOnBranch struct {
		Commit struct {
			OID    string
			Author struct{ Email string }
		}
	}
}

// push adds one commit, which GitHub signs, to a branch in one request. It fails with Moved
// unless the branch points to the new commit's parent.
func (c *Client) push(ctx context.Context, branch string, change NewCommit) (made Commit, err error) {
	var fields createCommitInput
	fields.Branch.Repository, fields.Branch.Name = c.config.Repository, branch
	fields.ExpectedHead = change.Parent
	fields.Message.Headline, fields.Message.Body = change.Headline, change.Details
	fields.FileChanges.Additions = change.Files
	message := change.message()
	err = c.do(ctx, call{
		doing: "committing to " + branch, permission: writeContents, mayLag: strings.HasPrefix(branch, StagingPrefix),
		send: func() error {
			reply, err := graphQL[createCommitReply](ctx, c, createCommitMutation, input[createCommitInput]{fields})
			commit := reply.CreateCommitOnBranch.Commit
			made = Commit{SHA: commit.OID, Parents: []string{change.Parent}, Message: message, AuthorEmail: commit.Author.Email, ByGitHub: true}
			return err
		},
		landed: func() (bool, error) {
			head, err := c.Head(ctx, branch)
			if err != nil || head == "" || head == change.Parent {
				return false, err
			}
			made, err = c.Commit(ctx, head)
			same := slices.Equal(made.Parents, []string{change.Parent}) && slices.Equal(strings.Fields(made.Message), strings.Fields(message))
			return same, err
		},
	})
	if err != nil {
		return Commit{}, c.movedOr(ctx, err, branch, change.Parent)
	}
	return made, nil
}
