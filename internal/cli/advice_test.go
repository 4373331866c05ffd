package cli_test

import (
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

var advised = regexp.MustCompile("`(lock-guard (?:fix|set)[^`]*)`")

// runAdvice runs the first command that a report advises, with the arguments that a shell makes of it.
func runAdvice(w *world, report string) testkit.Result {
	w.T.Helper()
	bash, err := exec.LookPath("bash")
	if err != nil {
		w.T.Skip(err)
	}
	match := advised.FindStringSubmatch(report)
	if match == nil {
		w.T.Fatalf("no command is advised in:\n%s", report)
	}
	shell := exec.Command(bash, "-c", `lock-guard() { printf '%s\0' "$@"; }; `+match[1])
	shell.Dir = w.T.TempDir()
	args, err := shell.CombinedOutput()
	if err != nil {
		w.T.Fatalf("%s: %v: %s", match[1], err, args)
	}
	return w.Run(strings.Split(strings.TrimSuffix(string(args), "\x00"), "\x00")...)
}

func TestTheCommandThatAcceptsAModuleRunsAsPrinted(t *testing.T) {
	for _, tag := range []string{"v1.0.0(old)", "v1$(x)", "v1`x`", "it's;a&b", "v1,2", "{a,b}!#", "v1\u202e"} {
		t.Run(tag, func(t *testing.T) {
			w := newModuleWorld(t)
			w.leaf.Git("tag", tag, "v1.0.0")
			w.Write(files{"a/main.tf": root() + call("leaf", w.leafURL+"?ref="+url.QueryEscape(tag))})
			w.JSON("fix", "--lock-modules").Is(0)
			for i, format := range []string{"text", "markdown"} {
				w.leaf.Git("tag", "--force", tag, []string{"v1.1.0", "v1.0.0"}[i])
				result := runAdvice(w.world, w.Run("check", "--format", format).Stdout)
				if result.Code != 0 {
					t.Errorf("%s: exit %d\n%s", format, result.Code, result.Output)
				}
				w.JSON("check").Is(0)
			}
		})
	}
}

func TestTheCommandThatRepairsRunsAsPrinted(t *testing.T) {
	for dir, args := range map[string][]string{
		"-prod":    {"--", "-prod"},
		"a `b` $c": {"a `b` $c"},
		"a,b":      {"--globs", `"a,b"`},
		"##[x":     {"--globs", `"##*"`},
	} {
		t.Run(dir, func(t *testing.T) {
			w := newWorld(t)
			w.WidgetRoot(dir, w.Publish("acme/widget", "2.4.0").Hashes("linux_amd64")...)
			if result := runAdvice(w, w.Run(append([]string{"check"}, args...)...).Stdout); result.Code != 0 {
				t.Errorf("exit %d\n%s", result.Code, result.Output)
			}
			w.JSON("check").Is(0)
		})
	}
}

func TestTheCommandThatRepairsShowsNoTokenOfAMirror(t *testing.T) {
	w := newWorld(t)
	w.Widget("linux_amd64")
	contains(t, w.Run("check", "--mirror", w.Registry.MirrorURL()).Stdout, "--mirror "+w.Registry.MirrorURL())
	// The server takes this path for the mirror's.
	got := w.Run("check", "--verbose", "--mirror", w.Registry.MirrorURL()+"../mirror/Zq7Kd2Xw9Lp4Vb6T/../")
	if !strings.Contains(got.Stdout, "`lock-guard fix") || strings.Contains(got.Output, "Zq7Kd2Xw9Lp4Vb6T") {
		t.Errorf("got:\n%s", got.Output)
	}
}

func TestTheCommandThatTakesAFollowerBackRunsAsPrinted(t *testing.T) {
	w := newWorld(t)
	for dir, version := range map[string]string{"-staging": "2.4.0", "the prod": "2.5.0"} {
		w.Write(files{dir + "/main.tf": root("acme/widget", "~> 2.4"), testkit.LockOf(dir): locked(full(w.Publish("acme/widget", version), "~> 2.4"))})
	}
	w.Write(files{".lock-guard.hcl": "path \"the prod\" {\n  follows = \"-staging\"\n}\n"})
	runAdvice(w, w.Run("check").Stdout)
	w.JSON("check").Is(0)
}
