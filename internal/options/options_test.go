package options

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/provider"
)

func flags(t *testing.T, pairs ...string) Options {
	t.Helper()
	given := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		given[pair[0]] = pair[1]
	}
	o, err := FromFlags(given)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestDefaults(t *testing.T) {
	o, err := FromInputs(func(string) string { return " \n" })
	got := fmt.Sprintln(o.Globs, o.Platforms, o.Engine == "", o.FailOn, o.Verify, o.Format, o.Timeout, o.Mode, o.CommitBranches, err)
	want := "[**] [darwin_amd64 darwin_arm64 linux_amd64 linux_arm64] true error reported text 15m0s check [dependabot/** renovate/** lock-guard/**] <nil>\n"
	if got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestPlatformsAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{
		"linux_amd64,darwin_arm64", "linux/amd64 darwin/arm64", " Linux_AMD64 ,\r\n DARWIN-ARM64, ", "[linux_amd64, darwin_arm64]",
		`["linux_amd64", 'darwin_arm64']`, "- linux_amd64 # CI\n# laptops\n- darwin_arm64\n", "linux_amd64\ndarwin_arm64\nlinux_amd64",
		"[\n  linux_amd64,\n  darwin_arm64,\n]", `"linux_amd64, darwin_arm64"`,
	} {
		if got := provider.JoinPlatforms(flags(t, "platforms", text).Platforms); got != "darwin_arm64, linux_amd64" {
			t.Errorf("%q: %s", text, got)
		}
	}
}

func TestGlobLists(t *testing.T) {
	for text, want := range map[string][]string{
		"envs/{a,b}/**, !envs/b/old": {"envs/{a,b}/**", "!envs/b/old"},
		"- 'infra/**'\n- \"!a, b\"":  {"infra/**", "!a, b"},
		"[a/**, b/**]":               {"a/**", "b/**"},
		"[ab]/env[1]":                {"[ab]/env[1]"},
		"bob's/**, my env/**":        {"bob's/**", "my env/**"},
	} {
		if got := flags(t, "globs", text).Globs; !slices.Equal(got, want) {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestWordsInAnyCase(t *testing.T) {
	inputs := map[string]string{"mode": " Pull_Request ", "engine": "Tofu", "fail-on": "NEVER", "pin": "True", "timeout": "1m 30s"}
	o, err := FromInputs(func(name string) string { return inputs[name] })
	if err != nil || o.Mode != ModePullRequest || o.Engine != provider.OpenTofu || o.FailOn != rules.Off || !o.Intent().Extras.Pin || o.Timeout != 90*time.Second {
		t.Errorf("%+v, %v", o, err)
	}
}

func TestBadValuesSayWhatWouldDo(t *testing.T) {
	for _, tc := range [][3]string{
		{"platforms", "linux_amd46", `--platforms: "linux_amd46" is not a platform; did you mean linux_amd64?`},
		{"platforms", "macos-aarch64", "did you mean darwin_arm64?"},
		{"platforms", "linux_x86_64", "did you mean linux_amd64?"},
		{"platforms", "darwin_aarch64", "did you mean darwin_arm64?"},
		{"platforms", "Darwin/x86-64", "did you mean darwin_amd64?"},
		{"platforms", "aarch64-apple-darwin", "did you mean darwin_arm64?"},
		{"platforms", "osx_m2", "did you mean darwin_arm64?"},
		{"platforms", "win-x64", "did you mean windows_amd64?"},
		{"platforms", "linux_armv7l", "did you mean linux_arm?"},
		{"platforms", "drawin_aarch64", "did you mean darwin_arm64?"},
		{"platforms", "macos", "write OS_ARCH, as in darwin_amd64 or darwin_arm64"},
		{"platforms", "all", "write OS_ARCH"},
		{"platforms", ",", "the list is empty"},
		{"fail-on", "warn", `"warn" is not one of error, warning, notice or never`},
		{"verify", "downlaod", "did you mean download?"},
		{"engine", "pulumi", "use auto, terraform or opentofu"},
		{"timeout", "15", "such as 90s or 15m"},
		{"offline", "maybe", "neither true nor false"},
		{"globs", "envs/{a", "envs/{a"},
	} {
		if _, err := FromFlags(map[string]string{tc[0]: tc[1]}); err == nil || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("%s %q: %v; want %s", tc[0], tc[1], err, tc[2])
		}
	}
}

const example = `platforms = ["linux_amd64", "darwin_arm64"]
globs     = ["infra/**", "!infra/{sandbox,old}/**"]
fail-on   = "warning"
prune     = true
rules     = { "version-drift" = "warning", writable-init = "off" }

path "infra/**" {
  engine = "terraform"
}

path "infra/windows/**" {
  platforms = ["linux_amd64", "windows_amd64"]
  engine    = "opentofu"
  root      = true
}

ignore {
  rule     = "unavailable-platform"
  paths    = ["infra/legacy"]
  provider = "hashicorp/template"
  reason   = "never built for Apple silicon"
}
`

func summary(t *testing.T, o Options, src string) string {
	t.Helper()
	o, err := o.WithFile(FileName, []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	windows := o.FolderPolicy("infra/windows/a")
	return fmt.Sprintln(o.Globs, o.FailOn, o.Intent().Extras.Prune, o.PlatformsFor("infra/a"), o.PlatformsFor("infra/windows/a"),
		o.FolderPolicy("infra/a").Engine, windows.Engine, *windows.Root, o.Policy.Severities, o.Policy.Ignores[0].Pos)
}

func TestFileInEveryWayOfSavingIt(t *testing.T) {
	want := "[infra/** !infra/{sandbox,old}/**] warning true [darwin_arm64 linux_amd64] [linux_amd64 windows_amd64] " +
		"terraform opentofu true map[version-drift:warning writable-init:off] .lock-guard.hcl:17\n"
	for _, src := range []string{example, "\ufeff" + strings.ReplaceAll(example, "\n", "\r\n"), strings.TrimSpace(example)} {
		if got := summary(t, flags(t), src); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

func TestFlagsBeatTheFile(t *testing.T) {
	got := summary(t, flags(t, "platforms", "linux_arm64", "engine", "terraform", "prune", "false", "globs", "a"), example)
	if want := "[a] warning false [linux_arm64] [linux_arm64] terraform terraform true"; !strings.HasPrefix(got, want) {
		t.Errorf("%s, want %s", got, want)
	}
}

func TestMistakesInTheFileNameTheirLine(t *testing.T) {
	for _, tc := range [][3]string{
		{"platforms =", "platform =", `:1: unknown key "platform"; did you mean platforms?`},
		{"fail-on", "fail_on", `:3: unknown key "fail_on"; did you mean fail-on?`},
		{`"darwin_arm64"`, `"darwin_arm"`, `:1: "darwin_arm" is not a platform`},
		{"prune     = true", `mirror = "https://example.test/"`, ":4: mirror cannot be set here"},
		{"prune     = true", `cache-dir = "cache"`, ":4: cache-dir cannot be set here"},
		{"version-drift", "version-drifts", `:5: unknown rule "version-drifts"; did you mean version-drift?`},
		{`"off"`, `"fatal"`, `:5: "fatal" is not one of error, warning, notice or off`},
		{`engine = "terraform"`, `engine = terraform`, ":8: this value must be plain text"},
		{`root      = true`, `verify = "all"`, `:14: unknown key "verify"`},
		{`path "infra/**"`, "path", ":7: a path block takes one pattern"},
		{"ignore {", "ignores {", `:17: unknown block "ignores"; did you mean ignore?`},
		{`rule     = "unavailable-platform"`, "", ":17: an ignore block takes no label, and needs a rule"},
		{`["infra/legacy"]`, "[]", ":19: the list is empty"},
		{"hashicorp/template", "a/b/c/d", `:20: "a/b/c/d" is not a provider source`},
		{example, "# policy\rprune = true\r", "CR alone"},
		{example, "\xff\xfep\x00l\x00", "UTF-16"},
	} {
		_, err := flags(t).WithFile(FileName, []byte(strings.Replace(example, tc[0], tc[1], 1)))
		if err == nil || !strings.HasPrefix(err.Error(), FileName) || !strings.Contains(err.Error(), tc[2]) {
			t.Errorf("%q: %v; want %s", tc[1], err, tc[2])
		}
	}
}

func TestFixFlagsRepeatWhatBearsOnTheVerdict(t *testing.T) {
	o := flags(t, "platforms", "- Linux/AMD64\n- darwin_arm64", "pin", "true", "prune", "false", "format", "json", "mirror", "https://user:secret@example.test/")
	if got, want := strings.Join(o.FixFlags(), " "), "--platforms darwin_arm64,linux_amd64 --prune=false --pin"; got != want {
		t.Errorf("%s, want %s", got, want)
	}
}

func FuzzFile(f *testing.F) {
	f.Add(example)
	f.Add("globs = [\"[\", \"'a\"]\nrules = { (1) = null }")
	f.Fuzz(func(t *testing.T, src string) {
		o, err := flags(t).WithFile(FileName, []byte(src))
		if err == nil && len(o.PlatformsFor("a")) == 0 || err != nil && !strings.HasPrefix(err.Error(), FileName) {
			t.Errorf("%+v, %v", o, err)
		}
	})
}

func FuzzList(f *testing.F) {
	for _, seed := range []string{"a, b", "[a, 'b,c']", "- a # b\n- {c,d}", "[", "\"", "[]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, item := range splitList(text) {
			if item == "" || item != strings.TrimSpace(item) || !strings.Contains(text, item) {
				t.Errorf("%q has the item %q", text, item)
			}
		}
	})
}
