//go:build unix

package action_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

// ARC's Kubernetes mode starts what action.yml names, and Docker users start what the image names.
func TestActionYMLNamesTheImagesEntryPoint(t *testing.T) {
	runs := readManifest(t).Runs
	contains(t, readFile(t, projectTop+"/Dockerfile"), fmt.Sprintf(`ENTRYPOINT [%q, "%s"]`, runs.Entrypoint, strings.Join(runs.Args, `", "`)))
}

// The binary is started, since relative paths count from the process's folder. Each run has git fetch the base.
func TestPathsOfTheHostAndRelativeOnes(t *testing.T) {
	t.Parallel()
	absent := func(j *job) string { return filepath.Join(j.T.TempDir(), "absent", "folder") }
	for name, variables := range map[string]func(*job) map[string]string{
		"a relative SSL_CERT_FILE": func(j *job) map[string]string {
			j.workspace.Write(files{"certs/ca.pem": readFile(j.T, j.Env["SSL_CERT_FILE"])})
			return map[string]string{"SSL_CERT_FILE": "certs/ca.pem"}
		},
		"a TMPDIR that only the host has": func(j *job) map[string]string { return map[string]string{"TMPDIR": absent(j)} },
		"a relative TMPDIR": func(j *job) map[string]string {
			j.workspace.Write(files{"scratch/.keep": ""})
			return map[string]string{"TMPDIR": "scratch"}
		},
		"ARC, which mounts no RUNNER_TEMP": func(j *job) map[string]string {
			return map[string]string{"RUNNER_TEMP": absent(j), "HOME": absent(j)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, withDebt)
			w.Binary = enginetest.Binary(t)
			w.push("topic", files{"legacy/extra.tf": "\n"})
			j := w.pullRequest("topic")
			j.container = variables(j)
			j.run(nil).exits(0).sets("complete", "true").sets("roots", `["legacy"]`)
		})
	}
}

func TestACheckoutWithAPathIsFound(t *testing.T) {
	w := newWorld(t, withDebt)
	w.push(botBranch, files{"legacy/extra.tf": "\n"})
	j := w.bump(botBranch)
	j.workspace = gittest.At(t, t.TempDir())
	j.checkOutAt("src/infra", j.sha)
	j.run(nil).exits(1).flags(lockOf("prod")+":4").sets("errors", "1").sets("complete", "true")

	const cure = "set `working-directory` to"
	j.run(inputs{"globs": "src/infra/prod"}).exits(1).says(cure, "src/infra").sets("roots", `["src/infra/prod"]`)
	j.run(committing()).exits(0).sets("commit-sha", w.github.Head(botBranch))
	j.checkOutAt("tools", w.github.Head("main"))
	j.run(nil).exits(1).says(cure, "src/infra", "tools")
	j.checkOut(w.github.Head("main"))
	j.checkOutAt("infra", j.sha)
	j.run(nil).exits(1).says(cure)
}

func TestAFileThatCannotBeWrittenEndsTheRunWith3(t *testing.T) {
	w := newWorld(t, withDebt)
	j := w.onBranch("push", "main")
	j.run(inputs{"sarif-file": "README.md/a.sarif"}).exits(3).says("could not be written")

	// With no room for a file of any size, each write fails as on a full disk. The cache is warm, so that only the lock is written.
	w.Run("check")
	w.Binary = filepath.Join(t.TempDir(), "no-room")
	enginetest.WriteProgram(t, w.Binary, fmt.Appendf(nil, "#!/bin/sh\nulimit -f 0\nexec %q \"$@\"\n", enginetest.Binary(t)))
	result := w.Run("fix")
	contains(t, result.Output, "cannot write "+lockOf("legacy"), "missing-platform")
	wantEqual(t, "the exit code", result.Code, 3)
}

func TestThePatchAppliesToFilesThatMarkdownCannotShow(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		dir     string
		written func(string) string
	}{
		"CRLF":            {"win", strings.NewReplacer("\n", "\r\n").Replace},
		"BOM":             {"win", func(lock string) string { return "\ufeff" + lock }},
		"an unusual name": {"a\u200b\x1b\"é", func(lock string) string { return lock }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			root := w.root(test.dir)
			// With no header, the patch starts at the file's first byte.
			_, entry, _ := strings.Cut(w.lock("linux_amd64"), "\n\n")
			root[lockOf(test.dir)] = test.written(entry)
			w.push("topic", root)
			j := w.pullRequest("topic")
			_, fold, _ := strings.Cut(j.run(committing()).exits(1).summary, "<summary>The repairs as a patch")
			_, block, _ := strings.Cut(fold, "```")
			block, _, _ = strings.Cut(block, "```")
			language, text, _ := strings.Cut(block, "\n")
			apply := exec.Command("sh", "-c", map[string]string{"diff": "git apply", "sh": "sh"}[language])
			apply.Dir, apply.Env, apply.Stdin = j.workspace.Dir, j.workspace.Command().Env, strings.NewReader(text)
			if out, err := apply.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s\n%s", err, out, block)
			}
			wantEqual(t, "the patched lock", j.workspace.Read(lockOf(test.dir)), test.written(w.lock(four...)))
		})
	}
}
