// Package gittest makes real git repositories for tests and serves them over loopback HTTPS.
// It is not linked into the product.
package gittest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Env returns an environment in which git is found and has none of this machine's settings.
func Env(t testing.TB) map[string]string {
	t.Helper()
	env := map[string]string{"HOME": t.TempDir(), "TMPDIR": t.TempDir(), "GIT_CONFIG_NOSYSTEM": "1"}
	for _, name := range []string{"PATH", "SystemRoot"} {
		if value, ok := os.LookupEnv(name); ok {
			env[name] = value
		}
	}
	return env
}

// Repo is a repository whose methods end the test when they fail.
type Repo struct {
	// Dir is the link-free path of the working tree, or of a bare repository.
	Dir string
	t   testing.TB
}

// Init makes an empty repository on the branch main. Flags go to git init.
func Init(t testing.TB, flags ...string) *Repo {
	t.Helper()
	repo := At(t, t.TempDir())
	repo.Git(append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, flags...)...)
	return repo
}

// At returns the repository in dir, which need not be one yet.
func At(t testing.TB, dir string) *Repo {
	t.Helper()
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		t.Fatal(err)
	}
	return &Repo{Dir: dir, t: t}
}

// URL is the repository's file URL, through which a clone may be shallow.
func (r *Repo) URL() string {
	return "file:///" + strings.TrimPrefix(filepath.ToSlash(r.Dir), "/")
}

// Clone makes a clone. Flags go to git clone.
func (r *Repo) Clone(flags ...string) *Repo {
	r.t.Helper()
	clone := At(r.t, r.t.TempDir())
	clone.Git(append(append([]string{"clone", "--quiet", "--template="}, flags...), r.URL(), ".")...)
	return clone
}

// Command prepares a git command in the repository, with a fixed author and date.
func (r *Repo) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"-c", "safe.directory=*", "-c", "protocol.file.allow=always", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = append(isolated(),
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.test", "GIT_AUTHOR_DATE=2026-01-01T00:00:00Z",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.test", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	return cmd
}

func isolated() []string {
	env := []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_TERMINAL_PROMPT=0"}
	for _, name := range []string{"PATH", "SystemRoot"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Git runs git and returns its output without the final newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := r.Command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Path returns the operating system's path of a slash path in the repository.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, filepath.FromSlash(name)) }

// Write puts files, given by slash path, in the working tree. A content of the form "-> TARGET" makes a link.
func (r *Repo) Write(files map[string]string) {
	r.t.Helper()
	for name, content := range files {
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			r.Symlink(name, target)
			continue
		}
		r.must(os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
		r.must(os.WriteFile(r.Path(name), []byte(content), 0o644))
	}
}

// Read returns a file of the working tree.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.Path(name))
	r.must(err)
	return string(content)
}

// Symlink makes name a link to target.
func (r *Repo) Symlink(name, target string) {
	r.t.Helper()
	r.must(os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	r.must(os.Symlink(filepath.FromSlash(target), r.Path(name)))
}

// Remove deletes files or folders from the working tree.
func (r *Repo) Remove(names ...string) {
	r.t.Helper()
	for _, name := range names {
		r.must(os.RemoveAll(r.Path(name)))
	}
}

// Commit writes files, commits them with every other change that is not ignored, and returns the commit's id.
func (r *Repo) Commit(message string, files map[string]string) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

func (r *Repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
