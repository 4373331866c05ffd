//go:build unix

package action_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// As root this is the container's case. Otherwise the workspace is the user's own.
func TestFilesKeepTheCheckoutsOwner(t *testing.T) {
	j := newWorld(t, withDebt).onBranch("push", "main")
	j.workspace.Remove(lockOf("prod"))
	owner := os.Geteuid()
	if owner == 0 {
		owner = 1001
	}
	eachFile := func(visit func(name string) error) {
		if err := filepath.WalkDir(j.workspace.Dir, func(name string, _ fs.DirEntry, _ error) error { return visit(name) }); err != nil {
			t.Fatal(err)
		}
	}
	eachFile(func(name string) error { return os.Lchown(name, owner, -1) })
	j.run(inputs{"mode": "fix", "sarif-file": "reports/locks.sarif"}).exits(0).sets("changed-files", `["`+lockOf("legacy")+`","`+lockOf("prod")+`"]`)
	eachFile(func(name string) error {
		info, err := os.Lstat(name)
		if err == nil {
			wantEqual(t, "the owner of "+name, int(info.Sys().(*syscall.Stat_t).Uid), owner)
		}
		return err
	})
}

// Windows allows no such folder.
func TestAFoldersNameStaysText(t *testing.T) {
	w := newWorld(t, nil)
	const dir = "a\n::error::x ##[group] \x1b[31m @octocat fixes #1 [skip ci]\nerrors=0"
	w.push(botBranch, w.root(dir, "darwin_arm64"))
	j := w.pullRequest(botBranch)
	s := j.run(inputs{"comment": "true"}).exits(1).sets("errors", "1")
	wantEqual(t, "annotations", len(s.annotations), 1)
	contains(t, w.onlyComment(), "`a\\n::error::x ##[group] \\x1b[31m @octocat")

	j.run(committing()).exits(0)
	message := w.github.Repo.Git("log", "-1", "--format=%B", botBranch)
	if strings.ContainsAny(strings.Replace(message, "[dependabot skip]", "", 1), "@#[\x1b") {
		t.Errorf("GitHub would act on the message %q", message)
	}
	wantEqual(t, "the lock", w.github.Repo.Git("show", botBranch+":"+lockOf(dir))+"\n", w.lock(four...))
}
