package github

import (
	"context"
	"encoding/base64"
	"unicode/utf8"

	"github.com/google/go-github/v62/github"
)

// commitTrees makes one commit through REST, from a tree that grows by one part with each request.
// No branch reaches these objects yet, so any request may be sent twice, and a failure leaves nothing to remove.
func (c *Client) commitTrees(ctx context.Context, tree string, change NewCommit, parts [][]File) (Commit, error) {
	err := c.eachPart(ctx, parts, func(_ int, files []File) (err error) {
		tree, err = c.postTree(ctx, tree, files)
		return err
	})
	if err != nil {
		return Commit{}, err
	}
	return c.postCommit(ctx, tree, change)
}

// postTree returns the tree base with files written into it.
func (c *Client) postTree(ctx context.Context, base string, files []File) (string, error) {
	var entries []*github.TreeEntry
	for _, file := range files {
		entry, err := c.entryFor(ctx, file)
		if err != nil {
			return "", err
		}
		entries = append(entries, entry)
	}
	return c.postObject(ctx, "uploading the files", func() (string, error) {
		tree, _, err := c.api(anObject).Git.CreateTree(ctx, c.owner, c.name, base, entries)
		return tree.GetSHA(), err
	})
}

// entryFor uploads a file by itself if a JSON string cannot carry its bytes.
func (c *Client) entryFor(ctx context.Context, file File) (*github.TreeEntry, error) {
	entry := &github.TreeEntry{Path: &file.Path, Type: new("blob"), Mode: new("100644")}
	if file.Executable {
		entry.Mode = new("100755")
	}
	if utf8.Valid(file.Content) {
		entry.Content = new(string(file.Content))
		return entry, nil
	}
	sha, err := c.postObject(ctx, "uploading "+file.Path, func() (string, error) {
		blob, _, err := c.api(anObject).Git.CreateBlob(ctx, c.owner, c.name, &github.Blob{Encoding: new("base64"), Content: new(base64.StdEncoding.EncodeToString(file.Content))})
		return blob.GetSHA(), err
	})
	if err != nil {
		return nil, err
	}
	entry.SHA = &sha
	return entry, c.pauseAfter(ctx, file.Path)
}

// postCommit makes a commit of tree with the parent and message of change. It names no author, or GitHub would not sign it.
func (c *Client) postCommit(ctx context.Context, tree string, change NewCommit) (made Commit, err error) {
	fields := &github.Commit{Message: new(change.message()), Tree: &github.Tree{SHA: &tree}, Parents: []*github.Commit{{SHA: &change.Parent}}}
	_, err = c.postObject(ctx, "making the commit", func() (string, error) {
		commit, _, err := c.api(aCommit).Git.CreateCommit(ctx, c.owner, c.name, fields, nil)
		made = commitOf(commit.GetSHA(), commit, fields.Parents)
		return made.SHA, err
	})
	return made, err
}

// postObject returns the id of what post has made.
func (c *Client) postObject(ctx context.Context, doing string, post func() (string, error)) (sha string, err error) {
	err = c.do(ctx, call{doing: doing, permission: writeContents, send: func() (err error) {
		sha, err = post()
		return err
	}})
	return sha, err
}
