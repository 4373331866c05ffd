//go:build unix

package repo_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

const nobody = 65534

// giveAway makes another user own dir, where this one may do so, and returns the owner.
func giveAway(t *testing.T, dir string) uint32 {
	t.Helper()
	if os.Geteuid() != 0 {
		return uint32(os.Geteuid())
	}
	must(t, filepath.WalkDir(dir, func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(name, nobody, nobody)
	}))
	return nobody
}

func TestCheckoutOfAnotherUser(t *testing.T) {
	source := gittest.Init(t)
	id := source.Commit("first", files{"a/" + lock: "old", "b/main.tf": ""})
	must(t, os.Chmod(source.Path("a/"+lock), 0o460))
	owner := giveAway(t, source.Dir)
	opened := open(t, source.Path("a"))
	wantFile(t, commit(t, opened, id), "a/"+lock, "old")

	must(t, opened.Write("a/"+lock, []byte("old"), []byte("new")))
	must(t, opened.Write("b/"+lock, nil, []byte("new")))
	equal(t, "changed", changed(t, opened, commit(t, opened, id), working(t, opened)), []string{"a/" + lock, "b/" + lock})
	for name, mode := range map[string]fs.FileMode{"a/" + lock: 0o460, "b/" + lock: 0o644} {
		info, err := os.Stat(source.Path(name))
		must(t, err)
		equal(t, name+" mode", info.Mode(), mode)
		equal(t, name+" owner", info.Sys().(*syscall.Stat_t).Uid, owner)
	}
}

func TestReadOnlyFolder(t *testing.T) {
	source := gittest.Init(t)
	source.Write(files{"a/" + lock: "old"})
	opened := open(t, source.Dir)
	must(t, os.Chmod(source.Path("a"), 0o555))
	defer func() { must(t, os.Chmod(source.Path("a"), 0o755)) }()
	if os.Geteuid() == 0 {
		// No mode stops root.
		must(t, os.Chmod(filepath.Dir(source.Dir), 0o755))
		must(t, syscall.Seteuid(nobody))
		defer func() { must(t, syscall.Seteuid(0)) }()
	}
	err := opened.Write("a/"+lock, []byte("old"), []byte("new"))
	wantError(t, "writing", err, repo.ErrReadOnly)
	equal(t, "message", err.Error(), "cannot write a/.terraform.lock.hcl: its folder is read-only; make it writable and run again")
	equal(t, "content", source.Read("a/"+lock), "old")
}

// A limit on file size cuts a write short as a full disk does, and binds root too.
func TestFullDisk(t *testing.T) {
	source := gittest.Init(t)
	source.Write(files{"a/" + lock: "old"})
	opened := open(t, source.Dir)
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	// The limit is the whole process's, so it must leave room for the log that go test keeps.
	const room = 8 << 20
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: usual.Max}))
	large := []byte(strings.Repeat("x", room+1))
	replaced, made := opened.Write("a/"+lock, []byte("old"), large), opened.Write("a/versions.tf", nil, large)
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	wantError(t, "replacing", replaced, repo.ErrDiskFull)
	wantError(t, "making", made, repo.ErrDiskFull)
	equal(t, "content", source.Read("a/"+lock), "old")
	equal(t, "what is left", names(t, source.Path("a")), []string{lock})
}

func TestPipesAndHugeFilesAreNotRead(t *testing.T) {
	source := gittest.Init(t)
	source.Write(files{"main.tf": "", "huge.tf": ""})
	must(t, syscall.Mkfifo(source.Path(lock), 0o644))
	must(t, os.Truncate(source.Path("huge.tf"), treefs.MaxFileSize+1))
	opened := open(t, source.Dir)
	snapshot := working(t, opened)
	_, err := snapshot.ReadFile(lock)
	wantError(t, "reading a pipe", err, treefs.ErrNotRegular)
	_, err = snapshot.Open(lock)
	wantError(t, "opening a pipe", err, treefs.ErrNotRegular)
	wantError(t, "replacing a pipe", opened.Write(lock, []byte{}, nil), repo.ErrUnsafePath)
	_, err = snapshot.ReadFile("huge.tf")
	wantError(t, "reading a huge file", err, treefs.ErrTooLarge)
}

func TestTheRepositorysProgramsDoNotRun(t *testing.T) {
	source := gittest.Init(t)
	id := source.Commit("first", files{"main.tf": "1", ".gitattributes": "*.tf filter=Odd.Name diff=odd\n", "bare/objects/x": "", "bare/refs/x": "",
		"bare/HEAD": "ref: refs/heads/main\n", "bare/config": "[core]\nrepositoryformatversion = 0\nworktree = .\n"})
	marker := filepath.Join(t.TempDir(), "ran")
	script := "#!/bin/sh\necho ran >'" + marker + "'\n"
	for _, name := range []string{"git", ".git/hooks/post-index-change", ".git/hooks/reference-transaction"} {
		source.Write(files{name: script})
		must(t, os.Chmod(source.Path(name), 0o755))
	}
	for _, key := range []string{"core.fsmonitor", "filter.Odd.Name.clean", "filter.Odd.Name.process", "diff.odd.textconv", "diff.external"} {
		source.Git("config", key, source.Path("git"))
	}
	source.Git("config", "filter.Odd.Name.required", "true")
	must(t, os.Chtimes(source.Path("main.tf"), time.Unix(1, 0), time.Unix(1, 0)))
	env := gittest.Env(t)
	env["PATH"] = ".:" + env["PATH"]
	t.Chdir(source.Dir)

	opened := openWith(t, "bare", env)
	equal(t, "top", opened.Top(), source.Dir)
	snapshot := working(t, opened)
	equal(t, "changed", changed(t, opened, commit(t, opened, id), snapshot), []string{"git"})
	_, err := snapshot.Ignored(t.Context(), []string{lock})
	must(t, err)
	_, err = os.Stat(marker)
	wantError(t, "the mark of a program", err, fs.ErrNotExist)
}
