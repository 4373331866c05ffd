package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/rules"
)

func TestTextReport(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.WidgetRoot("test", release.Hashes(four...)...)
	want := `prod/.terraform.lock.hcl:4: error: acme/widget 2.4.0 is locked for darwin_arm64 only [missing-platform]
  4 | provider "registry.terraform.io/acme/widget" {
    missing darwin_amd64, linux_amd64, linux_arm64: ` + failsOnPlatform + `

1 error in 1 of 2 roots. ` + "`lock-guard fix`" + ` repairs 1.
`
	if got := w.Run("check"); got.Code != 1 || got.Stdout != want || got.Stderr != "downloading acme/widget 2.4.0\n" {
		t.Errorf("exit %d:\n%s\nwant\n%s", got.Code, got.Output, want)
	}
	contains(t, w.Run("check", "prod", "--platforms", "Linux/amd64", "--globs", "**").Stdout, "`lock-guard fix --globs '**' --platforms linux_amd64 prod` repairs 1.")
}

func TestJSONHasEveryFieldAndNoNull(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	var compact strings.Builder
	for line := range strings.Lines(w.Run("check", "--format=json").Stdout) {
		compact.WriteString(strings.TrimSpace(line))
	}
	want := `{"schema": 1,"roots": [{"path": "prod","engine": "terraform","kind": "plain","probable": false,` +
		`"lock": "prod/.terraform.lock.hcl","reason": "has a backend block"}],"findings": [{"rule": "missing-platform","severity": "error",` +
		`"message": "acme/widget 2.4.0 is locked for darwin_arm64 only",` +
		`"details": ["missing darwin_amd64, linux_amd64, linux_arm64: ` + failsOnPlatform + `"],` +
		`"roots": ["prod"],"file": "prod/.terraform.lock.hcl","line": 4,"related": [],"provider": "registry.terraform.io/acme/widget",` +
		`"version": "2.4.0","platforms": ["darwin_amd64","linux_amd64","linux_arm64"],"fixable": true,"existing": false}],"changed": [],"notes": [],"held": [],` +
		`"dependencies": [],"max_bump": "none","complete": true,"incomplete": [],` +
		`"safe_to_merge": false,"review": ["the run has no base to compare with"]}`
	if compact.String() != want {
		t.Errorf("%s\nwant\n%s", &compact, want)
	}
}

func TestEveryFormatHasTheSameExitCode(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	for format, mark := range map[string]string{
		"text": "[missing-platform]", "json": `"rule"`, "sarif": `"ruleId"`, "github": "::error file=prod/", "markdown": "missing-platform",
	} {
		if got := w.Run("check", "--format", format); got.Code != 1 || !strings.Contains(got.Stdout, mark) {
			t.Errorf("%s: %+v", format, got)
		}
	}
}

func TestDryRunPrintsAPatchThatGitApplies(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	w.Write(files{
		"new [é] env/main.tf": root("acme/widget", "~> 2.4"),
		"win/main.tf":         root("acme/widget", "~> 2.4"),
		"win/" + lock:         windows(strings.TrimSuffix(widgetLock(), "\n")),
	})
	w.Commit("start", nil)
	got := w.Run("fix", "--dry-run")
	contains(t, got.Stdout, "Without --dry-run, 3 files would change.")
	if status := w.Git("status", "--porcelain"); got.Code != 0 || status != "" {
		t.Errorf("exit %d, and git sees %q", got.Code, status)
	}
	w.Write(files{"../fix.patch": got.Stdout})
	w.Git("apply", "../fix.patch")
	repaired := widgetLock(release.Hashes(four...)...)
	w.Holds("prod/"+lock, repaired)
	w.Holds("new [é] env/"+lock, repaired)
	w.Holds("win/"+lock, windows(repaired))
}

// threeRoots writes the roots envs/prod and envs/test, of which only the first calls modules/net, and other.
func threeRoots(w *world) {
	release := w.Publish("acme/widget", "2.4.0")
	for _, dir := range []string{"envs/prod", "envs/test", "other"} {
		w.WidgetRoot(dir, release.Hashes(four...)...)
	}
	w.Write(files{"envs/prod/net.tf": call("net", "../../modules/net"), "modules/net/main.tf": "output \"a\" { value = 1 }\n", "README.md": "hello\n"})
}

func TestPathsAndGlobsSelectRoots(t *testing.T) {
	w := newWorld(t)
	threeRoots(w)
	for _, tc := range []struct{ args, roots string }{
		{"", "envs/prod envs/test other"},
		{"envs", "envs/prod envs/test"},
		{"./envs/prod/ other", "envs/prod other"},
		{"envs/t*", "envs/test"},
		{`envs\prod`, "envs/prod"},
		{"--globs **,!envs/test", "envs/prod other"},
		{"--globs other --globs envs/test", "envs/test other"},
		{"modules/net/main.tf", "envs/prod"},
		{"other/" + lock + " envs/test", "envs/test other"},
		{"README.md", ""},
	} {
		w.JSON(append([]string{"check"}, strings.Fields(tc.args)...)...).Is(0).Checked(strings.Fields(tc.roots)...)
	}
	w.Cwd = w.Path("envs")
	w.JSON("check").Checked("envs/prod", "envs/test")
	w.JSON("check", "--globs", "t*").Checked("envs/test")
	w.Cwd = t.TempDir()
	w.JSON("check", w.Path("envs/prod")).Is(0).Checked("envs/prod")
}

func TestOutsideGit(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.Write(files{"prod/net.tf": call("net", "../net"), "net/main.tf": "\n"})
	w.Remove(".git")
	if o := w.Fixes("prod/"+lock, widgetLock(release.Hashes(four...)...), "prod"); len(o.Notes) != 1 || !strings.Contains(o.Notes[0], "not a git repository") {
		t.Errorf("notes: %q", o.Notes)
	}
}

func TestWrongUsageIsExit2WithTheNextStep(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Commit("start", files{"cache/planted": "x", "bad.hcl": "\nplatform = []\n", "docs/a.md": "a"})
	for args, says := range map[string]string{
		"chekc":                          "check",
		"check --platform linux_amd64":   "unknown flag: --platform; see `lock-guard check --help`",
		"check --platforms linux_amd46":  "did you mean linux_amd64?",
		"check envs":                     "envs: there is no such folder or file",
		"check docs":                     "such as prod",
		"check --globs envs/**":          "such as prod",
		"check --cache-dir cache":        "git tracks files in",
		"check --config bad.hcl":         `bad.hcl:2: unknown key "platform"`,
		"check --config absent.hcl":      "absent.hcl: the configuration file cannot be read",
		"check --mirror http://a.test/":  "https",
		"roots --format sarif":           "text or json",
		"check prod " + t.TempDir():      "different repositories",
		"check " + t.TempDir():           "checkout step",
		"version now":                    "unknown command",
		"fix --timeout soon --dry-run":   "such as 90s",
		"check --dry-run":                "unknown flag",
		"rules --platforms darwin_arm64": "unknown flag",
	} {
		if got := w.Run(strings.Fields(args)...); got.Code != 2 || got.Stdout != "" || !strings.Contains(got.Stderr, says) {
			t.Errorf("%s: %+v; want %q", args, got, says)
		}
	}
}

func TestRootsAsksNoHost(t *testing.T) {
	w := newWorld(t)
	threeRoots(w)
	w.Write(files{"other/far.tf": call("far", "acme/far/aws")})
	contains(t, w.Run("roots").Stdout, "envs/prod  terraform  plain  yes   has a backend block\n", "3 roots. --all also lists 1 other folder.")
	contains(t, w.Run("roots", "--all").Stdout, "modules/net  called by envs/prod")
	w.JSON("roots").Checked("envs/prod", "envs/test", "other")
	w.Requested(0)
}

func TestStatus(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	w.Publish("acme/gadget", "1.0.0")
	w.Write(files{"new/main.tf": root("acme/gadget", "1.0.0")})
	got := w.Run("status", "--platforms", "darwin_arm64,linux_amd64,solaris_amd64")
	contains(t, got.Stdout, `ROOT  PROVIDER     VERSION     darwin_arm64  linux_amd64  solaris_amd64
new   acme/gadget  not locked  ✗             ✗            ✗
prod  acme/widget  2.4.0       ✓             ✗            -
`)
	if got.Code != 0 {
		t.Errorf("%+v", got)
	}
	contains(t, w.Run("status", "--format", "json").Stdout, `"darwin_arm64": "covered"`, `"linux_amd64": "missing"`)
}

func TestRulesVersionAndCompletion(t *testing.T) {
	w := newWorld(t)
	var listed struct{ Rules []struct{ ID string } }
	if err := json.Unmarshal([]byte(w.Run("rules", "--format", "json").Stdout), &listed); err != nil || len(listed.Rules) != len(rules.All()) {
		t.Errorf("%v, %v", listed, err)
	}
	contains(t, w.Run("rules").Stdout, "missing-platform          error    yes")
	contains(t, w.Run("version").Stdout, "lock-guard ")
	contains(t, w.Run().Stdout, "Check and repair:")
	contains(t, w.Run("completion", "bash").Stdout, "__start_lock-guard")
	contains(t, w.Run("__complete", "check", "--verify", "").Stdout, "reported\ndownload\nall\n")
}

func TestTextFromTheRepositoryStaysText(t *testing.T) {
	w := newWorld(t)
	w.Publish("acme/widget", "2.4.0")
	w.Write(files{
		"::error::a\x1b[31m/main.tf": "terraform { # ##[error]b \x1b]0;title\a\r::stop-commands::c\n  backend \"local\" {}\n" + requiring("acme/widget", "2.4.0") + "}\n",
		"leak/main.tf":               root() + call("m", "s3::https://user:hunter2@s3.example.test/m.zip?token=hunter3") + call("n", "s3::https://user:a/hunter4@s3.example.test/n.zip"),
	})
	for _, command := range []string{"check", "roots", "status", "fix --dry-run", "check --format json", "check --format markdown", "fix"} {
		got := w.Run(strings.Fields(command)...)
		output := got.Output
		for line := range strings.Lines(output) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") || strings.ContainsAny(line, "\x1b\r\a") || strings.Contains(line, "hunter") {
				t.Errorf("%s prints %q", command, line)
			}
		}
		contains(t, output, "error")
	}
}

func TestFileThatChangedMeanwhileIsNotOverwrittenAndStopsNoOther(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	w.WidgetRoot("test", release.Hashes("darwin_arm64")...)
	// The line on the download comes between the reading and the writing.
	w.OnStderr = func(string) {
		if err := os.WriteFile(filepath.Join(w.Dir, "prod", lock), []byte("# mine\n"), 0o644); err != nil {
			t.Error(err)
		}
	}
	o := w.JSON("fix").Is(3, macOnly).Changed("test/" + lock)
	contains(t, o.Stderr, "prod/"+lock, "changed since it was read")
	w.Holds("prod/"+lock, "# mine\n")
}

func TestEachRefusedWriteAmongManyIsToldOfItsOwnLock(t *testing.T) {
	w := newWorld(t)
	release := w.Widget("darwin_arm64")
	refused, written := []string{"prod/" + lock}, []string{}
	for i := range 30 {
		dir := fmt.Sprintf("root%02d", i)
		w.WidgetRoot(dir, release.Hashes("darwin_arm64")...)
		if i%3 == 0 {
			refused = append(refused, dir+"/"+lock)
		} else {
			written = append(written, dir+"/"+lock)
		}
	}
	w.OnStderr = func(string) {
		for _, name := range refused {
			if err := os.WriteFile(filepath.Join(w.Dir, name), []byte("# mine\n"), 0o644); err != nil {
				t.Error(err)
			}
		}
	}
	o := w.JSON("fix").Changed(written...)
	var told []string
	for _, match := range regexp.MustCompile(`cannot write (\S+):`).FindAllStringSubmatch(o.Stderr, -1) {
		told = append(told, match[1])
	}
	if o.Code != 3 || !slices.Equal(told, refused) {
		t.Errorf("exit %d, told of %q, want 3 and %q", o.Code, told, refused)
	}
	for _, name := range refused {
		w.Holds(name, "# mine\n")
	}
}

const failsOnPlatform = "on those platforms, `init -lockfile=readonly` succeeds but `validate` and `plan` fail the checksum"
