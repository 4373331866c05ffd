//go:build unix

package cli_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

func TestAnInterruptEndsAGitCallThatHangs(t *testing.T) {
	program, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	for _, call := range []string{"--others", "--modified", "merge-base", "ls-tree", "check-ignore"} {
		for _, command := range []string{"check", "diff"} {
			t.Run(command+" in "+call, func(t *testing.T) {
				w := newWorld(t)
				w.Widget(four...)
				w.StartBranch("topic")
				w.Write(testkit.Files{"prod/extra.tf": "\n"})
				dir := t.TempDir()
				hanging := filepath.Join(dir, "hanging")
				script := fmt.Sprintf("#!/bin/sh\ncase \"$*\" in *%s*) : >%q; exec sleep 3600;; esac\nexec %q \"$@\"\n", call, hanging, program)
				enginetest.WriteProgram(t, filepath.Join(dir, "git"), []byte(script))
				if err := syscall.Mkfifo(hanging, 0o600); err != nil {
					t.Fatal(err)
				}
				w.Env["PATH"] = dir + ":" + w.Env["PATH"]
				ctx, interrupt := context.WithCancel(t.Context())
				go func() {
					_, _ = os.ReadFile(hanging)
					interrupt()
				}()
				if got := w.RunContext(ctx, command, "--since", "main"); got.Code != 3 || ctx.Err() == nil {
					t.Errorf("%+v", got)
				}
			})
		}
	}
}

func TestAnInterruptEndsTheFetchOfAStack(t *testing.T) {
	w := newWorld(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	url, certFile := gittest.Serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		interrupt()
		<-r.Context().Done()
	}))
	w.Env["GIT_SSL_CAINFO"] = certFile
	w.Write(testkit.Files{liveStack: stackBlock("stack", "s", "git::"+url+"/acme/stacks//s?ref=v1")})
	got := w.RunContext(ctx, "check", "--format", "json")
	contains(t, got.Stdout, "what was finished", `"complete": false`)
	if got.Code != 3 {
		t.Errorf("%+v", got)
	}
}

func TestAFixThatIsInterruptedBeforeItHasReadChangesNothing(t *testing.T) {
	w := newWorld(t)
	release := w.Widget(four...)
	w.StartBranch("topic")
	w.WidgetRoot("prod", release.Hashes("darwin_arm64")...)
	before := w.Read("prod/" + lock)
	// Each line of the log is a place to interrupt, up to the one that says that the head has been read.
	for lines, read := 1, false; !read; lines++ {
		ctx, interrupt := context.WithCancel(t.Context())
		seen := 0
		w.OnStderr = func(string) {
			if seen++; seen == lines {
				interrupt()
			}
		}
		got := w.RunContext(ctx, "fix", "--since", "main", "--verbose")
		interrupt()
		if got.Code != 3 {
			t.Fatalf("after %d lines: %+v", lines, got)
		}
		w.Holds("prod/"+lock, before)
		read = strings.Contains(strings.SplitN(got.Stderr, "\n", lines+1)[lines-1], "read locks and modules")
	}
}
