package report

import (
	"errors"
	"fmt"
	"html"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// threeCauses has three findings in each of its first roots, and one clean root.
func threeCauses(roots int) Report {
	aws := provider.Address{Host: provider.TerraformHost, Namespace: "hashicorp", Type: "aws"}
	mac, linux := provider.Platform{OS: "darwin", Arch: "arm64"}, provider.Platform{OS: "linux", Arch: "amd64"}
	r := Report{FixCommand: "lock-guard fix"}
	add := func(root string, onLinux audit.Mark) {
		r.Roots = append(r.Roots, discover.Root{Path: root, HasLock: true})
		r.Coverage = append(r.Coverage, audit.Coverage{Root: root, Provider: aws, Marks: map[provider.Platform]audit.Mark{mac: audit.Covered, linux: onLinux}})
	}
	add("clean", audit.Covered)
	for i := range roots {
		root := fmt.Sprintf("envs/prod-%d", i)
		add(root, audit.Missing)
		r.Findings = append(r.Findings, rules.Finding{
			Rule: rules.MissingRequiredVersion.ID, Severity: rules.Notice, Roots: []string{root}, Pos: syntax.Pos{File: root + "/main.tf", Line: 1},
			Message: "the root sets no required_version",
		}, rules.Finding{
			Rule: rules.MissingPlatform.ID, Severity: rules.Error, Roots: []string{root}, Pos: syntax.Pos{File: root + "/.terraform.lock.hcl", Line: 4},
			Message: "hashicorp/aws 5.42.0 is locked for darwin_arm64 only", Provider: aws, Fixable: true,
			Details: []string{"missing linux_amd64: there, a read-only init passes and the next command fails"},
		}, rules.Finding{
			Rule: rules.FloorOnlyProvider.ID, Severity: rules.Warning, Roots: []string{root}, Pos: syntax.Pos{File: "modules/net/versions.tf", Line: 5},
			Message: "hashicorp/aws is only held to >= 5.0", Details: []string{"`lock-guard fix --pin` adds a ceiling"}, Provider: aws,
			Related: []rules.Related{{Pos: syntax.Pos{File: root + "/main.tf", Line: 9}, Message: "called here"}},
		})
	}
	return r
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is absent or out of order in:\n%.3000s", part, text)
		}
		rest = after
	}
}

func TestMarkdownOfAFewFindings(t *testing.T) {
	page := Page{BlobURL: "https://git.test/o/r/blob/abc"}.Render(threeCauses(1))
	wantInOrder(t, page,
		"❌ **1 error, 1 warning, 1 notice** in 1 of 2 roots.",
		"To repair 1 finding", "```sh\nlock-guard fix\n```",
		"[`envs/prod-0/.terraform.lock.hcl:4`](https://git.test/o/r/blob/abc/envs/prod-0/.terraform.lock.hcl#L4)",
		"&gt;= 5.0", "`lock-guard fix --pin`", "concerns envs/prod-0", "required_version",
		"| Root | darwin_arm64 | linux_amd64 | Not covered |",
		"| `envs/prod-0` | ✅ | ❌ | hashicorp/aws |", "| `clean` | ✅ | ✅ |")
	if strings.Contains(page, "<details>") {
		t.Errorf("a short page hides something:\n%s", page)
	}
}

func TestMarkdownFoldsExistingFindingsAway(t *testing.T) {
	r := threeCauses(1)
	for i := range r.Findings {
		r.Findings[i].Existing = true
	}
	wantInOrder(t, Page{}.Render(r), "✅ **No new findings** in 2 roots. The base already had 3 findings.",
		"To repair 1 existing finding", "### Existing findings", "<details>", "darwin_arm64 only", "</details>")
}

// manyCauses is threeCauses, but no two findings have one cause.
func manyCauses(roots int) Report {
	r := threeCauses(roots)
	for i := range r.Findings {
		r.Findings[i].Message += fmt.Sprint(" (", i, ")")
	}
	return r
}

func TestTextAndMarkdownSayACauseOnce(t *testing.T) {
	r := threeCauses(100)
	r.Findings = append(r.Findings, rules.Finding{Rule: rules.WritableInit.ID, Severity: rules.Notice, Message: "it upgrades", Urgent: "init -upgrade"})
	var text, markdown, document strings.Builder
	if err := errors.Join(Text(&text, r, Style{}), Markdown(&markdown, r), JSON(&document, r)); err != nil {
		t.Fatal(err)
	}
	for _, out := range []string{text.String(), markdown.String()} {
		wantInOrder(t, out, "darwin_arm64 only", "concerns 100 roots: envs/prod-0, ", "only held", "and 90 more", "it upgrades", "sets no required_version")
		if n := strings.Count(out, "sets no required_version") + strings.Count(out, "darwin_arm64 only"); n != 2 {
			t.Errorf("two causes are said %d times", n)
		}
	}
	if n := strings.Count(document.String(), "darwin_arm64 only"); n != 100 {
		t.Errorf("JSON has %d of 100 findings", n)
	}
}

func TestMarkdownWithNoLimitHasEveryCause(t *testing.T) {
	var out strings.Builder
	if err := Markdown(&out, manyCauses(40)); err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(out.String(), "darwin_arm64 only"); n != 40 || strings.Contains(out.String(), "left out") {
		t.Errorf("got %d of 40 findings", n)
	}
}

func TestAPageShrinksToItsLimit(t *testing.T) {
	r := manyCauses(150)
	for _, limit := range []int{200, 4000, 65536, 120000} {
		page := Page{Limit: limit, Patch: strings.Repeat("+ a line\n", 10000)}.Render(r)
		if len(page) > limit || limit > 200 && len(page) < limit*3/4 {
			t.Errorf("limit %d: got %d bytes", limit, len(page))
		}
		wantInOrder(t, page, "**150 errors, 150 warnings, 150 notices** in 150 of 151 roots.")
		if strings.Count(page, "<details>") != strings.Count(page, "</details>") {
			t.Errorf("limit %d: a fold is left open", limit)
		}
		switch limit {
		case 4000, 65536:
			wantInOrder(t, page, "The patch is too long", "| 150 | 150 | 150 |", "more left out")
		case 120000:
			wantInOrder(t, page, "```diff\n"+strings.Repeat("+ a line\n", 10000)+"```", "more left out")
		}
	}
}

func TestLargeCountsAreGrouped(t *testing.T) {
	if got := english.Plural(1002003, "root", ""); got != "1,002,003 roots" {
		t.Errorf("got %q", got)
	}
}

var awkwardTexts = []string{
	"@octocat @org/team", "#12 o/r#12 GH-12", "https://x.test/a www.x.test a@x.test", ":tada: $x^2$",
	"<img src=x onerror=y> </details> <!--", "[a](https://x.test) ![b](c) [^1]", "**a** _b_ __c__ a_b_c ~~d~~ é_é_",
	"a|b", `a\|b`, `a\\|b @c\|d`, `end\`, "&amp; &#64;octocat &lt;", "- item", "1. item", "# title", "===", "> quote", "    code",
	"a\nb\r\n# c", "\x1b[31m \u202egnp \xff", "`", "``@a``", "` @a", "@a`b", "x`@b", "```\n@a\n```",
}

// The page is parsed by the library that GitHub uses. Mentions and references
// are linked by GitHub afterwards, in all text outside code.
func TestTextFromOutsideStaysText(t *testing.T) {
	cmark := enginetest.Program(t, "cmark-gfm")
	tag, code := regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	render := func(text string) string {
		r := threeCauses(1)
		f := &r.Findings[1]
		f.Message, f.Details, f.Pos.File, f.Roots = text, []string{text}, text, []string{text}
		f.Related = []rules.Related{{Pos: f.Pos, Message: text}}
		r.Notes, r.Coverage[1].Root, r.FixCommand = []string{text}, text, text
		r.Changes = []plan.Change{{Path: text, Steps: []string{text}}}
		command := exec.Command(cmark, "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough", "-e", "footnotes")
		command.Stdin = strings.NewReader(Page{BlobURL: "https://git.test", Patch: text, Remarks: []Remark{{Text: text}}}.Render(r))
		out, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	skeleton := func(page string) string {
		page = regexp.MustCompile(`href="https://git.test/[^"]*"`).ReplaceAllString(code.ReplaceAllString(page, ""), "")
		return strings.Join(tag.FindAllString(page, -1), "")
	}
	ordinary := skeleton(render("ordinary"))
	for _, text := range awkwardTexts {
		page := render(text)
		if skeleton(page) != ordinary {
			t.Errorf("%q changes the page's structure:\n%s", text, page)
		}
		if prose := html.UnescapeString(tag.ReplaceAllString(code.ReplaceAllString(page, " "), " ")); linkedByGitHub.MatchString(prose) {
			t.Errorf("%q leaves GitHub something to link:\n%s", text, prose)
		}
		shown := html.UnescapeString(tag.ReplaceAllString(page, ""))
		if n := strings.Count(shown, safetext.Visible(strings.TrimSpace(text))); n < 10 && !strings.Contains(text, "`") {
			t.Errorf("%q is shown as it is in only %d of its places:\n%s", text, n, shown)
		}
	}
}

func FuzzMarkdownProse(f *testing.F) {
	for _, text := range awkwardTexts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		prose := mdProse(text)
		var outside strings.Builder
		for rest := prose; rest != ""; {
			opener := backtickRun.FindStringIndex(rest)
			if opener == nil {
				outside.WriteString(rest)
				break
			}
			outside.WriteString(rest[:opener[0]] + " ")
			length, closed := opener[1]-opener[0], false
			for rest = rest[opener[1]:]; !closed; {
				run := backtickRun.FindStringIndex(rest)
				if run == nil {
					t.Fatalf("a code span is left open in %q", prose)
				}
				closed, rest = run[1]-run[0] == length, rest[run[1]:]
			}
		}
		if strings.ContainsAny(prose, "\r\n\x1b") || strings.ContainsAny(outside.String(), "<>@$") {
			t.Fatalf("%q became %q", text, prose)
		}
	})
}

func TestAProposalLosesItsNoticesBeforeAnyChange(t *testing.T) {
	var r Report
	for i := range 300 {
		name := fmt.Sprintf("envs/root-%03d", i)
		r.Changes = append(r.Changes, plan.Change{Path: name + "/lock", Steps: []string{"hashicorp/aws 5.42.0: added linux_amd64"}})
		r.Findings = append(r.Findings, rules.Finding{Rule: rules.WritableInit.ID, Severity: rules.Notice, Message: name + strings.Repeat(" is noticed", 20)})
	}
	page := Page{Proposal: true, Limit: 30_000}.Render(r)
	if strings.Count(page, "added linux") != 300 || strings.Contains(page, "is noticed") || !strings.Contains(page, "300 findings below warning not shown") {
		t.Errorf("the page is:\n%s", page)
	}
}
