package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Parents reads a commit's parents from the commit itself. Git's own answer is "none" at the edge of a shallow clone.
func (s *Store) Parents(ctx context.Context, id ObjectID) ([]ObjectID, error) {
	out, err := s.program.run(ctx, s.command("cat-file", "commit", string(id)))
	if err != nil {
		return nil, err
	}
	return parseParents(out), nil
}

func parseParents(commit string) []ObjectID {
	header, _, _ := strings.Cut(commit, "\n\n")
	var parents []ObjectID
	for line := range strings.SplitSeq(header, "\n") {
		if text, ok := strings.CutPrefix(line, "parent "); ok {
			if id, err := ParseObjectID(text); err == nil {
				parents = append(parents, id)
			}
		}
	}
	return parents
}

// ErrNoMergeBase is returned for commits that have no common ancestor in the history at hand.
var ErrNoMergeBase = errors.New("no common ancestor")

// MergeBase returns the best common ancestor of two commits.
func (s *Store) MergeBase(ctx context.Context, a, b ObjectID) (ObjectID, error) {
	edge, err := s.shallowBoundary(ctx)
	if err != nil {
		return "", err
	}
	file, err := os.CreateTemp(s.dir, "edge-")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(joinLines(edge))
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	find := s.command("merge-base", string(a), string(b))
	find.env["GIT_SHALLOW_FILE"] = file.Name()
	out, err := s.program.run(ctx, find)
	if exitedWithOne(err) {
		return "", ErrNoMergeBase
	}
	if err != nil {
		return "", err
	}
	return ParseObjectID(strings.TrimSpace(out))
}

// shallowBoundary lists the commits that lack a parent. A shallow fetch marks its commit
// as shallow even if the parents are here from another fetch, or borrowed.
func (s *Store) shallowBoundary(ctx context.Context) ([]ObjectID, error) {
	marked, err := s.shallowCommits()
	if err != nil {
		return nil, err
	}
	objects := s.Objects(ctx)
	defer objects.Close()
	missing := func(id ObjectID) bool {
		_, err := objects.Read(id)
		return err != nil
	}
	return slices.DeleteFunc(marked, func(id ObjectID) bool {
		commit, err := objects.Read(id)
		return err == nil && !slices.ContainsFunc(parseParents(string(commit)), missing)
	}), nil
}

// shallowCommits lists the commits that the store, or a repository it borrows from, marks as shallow.
func (s *Store) shallowCommits() ([]ObjectID, error) {
	var ids []ObjectID
	for _, objects := range append([]string{filepath.Join(s.dir, "objects")}, s.borrowed...) {
		content, err := os.ReadFile(filepath.Join(filepath.Dir(objects), "shallow"))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range strings.FieldsSeq(string(content)) {
			if id, err := ParseObjectID(line); err == nil {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

func joinLines(ids []ObjectID) string {
	var text strings.Builder
	for _, id := range ids {
		text.WriteString(string(id) + "\n")
	}
	return text.String()
}
