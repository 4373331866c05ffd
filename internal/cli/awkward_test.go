package cli_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
)

// Each awkward folder stands beside a root that must still be repaired.
func TestAwkwardRootIsReportedAlone(t *testing.T) {
	asUTF16 := func(text string) string {
		saved := "\xff\xfe"
		for _, unit := range utf16.Encode([]rune(text)) {
			saved += string([]byte{byte(unit), byte(unit >> 8)})
		}
		return saved
	}
	for name, tc := range map[string]struct {
		files         files
		finding, says string
	}{
		"a cycle of modules": {
			files:   files{"odd/main.tf": root() + call("a", "./a"), "odd/a/main.tf": call("b", "../b"), "odd/b/main.tf": call("a", "../a")},
			finding: "error invalid-config odd/a/main.tf:2", says: "cycle",
		},
		"a cycle through a link": {
			files:   files{"odd/main.tf": root() + call("again", "./self"), "odd/self": "-> ."},
			finding: "error invalid-config odd/main.tf:8", says: "cycle",
		},
		"100,000 nested brackets": {
			files:   files{"odd/main.tf": root(), "odd/deep.tf": "locals {\n  a = " + strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000) + "\n}\n"},
			finding: "error invalid-config odd/deep.tf:2", says: "1000",
		},
		"configuration saved by PowerShell": {
			files:   files{"odd/main.tf": root(), "odd/more.tf": asUTF16("locals {}\r\n")},
			finding: "error invalid-config odd/more.tf:0", says: "UTF-16",
		},
		"a lock saved by PowerShell": {
			files:   files{"odd/main.tf": root(), "odd/" + lock: asUTF16(locked())},
			finding: "error invalid-lock odd/LOCK:0", says: "UTF-16",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget("darwin_arm64")
			w.Write(tc.files)
			w.JSON("fix").Is(1, tc.finding).Says(tc.says).Changed("prod/" + lock)
		})
	}
}

func TestLinksThatLoopAreNotFollowed(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Symlink("prod/up", "..")
	w.Symlink("a", "b")
	w.Symlink("b", "a")
	w.JSON("check").Is(0).Checked("prod")
	w.Remove(".git")
	w.JSON("check").Is(0).Checked("prod")
}

func TestDiamondOfFortyLevelsAndAVeryLongHeredoc(t *testing.T) {
	w := newWorld(t)
	release := w.Publish("acme/widget", "2.4.0")
	const levels = 40
	for i := range levels {
		next := fmt.Sprint("../", i+1)
		w.Write(files{fmt.Sprintf("modules/%d/main.tf", i): call("left", next) + call("right", next)})
	}
	w.Write(files{
		fmt.Sprintf("modules/%d/main.tf", levels): child("acme/widget", "~> 2.4"),
		"prod/main.tf": root() + call("top", "../modules/0") + "locals {\n  script = <<-EOT\n" + strings.Repeat("    echo ${path.module} $x\n", 40_000) + "  EOT\n}\n",
	})
	w.Fixes("prod/"+lock, widgetLock(release.Hashes(four...)...))
}
