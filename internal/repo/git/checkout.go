package git

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
)

// ErrNotRepository is returned for a .git that leads to no repository,
// such as that of a linked working tree mounted without its main one.
var ErrNotRepository = errors.New("not a git repository")

// Checkout is a user's repository. It is only ever read, whoever owns it.
type Checkout struct {
	Top    string
	Format Format
	// CommonDir holds the objects and the list of shallow commits.
	CommonDir string
	// IndexFile, if set, is read in place of the repository's own index.
	IndexFile string
	program   *Program
}

// OpenCheckout opens the repository whose .git is in top. Git's own search is not used:
// it would take a committed folder that looks like a bare repository for one, settings and all.
func (p *Program) OpenCheckout(ctx context.Context, top string) (*Checkout, error) {
	c := &Checkout{Top: top, program: p}
	out, err := p.run(ctx, c.command("rev-parse", "--show-object-format", "--git-common-dir"))
	if err != nil && c.lacksRepository(ctx) {
		return nil, ErrNotRepository
	}
	if err != nil {
		return nil, err
	}
	format, commonDir, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	if c.Format, c.CommonDir = SHA1, filepath.FromSlash(commonDir); format == string(SHA256) {
		c.Format = SHA256
	}
	if !filepath.IsAbs(c.CommonDir) {
		c.CommonDir = filepath.Join(top, c.CommonDir)
	}
	return c, nil
}

// lacksRepository reports whether .git leads to no repository. Git has the same exit code when it
// cannot start at all, as with a broken global config. So it is first asked for something that
// needs no repository, and that output shows that it started.
func (c *Checkout) lacksRepository(ctx context.Context) bool {
	out, err := c.program.run(ctx, c.command("rev-parse", "--local-env-vars", "--resolve-git-dir", filepath.Join(c.Top, ".git")))
	return err != nil && out != ""
}

func (c *Checkout) command(args ...string) command {
	env := map[string]string{"GIT_DIR": filepath.Join(c.Top, ".git"), "GIT_WORK_TREE": c.Top}
	if c.IndexFile != "" {
		env["GIT_INDEX_FILE"] = c.IndexFile
	}
	return command{
		dir:      c.Top,
		args:     args,
		env:      env,
		settings: []setting{{"safe.directory", filepath.ToSlash(c.Top)}, {"core.bare", "false"}},
	}
}

// ErrUnknownRevision is returned for a name that means no commit here.
var ErrUnknownRevision = errors.New("no such commit")

// Resolve returns the commit that revision names.
func (c *Checkout) Resolve(ctx context.Context, revision string) (ObjectID, error) {
	return resolve(ctx, c.program, c.command(), revision)
}

func resolve(ctx context.Context, program *Program, in command, revision string) (ObjectID, error) {
	if revision == "" || strings.HasPrefix(revision, "-") || strings.HasPrefix(revision, "^") {
		return "", ErrUnknownRevision
	}
	in.args = []string{"rev-parse", "--quiet", "--verify", revision + "^{commit}"}
	out, err := program.run(ctx, in)
	if exitedWithOne(err) {
		return "", ErrUnknownRevision
	}
	if err != nil {
		return "", err
	}
	return ParseObjectID(strings.TrimSpace(out))
}

// Tracks reports whether the index has an entry at or below a slash path, in any letter case if foldCase is set.
func (c *Checkout) Tracks(ctx context.Context, path string, foldCase bool) (bool, error) {
	magic := ":(literal)"
	if foldCase {
		magic = ":(literal,icase)"
	}
	out, err := c.program.run(ctx, c.command("ls-files", "-z", "--cached", "--", magic+path))
	return out != "", err
}

// Removed lists the files of a name, in any folder, that the last commit has and the index lacks.
func (c *Checkout) Removed(ctx context.Context, name string) ([]string, error) {
	out, err := c.program.run(ctx, c.command("diff-index", "-z", "--cached", "--name-only", "--diff-filter=D", "HEAD", "--", ":(glob)**/"+name))
	return records(out), err
}
