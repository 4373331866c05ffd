package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Store is a temporary bare repository of our own, which a checkout's settings cannot affect.
type Store struct {
	dir     string
	program *Program
	// borrowed are the object folders of other repositories, which are read and never written.
	borrowed []string
	// fetching is held during a fetch, of which a repository takes one at a time.
	fetching *sync.Mutex
}

// NewStore makes an empty store in dir, which the caller removes.
func (p *Program) NewStore(dir string, format Format) (*Store, error) {
	config := "[core]\n\tbare = true\n\trepositoryFormatVersion = 0\n"
	if format == SHA256 {
		config = "[core]\n\tbare = true\n\trepositoryFormatVersion = 1\n[extensions]\n\tobjectFormat = sha256\n"
	}
	// These are all that git init would make and git needs.
	err := errors.Join(
		os.MkdirAll(filepath.Join(dir, "objects", "pack"), 0o700),
		os.MkdirAll(filepath.Join(dir, "refs"), 0o700),
		os.WriteFile(filepath.Join(dir, "HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "config"), []byte(config), 0o600),
	)
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary repository: %w", err)
	}
	return &Store{dir: dir, program: p, fetching: new(sync.Mutex)}, nil
}

// Borrowing returns a view of the store that also has the objects of a checkout.
func (s *Store) Borrowing(c *Checkout) *Store {
	view := *s
	view.borrowed = append([]string{filepath.Join(c.CommonDir, "objects")}, s.borrowed...)
	return &view
}

func (s *Store) command(args ...string) command {
	env := map[string]string{"GIT_DIR": s.dir}
	if len(s.borrowed) > 0 {
		// Quoted, a path may hold the list's separator.
		escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
		var quoted []string
		for _, dir := range s.borrowed {
			quoted = append(quoted, `"`+escape.Replace(dir)+`"`)
		}
		env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = strings.Join(quoted, string(filepath.ListSeparator))
	}
	return command{dir: s.dir, args: args, env: env, settings: []setting{{"core.commitGraph", "false"}}}
}

// Resolve returns the commit that revision names.
func (s *Store) Resolve(ctx context.Context, revision string) (ObjectID, error) {
	return resolve(ctx, s.program, s.command(), revision)
}

// HasTree reports whether the store has a commit and every folder of it, and if withBlobs is set, every file too.
func (s *Store) HasTree(ctx context.Context, id ObjectID, withBlobs bool) bool {
	filter := noBlobs
	if withBlobs {
		filter = "--no-filter"
	}
	_, err := s.program.run(ctx, s.command("rev-list", "--objects", "--quiet", filter, string(id)+"^{tree}", "--"))
	return err == nil
}

// Missing returns those of the objects that the store lacks, each once.
func (s *Store) Missing(ctx context.Context, ids []ObjectID) (missing []ObjectID, err error) {
	check := s.command("cat-file", "--batch-check=%(objectname)", "--buffer")
	check.stdin = joinLines(slices.Compact(slices.Sorted(slices.Values(ids))))
	out, err := s.program.run(ctx, check)
	for line := range strings.Lines(out) {
		if id, found := strings.CutSuffix(line, " missing\n"); found {
			missing = append(missing, ObjectID(id))
		}
	}
	return missing, err
}

// TreeEntry is an entry of a commit's tree.
type TreeEntry struct {
	Entry
	// Size is -1 for a submodule, and for a blob that a partial clone left out.
	Size int64
}

// Tree lists a commit's files at every depth. The paths are as the commit has them, and may be hostile.
func (s *Store) Tree(ctx context.Context, id ObjectID) ([]TreeEntry, error) {
	out, err := s.program.run(ctx, s.command("ls-tree", "-r", "-z", "--long", "--full-tree", string(id)+"^{commit}"))
	if err != nil {
		return nil, err
	}
	return parseTree(out)
}

func parseTree(out string) ([]TreeEntry, error) {
	var entries []TreeEntry
	for _, record := range records(out) {
		details, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(details)
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-tree: cannot read the line %q", record)
		}
		size, err := strconv.ParseInt(fields[3], 10, 64)
		if err != nil {
			size = -1
		}
		entries = append(entries, TreeEntry{Entry{Path: path, Mode: Mode(fields[0]), ID: ObjectID(fields[2])}, size})
	}
	return entries, nil
}

// SubmoduleURLs reads a commit's .gitmodules and returns each submodule's URL by its path.
// The URL is empty for one with "update = none", which a recursive clone leaves out.
func (s *Store) SubmoduleURLs(ctx context.Context, id ObjectID) (map[string]string, error) {
	out, err := s.program.run(ctx, s.command("config", "-z", "--no-includes", "--blob", string(id)+":.gitmodules", "--list"))
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, record := range records(out) {
		key, value, _ := strings.Cut(record, "\n")
		values[key] = value
	}
	urls := map[string]string{}
	for key, path := range values {
		if section, ok := strings.CutSuffix(key, ".path"); ok && strings.HasPrefix(key, "submodule.") {
			if values[section+".update"] == "none" {
				urls[path] = ""
			} else if url := values[section+".url"]; url != "" {
				urls[path] = url
			}
		}
	}
	return urls, nil
}
