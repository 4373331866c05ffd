package cli_test

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

// degradation has the fields that GitLab's schema or its documentation demands. A field of another type fails to decode.
type degradation struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

// codeQuality is a report as GitLab keeps it: by fingerprint.
type codeQuality map[string]degradation

// readAsGitLab fails where GitLab would stop reading, drop an item or link to no line.
func readAsGitLab(w *world, result testkit.Result) codeQuality {
	w.T.Helper()
	var items []degradation
	if err := json.Unmarshal([]byte(result.Stdout), &items); err != nil || items == nil {
		w.T.Fatalf("no JSON array: %v\n%s", err, result.Output)
	}
	report := codeQuality{}
	for _, item := range items {
		if item.Description == "" || item.CheckName == "" || item.Fingerprint == "" || item.Location.Lines.Begin < 1 ||
			!slices.Contains([]string{"blocker", "critical", "major", "minor", "info"}, item.Severity) {
			w.T.Errorf("invalid item %+v", item)
		}
		if info, err := fs.Stat(os.DirFS(w.Dir), item.Location.Path); err != nil || info.IsDir() {
			w.T.Errorf("%+v is on no file of the repository: %v", item, err)
		}
		if other, taken := report[item.Fingerprint]; taken {
			w.T.Errorf("%+v replaces %+v", item, other)
		}
		report[item.Fingerprint] = item
	}
	return report
}

// without returns the items whose fingerprints other lacks, which is how GitLab finds the new and the fixed ones.
func (c codeQuality) without(other codeQuality) []degradation {
	rest := maps.Clone(c)
	maps.DeleteFunc(rest, func(fingerprint string, _ degradation) bool { _, found := other[fingerprint]; return found })
	return slices.Collect(maps.Values(rest))
}

func checkForGitLab(w *world, flags ...string) codeQuality {
	w.T.Helper()
	return readAsGitLab(w, w.Run(append([]string{"check", "--format", "gitlab"}, flags...)...))
}

func TestGitLabReadsEveryRule(t *testing.T) {
	for id, breakIt := range examples() {
		if needsBase(id.Rule()) {
			continue
		}
		t.Run(string(id), func(t *testing.T) {
			w := newWorld(t)
			widget := w.Widget(four...)
			w.Publish("acme/widget", "2.6.0")
			w.Publish("acme/gadget", "1.0.0")
			breakIt(w, widget)
			items := checkForGitLab(w).without(nil)
			if !slices.ContainsFunc(items, func(item degradation) bool { return item.CheckName == string(id) }) {
				t.Errorf("the rule is not among %+v", items)
			}
		})
	}
}

func TestGitLabShowsWhatARequestMendsAndBreaks(t *testing.T) {
	w := newWorld(t)
	widget := w.Widget(four...)
	if clean := checkForGitLab(w); len(clean) != 0 {
		t.Errorf("a clean run has %+v", clean)
	}
	w.PublishModule("acme/net/aws", "1.0.0", "\n", "")
	twins := testkit.CallVersion("east", "acme/net/aws", "~> 1.0") + testkit.CallVersion("west", "acme/net/aws", "~> 1.0")
	w.Write(files{"prod/net.tf": twins})
	w.WidgetRoot("green", widget.Hashes("darwin_arm64")...)
	base := checkForGitLab(w)
	if len(base) != 3 {
		t.Fatalf("want an item for each call and one for the lock: %+v", base)
	}

	w.Write(files{"prod/net.tf": "\n\n" + twins, "green/" + lock: "# Moved.\n" + w.Read("green/"+lock)})
	if moved := checkForGitLab(w); len(moved.without(base))+len(base.without(moved)) != 0 {
		t.Errorf("moved lines turned %+v into %+v", base, moved)
	}

	w.WidgetRoot("amber", widget.Hashes("darwin_arm64")...)
	w.WidgetRoot("green", widget.Hashes(four...)...)
	head := checkForGitLab(w)
	added, fixed := head.without(base), base.without(head)
	if len(added) != 1 || len(fixed) != 1 || added[0].Severity != "critical" || added[0].Location.Path != "amber/"+lock || fixed[0].Location.Path != "green/"+lock {
		t.Errorf("new: %+v, fixed: %+v", added, fixed)
	}
}

func TestAnIncompleteRunIsNotAllFixedInGitLab(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	w.Write(files{"alone/main.tf": root("acme/widget", "~> 2.4"), ".gitlab-ci.yml": "", ".lock-guard.hcl": `rules = { unchecked = "off" }`})
	base := checkForGitLab(w)
	w.ForgetCache()
	w.Registry.RequireToken(tfHost, "secret")
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	for name, head := range map[string]codeQuality{
		"refused":     checkForGitLab(w),
		"offline":     checkForGitLab(w, "--offline", "--min-severity", "error"),
		"interrupted": readAsGitLab(w, w.RunContext(interrupted, "check", "--format", "gitlab")),
	} {
		if !slices.ContainsFunc(head.without(base), func(item degradation) bool { return item.CheckName == "incomplete" }) {
			t.Errorf("%s: nothing new says that the run is incomplete: %+v", name, head)
		}
	}
}

func TestGitLabFormatIsOnlyForAWholeCheck(t *testing.T) {
	w := newWorld(t)
	w.Widget("darwin_arm64")
	w.StartBranch("topic")
	for _, args := range [][]string{{"check", "--since", "main"}, {"fix"}, {"diff"}, {"status"}, {"roots"}, {"why", "acme/widget"}, {"rules"}} {
		result := w.Run(append(args, "--format", "gitlab")...)
		if result.Code != 2 || result.Stdout != "" {
			t.Errorf("%q: exit %d\n%s", args, result.Code, result.Output)
		}
		contains(t, result.Stderr, "gitlab")
	}
	if changed := w.Git("status", "--porcelain"); changed != "" {
		t.Errorf("a refused fix changed %s", changed)
	}
	if whole := checkForGitLab(w, "--since", "none"); len(whole) != 1 {
		t.Errorf("with --since none: %+v", whole)
	}
}
