package cli_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/analysis/rules"
)

func TestTextReport(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64")
	w.widgetRoot("test", release.Hashes(four...)...)
	want := result{1, `prod/.terraform.lock.hcl:4: error: acme/widget 2.4.0 is locked for darwin_arm64 only [missing-platform]
  4 | provider "registry.terraform.io/acme/widget" {
    missing darwin_amd64, linux_amd64, linux_arm64: there, a read-only init passes and the next command fails

1 error in 1 of 2 roots. ` + "`lock-guard fix`" + ` repairs 1.
`, "downloading acme/widget 2.4.0\n"}
	if got := w.run("check"); got != want {
		t.Errorf("%+v\nwant\n%+v", got, want)
	}
	contains(t, w.run("check", "prod", "--platforms", "Linux/amd64", "--globs", "**").stdout, "`lock-guard fix --globs '**' --platforms linux_amd64 prod` repairs 1.")
}

func TestJSONHasEveryFieldAndNoNull(t *testing.T) {
	w := newWorld(t)
	w.widget("darwin_arm64")
	var compact strings.Builder
	for line := range strings.Lines(w.run("check", "--format=json").stdout) {
		compact.WriteString(strings.TrimSpace(line))
	}
	want := `{"schema": 1,"roots": [{"path": "prod","engine": "terraform","kind": "plain","probable": false,` +
		`"lock": "prod/.terraform.lock.hcl","reason": "has a backend block"}],"findings": [{"rule": "missing-platform","severity": "error",` +
		`"message": "acme/widget 2.4.0 is locked for darwin_arm64 only",` +
		`"details": ["missing darwin_amd64, linux_amd64, linux_arm64: there, a read-only init passes and the next command fails"],` +
		`"roots": ["prod"],"file": "prod/.terraform.lock.hcl","line": 4,"related": [],"provider": "registry.terraform.io/acme/widget",` +
		`"version": "2.4.0","platforms": ["darwin_amd64","linux_amd64","linux_arm64"],"fixable": true,"existing": false}],"changed": [],"notes": []}`
	if compact.String() != want {
		t.Errorf("%s\nwant\n%s", &compact, want)
	}
}

func TestEveryFormatHasTheSameExitCode(t *testing.T) {
	w := newWorld(t)
	w.widget("darwin_arm64")
	for format, mark := range map[string]string{
		"text": "[missing-platform]", "json": `"rule"`, "sarif": `"ruleId"`, "github": "::error file=prod/", "markdown": "missing-platform",
	} {
		if got := w.run("check", "--format", format); got.code != 1 || !strings.Contains(got.stdout, mark) {
			t.Errorf("%s: %+v", format, got)
		}
	}
}

func TestDryRunPrintsAPatchThatGitApplies(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64")
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	w.Write(files{
		"new [é] env/main.tf": root("acme/widget", "~> 2.4"),
		"win/main.tf":         root("acme/widget", "~> 2.4"),
		"win/" + lock:         windows(strings.TrimSuffix(widgetLock(), "\n")),
	})
	w.Commit("start", nil)
	got := w.run("fix", "--dry-run")
	contains(t, got.stdout, "Without --dry-run, 3 files would change.")
	if status := w.Git("status", "--porcelain"); got.code != 0 || status != "" {
		t.Errorf("exit %d, and git sees %q", got.code, status)
	}
	w.Write(files{"../fix.patch": got.stdout})
	w.Git("apply", "../fix.patch")
	mended := widgetLock(release.Hashes(four...)...)
	w.holds("prod/"+lock, mended)
	w.holds("new [é] env/"+lock, mended)
	w.holds("win/"+lock, windows(mended))
}

// estateOfThree writes the roots envs/prod and envs/test, of which only the first calls modules/net, and other.
func estateOfThree(w *world) {
	release := w.publish("acme/widget", "2.4.0")
	for _, dir := range []string{"envs/prod", "envs/test", "other"} {
		w.widgetRoot(dir, release.Hashes(four...)...)
	}
	w.Write(files{"envs/prod/net.tf": call("net", "../../modules/net"), "modules/net/main.tf": "output \"a\" { value = 1 }\n", "README.md": "hello\n"})
}

func TestPathsAndGlobsSelectRoots(t *testing.T) {
	w := newWorld(t)
	estateOfThree(w)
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
		w.json(append([]string{"check"}, strings.Fields(tc.args)...)...).is(0).checked(strings.Fields(tc.roots)...)
	}
	w.cwd = w.Path("envs")
	w.json("check").checked("envs/prod", "envs/test")
	w.json("check", "--globs", "t*").checked("envs/test")
	w.cwd = t.TempDir()
	w.json("check", w.Path("envs/prod")).is(0).checked("envs/prod")
}

func TestOutsideGit(t *testing.T) {
	w := newWorld(t)
	release := w.widget("darwin_arm64")
	w.Write(files{"prod/net.tf": call("net", "../net"), "net/main.tf": "\n"})
	w.Remove(".git")
	if o := w.mends("prod/"+lock, widgetLock(release.Hashes(four...)...), "prod"); len(o.Notes) != 1 || !strings.Contains(o.Notes[0], "not a git repository") {
		t.Errorf("notes: %q", o.Notes)
	}
}

func TestWrongUsageIsExit2WithTheNextStep(t *testing.T) {
	w := newWorld(t)
	w.widget(four...)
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
		if got := w.run(strings.Fields(args)...); got.code != 2 || got.stdout != "" || !strings.Contains(got.stderr, says) {
			t.Errorf("%s: %+v; want %q", args, got, says)
		}
	}
}

func TestRootsAsksNoHost(t *testing.T) {
	w := newWorld(t)
	estateOfThree(w)
	w.Write(files{"other/far.tf": call("far", "acme/far/aws")})
	contains(t, w.run("roots").stdout, "envs/prod  terraform  plain  yes   has a backend block\n", "3 roots. --all also lists 1 other folder.")
	contains(t, w.run("roots", "--all").stdout, "modules/net  called by envs/prod")
	w.json("roots").checked("envs/prod", "envs/test", "other")
	w.requested(0)
}

func TestStatus(t *testing.T) {
	w := newWorld(t)
	w.widget("darwin_arm64")
	w.publish("acme/gadget", "1.0.0")
	w.Write(files{"new/main.tf": root("acme/gadget", "1.0.0")})
	got := w.run("status", "--platforms", "darwin_arm64,linux_amd64,solaris_amd64")
	contains(t, got.stdout, `ROOT  PROVIDER     VERSION     darwin_arm64  linux_amd64  solaris_amd64
new   acme/gadget  not locked  ✗             ✗            ✗
prod  acme/widget  2.4.0       ✓             ✗            -
`)
	if got.code != 0 {
		t.Errorf("%+v", got)
	}
	contains(t, w.run("status", "--format", "json").stdout, `"darwin_arm64": "covered"`, `"linux_amd64": "missing"`)
}

func TestRulesVersionAndCompletion(t *testing.T) {
	w := newWorld(t)
	var listed struct{ Rules []struct{ ID string } }
	if err := json.Unmarshal([]byte(w.run("rules", "--format", "json").stdout), &listed); err != nil || len(listed.Rules) != len(rules.All()) {
		t.Errorf("%v, %v", listed, err)
	}
	contains(t, w.run("rules").stdout, "missing-platform          error    yes")
	contains(t, w.run("version").stdout, "lock-guard ")
	contains(t, w.run().stdout, "Available Commands:")
	contains(t, w.run("completion", "bash").stdout, "__start_lock-guard")
	contains(t, w.run("__complete", "check", "--verify", "").stdout, "reported\ndownload\nall\n")
}

func TestTextFromTheRepositoryStaysText(t *testing.T) {
	w := newWorld(t)
	w.publish("acme/widget", "2.4.0")
	w.Write(files{
		"::error::a\x1b[31m/main.tf": "terraform { # ##[error]b \x1b]0;title\a\r::stop-commands::c\n  backend \"local\" {}\n" + requiring("acme/widget", "2.4.0") + "}\n",
		"leak/main.tf":               root() + call("m", "s3::https://user:hunter2@s3.example.test/m.zip?token=hunter3") + call("n", "s3::https://user:a/hunter4@s3.example.test/n.zip"),
	})
	for _, command := range []string{"check", "roots", "status", "fix --dry-run", "check --format json", "check --format markdown", "fix"} {
		got := w.run(strings.Fields(command)...)
		output := got.stdout + got.stderr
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
	release := w.widget("darwin_arm64")
	w.widgetRoot("test", release.Hashes("darwin_arm64")...)
	// The line on the download comes between the reading and the writing.
	w.onStderr = func() {
		if err := os.WriteFile(filepath.Join(w.Dir, "prod", lock), []byte("# mine\n"), 0o644); err != nil {
			t.Error(err)
		}
	}
	o := w.json("fix").is(1, macOnly).changed("test/" + lock)
	contains(t, o.stderr, "prod/"+lock, "changed since it was read")
	w.holds("prod/"+lock, "# mine\n")
}
