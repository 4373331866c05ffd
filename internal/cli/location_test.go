package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTextPathsOpenFromTheCurrentFolder(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.4.0")
	w.Publish("acme/widget", "2.5.0")
	w.Publish("acme/widget", "3.0.0")
	w.WidgetRoot("envs/prod", release.Hashes("darwin_arm64")...)
	w.Write(files{"envs/prod/net.tf": call("net", "../../modules/net"), "modules/net/main.tf": child("acme/widget", "< 3")})
	w.StartBranch("topic")

	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(w.Path("modules/net"), link); err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct{ dir, root string }{
		{w.Dir, "envs/prod/"},
		{w.Path("envs/prod"), ""},
		{w.Path("modules/net"), "../../envs/prod/"},
		{link, "../../envs/prod/"},
		{filepath.Dir(w.Dir), filepath.Base(w.Dir) + "/envs/prod/"},
		{t.TempDir(), filepath.ToSlash(w.Path("envs/prod")) + "/"},
	} {
		w.Cwd = tc.dir
		if got := w.Run("check", w.Dir).Stdout; !strings.HasPrefix(got, tc.root+lock+":4: error:") {
			t.Errorf("from %s:\n%s", tc.dir, got)
		}
	}

	w.Cwd = w.Path("envs")
	for _, tc := range []struct{ args, want string }{
		{"roots", "\nprod "},
		{"status", "\nprod "},
		{"why acme/widget", "    ../modules/net/main.tf:"},
		{"check --format json", `"file": "envs/prod/` + lock},
		{"check --format sarif", `"uri": "envs/prod/` + lock},
		{"check --format github", "file=envs/prod/" + lock},
		{"fix --dry-run", "+++ b/envs/prod/" + lock},
		{"fix --dry-run --upgrade-provider acme/widget", "(minor) in prod\n"},
		{"fix --dry-run --upgrade-provider acme/widget@3.0.0", "\n    in prod\n"},
		{"fix --upgrade", "updated prod/" + lock},
		{"diff", "1 root (prod)"},
	} {
		contains(t, w.Run(strings.Fields(tc.args)...).Stdout, tc.want)
	}

	w.Write(files{"modules/net/main.tf": child("acme/widget", "< 2")})
	contains(t, w.Run("check").Stdout, "    ../modules/net/main.tf:3: asks for")
	for _, config := range []string{"\nplatform = []\n", "path \"envs/prod\" {\n  follows = \"gone\"\n}\n"} {
		w.Write(files{".lock-guard.hcl": config})
		contains(t, w.Run("check").Stderr, "lock-guard: ../.lock-guard.hcl:2: ")
	}
}
