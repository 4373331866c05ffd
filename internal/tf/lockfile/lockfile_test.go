package lockfile

import (
	"bytes"
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/org/lock-guard/internal/tf/provider"
)

const header = `# This file is maintained automatically by "terraform init".
# Manual edits may be lost in future updates.
`

const canonical = header + `
provider "registry.terraform.io/acme/widget" {
  version     = "2.4.0"
  constraints = ">= 2.4.0, ~> 2.4"
  hashes = [
    "h1:AAAA",
    "zh:0000",
  ]
}

provider "registry.terraform.io/acme-x/bare" {
  version = "1.0.0"
}
`

func rewritten(src string) string {
	file := Parse([]byte(src))
	return string(Format(provider.Terraform, file.Entries, file.Style))
}

func TestSpellingsThatTheEnginesAcceptHaveNoFlaw(t *testing.T) {
	for name, src := range map[string]string{
		"canonical":        canonical,
		"no header":        strings.TrimPrefix(canonical, header),
		"no final newline": strings.TrimSuffix(canonical, "\n"),
		"comments":         strings.ReplaceAll(canonical, `",`, `", // checked`),
		"odd spacing":      strings.ReplaceAll(canonical, "  ", "\t"),
		"repeated hashes":  strings.Replace(canonical, `"h1:AAAA",`, `"zh:0000", "h1:AAAA", "h1:AAAA",`, 1),
		"a module block":   canonical + "module \"x\" {}\n",
	} {
		if problems := Parse([]byte(src)).Problems; len(problems) > 0 {
			t.Errorf("%s: %v", name, problems)
		}
		if diff := cmp.Diff(canonical, rewritten(src)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestRewriteKeepsLineEndingsAndByteOrderMark(t *testing.T) {
	saved := "\ufeff" + strings.ReplaceAll(canonical, "\n", "\r\n")
	if diff := cmp.Diff(saved, rewritten(saved)); diff != "" {
		t.Error(diff)
	}
}

func TestAnEmptyLockIsTheHeader(t *testing.T) {
	if got := rewritten(""); got != header {
		t.Errorf("%q", got)
	}
	if got := Format(provider.OpenTofu, nil, Style{}); len(got) != 102 || !bytes.Contains(got, []byte(`"tofu init"`)) {
		t.Errorf("%q", got)
	}
}

func TestFlaws(t *testing.T) {
	second := canonical[strings.LastIndex(canonical, "\nprovider"):]
	for _, tc := range []struct {
		old, new   string
		line       int
		says       string
		repairable bool
	}{
		{">= 2.4.0, ~> 2.4", "~> 2.4, >= 2.4", 6, `must be spelt ">= 2.4.0, ~> 2.4"`, true},
		{"acme/widget", "Acme/Widget", 4, `must be spelt "registry.terraform.io/acme/widget"`, true},
		{`"2.4.0"`, `"2.4"`, 5, `must be spelt "2.4.0"`, true},
		{`"1.0.0"`, "\"1.0.0\"\n  hashes = []", 15, "list of hashes is empty", true},
		{`"1.0.0"`, "\"1.0.0\"\n  constraints = \"latest\"", 15, "not a version constraint", true},
		{second, second + second, 17, "locked twice", true},
		{`"2.4.0"`, `"v2.4.0"`, 5, "not a version", false},
		{`  version = "1.0.0"`, "", 13, "has no version", false},
		{"registry.terraform.io/acme/widget", "acme/widget", 4, "lacks its registry's host", false},
		{"registry.terraform.io/acme/widget", "terraform.io/builtin/terraform", 4, "built into the engine", false},
		{"h1:AAAA", "AAAA", 8, "not a hash", false},
		{`"h1:AAAA"`, "[]", 8, "must be a string", false},
		{second, strings.Repeat(second, MaxEntries), 4009, "over 1000 entries", false},
		{`"h1:AAAA",`, strings.Repeat(`"h1:AAAA",`, MaxHashes), 7, "over 1000 hashes", false},
		{"constraints", "platforms", 6, "platforms", false},
		{"  ]\n}", "  ]", 4, "", false},
		{canonical, strings.ReplaceAll(canonical, "\n", "\r"), 0, "CR alone", false},
		{canonical, "\xff\xfe#\x00 \x00", 0, "UTF-16", false},
	} {
		src := strings.Replace(canonical, tc.old, tc.new, 1)
		file := Parse([]byte(src))
		if len(file.Problems) != 1 {
			t.Errorf("%q: %v", tc.new, file.Problems)
			continue
		}
		problem := file.Problems[0]
		if tc.line != 0 && problem.Line != tc.line || problem.Repairable != tc.repairable || !strings.Contains(problem.Message, tc.says) {
			t.Errorf("%q: %+v; want line %d, %q, repairable %v", tc.new, problem, tc.line, tc.says, tc.repairable)
		}
		if tc.repairable && rewritten(src) != canonical || !tc.repairable && file.Entries != nil {
			t.Errorf("%q was read as %s", tc.new, rewritten(src))
		}
	}
}

const conflicted = header + `
provider "registry.terraform.io/acme/calm" {
  version = "1.0.0"
}

provider "registry.terraform.io/acme/widget" {
<<<<<<< HEAD
  version = "2.5.0"
  hashes = [
    "h1:ours",
||||||| ancestor
  version = "2.4.0"
  hashes = [
    "h1:old",
=======
  version = "2.10.0"
  hashes = [
    "h1:theirs",
>>>>>>> topic
  ]
}
`

func TestMergeConflictGivesBothSides(t *testing.T) {
	for _, src := range []string{conflicted, strings.ReplaceAll(conflicted, "\n", "\r\n")} {
		file := Parse([]byte(src))
		var got []string
		for _, e := range file.Entries {
			got = append(got, fmt.Sprintln(e.Release(), e.Hashes, e.Line, e.Conflicted))
		}
		want := []string{"acme/calm 1.0.0 [] 4 false\n", "acme/widget 2.5.0 [h1:ours] 8 true\n", "acme/widget 2.10.0 [h1:theirs] 8 true\n"}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
		if len(file.Problems) != 1 || file.Problems[0].Line != 9 || !file.Readable() {
			t.Errorf("%+v", file.Problems)
		}
	}
}

func TestHalfResolvedConflictIsNotGuessedAt(t *testing.T) {
	for _, gone := range []string{"<<<<<<< HEAD\n", "=======\n", ">>>>>>> topic\n", "  ]\n"} {
		if file := Parse([]byte(strings.Replace(conflicted, gone, "", 1))); file.Readable() {
			t.Errorf("without %q: %+v", gone, file)
		}
	}
}

func entries(t *rapid.T) []Entry {
	sources := rapid.SliceOfDistinct(rapid.StringMatching(`(x\.test/)?[a-c](-[a-c])?/[a-c]{1,2}`), rapid.ID).Draw(t, "sources")
	var drawn []Entry
	for _, source := range sources {
		var e Entry
		e.Address, _ = provider.ParseAddress(source, provider.Terraform)
		e.Version, _ = provider.ParseVersion(rapid.StringMatching(`[0-9]{1,2}\.[0-9]\.[0-9](-rc[0-9])?(\+b)?`).Draw(t, "version"))
		for _, term := range rapid.SliceOfN(rapid.StringMatching(`(|= |!= |> |>= |< |<= |~> )[0-9](\.[0-9]){0,2}`), 0, 4).Draw(t, "terms") {
			c, _ := provider.ParseConstraints(term)
			e.Constraints = e.Constraints.Pool(c)
		}
		for _, hash := range rapid.SliceOfN(rapid.StringMatching(`(h1|zh|h9):[a-c+/="\\${%é]{0,6}`), 0, 5).Draw(t, "hashes") {
			e.Hashes = append(e.Hashes, provider.Hash(hash))
		}
		drawn = append(drawn, e)
	}
	return drawn
}

func TestFormatAfterParseIsTheIdentityOnCanonicalLocks(t *testing.T) {
	if err := flag.Set("rapid.seed", "20260101"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		style := Style{CRLF: rapid.Bool().Draw(t, "crlf"), BOM: rapid.Bool().Draw(t, "bom")}
		lock := string(Format(provider.Terraform, entries(t), style))
		if problems := Parse([]byte(lock)).Problems; len(problems) > 0 || rewritten(lock) != lock {
			t.Fatalf("%s\nbecame\n%s\n%v", lock, rewritten(lock), problems)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{canonical, conflicted, "", "provider \"a\" {\n}", "\ufeff" + strings.ReplaceAll(canonical, "\n", "\r\n")} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		if scanned, plain := scanPlainBlocks(src); plain {
			if decoded, problem := decodeBlocks(src); problem != nil || fmt.Sprint(scanned) != fmt.Sprint(decoded) {
				t.Errorf("the scanner read %v, and the parser %v, %v", scanned, decoded, problem)
			}
		}
		file := Parse(src)
		for _, e := range file.Entries {
			if e.Conflicted {
				return
			}
		}
		if once := rewritten(string(src)); len(Parse([]byte(once)).Problems) > 0 || rewritten(once) != once {
			t.Errorf("the rewritten lock is not canonical:\n%s", once)
		}
	})
}

func TestTwoVersionsOfOneProviderAreAConflict(t *testing.T) {
	const entry = "provider \"registry.terraform.io/acme/bare\" {\n  version = \"%s\"\n}\n"
	file := Parse(fmt.Appendf(nil, entry+entry, "1.1.0", "1.0.0"))
	if len(file.Entries) != 2 || !file.Entries[0].Conflicted || !file.Entries[1].Conflicted || len(file.Problems) != 1 || file.Problems[0].Line != 4 {
		t.Errorf("read as %+v", file)
	}
}
