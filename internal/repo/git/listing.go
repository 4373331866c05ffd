package git

import (
	"bytes"
	"context"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Listing is what git knows of the working tree's files.
type Listing struct {
	Index Entries
	// Modified differ from the index. A file that needs a filter to be compared may be listed though it is the same.
	Modified []string
	// Deleted are those of them that are not on disk.
	Deleted []string
	// Skipped are in the index, and git does not look for them on disk: those outside a sparse checkout.
	Skipped []string
	// Untracked are not ignored. A nested repository is not listed.
	Untracked []string
}

// List lists the working tree. No untracked file is sought in folders that have one of skipDirs' names.
func (c *Checkout) List(ctx context.Context, skipDirs []string) (Listing, error) {
	// One git looks at each file while another reads each folder. They fill different fields.
	var listing Listing
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		list := c.command("ls-files", "-z", "-t", "--stage", "--cached", "--others", "--exclude-standard")
		for _, name := range skipDirs {
			list.args = append(list.args, "--exclude="+name+"/")
		}
		return c.program.eachRecord(ctx, list, listing.addFile)
	})
	group.Go(func() error {
		keys, err := c.program.run(ctx, c.command("config", "-z", "--name-only", "--get-regexp", `^filter\.`))
		if err != nil && !exitedWithOne(err) {
			return err
		}
		list := c.command("ls-files", "-z", "-t", "--modified", "--deleted")
		for _, key := range records(keys) {
			// An empty value is no command, and for "required" it is false.
			list.settings = append(list.settings, setting{key, ""})
		}
		return c.program.eachRecord(ctx, list, listing.addChange)
	})
	err := group.Wait()
	return listing, err
}

func (l *Listing) addFile(record []byte) error {
	tag, rest, _ := bytes.Cut(record, []byte(" "))
	if string(tag) == "?" {
		if !bytes.HasSuffix(rest, []byte("/")) {
			l.Untracked = append(l.Untracked, string(rest))
		}
		return nil
	}
	mode, id, _, name := splitEntry(rest)
	path := string(name)
	if string(tag) == "S" {
		l.Skipped = append(l.Skipped, path)
	}
	return l.Index.add(mode, id, path)
}

func (l *Listing) addChange(record []byte) error {
	if tag, path, _ := strings.Cut(string(record), " "); tag == "R" {
		l.Deleted = append(l.Deleted, path)
	} else {
		l.Modified = append(l.Modified, path)
	}
	return nil
}

// Entries lists a commit's files at every depth. The paths are as the commit has them, and may be hostile.
// Those that like has too share its memory.
func (s *Store) Entries(ctx context.Context, id ObjectID, like Entries) (Entries, error) {
	entries := Entries{Paths: make([]string, 0, len(like.Paths)), details: make([]byte, 0, len(like.details))}
	known := like.Paths
	err := s.program.eachRecord(ctx, s.command("ls-tree", "-r", "-z", "--full-tree", string(id)+"^{commit}"), func(record []byte) error {
		mode, _, id, path := splitEntry(record)
		for len(known) > 0 && known[0] < string(path) {
			known = known[1:]
		}
		if len(known) > 0 && known[0] == string(path) {
			return entries.add(mode, id, known[0])
		}
		return entries.add(mode, id, string(path))
	})
	return entries, err
}
