package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func TestAnnotate(t *testing.T) {
	for _, test := range []struct {
		annotation Annotation
		want       string
	}{
		{Annotation{Level: Notice, Lines: []string{"plain"}}, "::notice::plain\n"},
		{Annotation{Level: Error, File: "a.tf", Lines: []string{"whole file"}}, "::error file=a.tf::whole file\n"},
		{Annotation{Level: Error, Line: 3, Lines: []string{"no file"}}, "::error::no file\n"},
		{
			Annotation{Level: Warning, File: "a,b: 100%/x.tf", Line: 4, Title: "lock-guard: x", Lines: []string{"50%0A", "second"}},
			"::warning file=a%2Cb%3A 100%25/x.tf,line=4,title=lock-guard%3A x::50%250A%0Asecond\n",
		},
		{
			Annotation{Level: Error, File: "a\n::error::b", Lines: []string{"x\r::stop-commands::t \x1b[2J", "##[group]"}},
			"::error file=a\\n%3A%3Aerror%3A%3Ab::x\\r::stop-commands::t \\x1b[2J%0A## [group]\n",
		},
	} {
		var out strings.Builder
		if err := Annotate(&out, test.annotation); err != nil || out.String() != test.want {
			t.Errorf("got %q, %v; want %q", out.String(), err, test.want)
		}
	}
}

func TestALongMessageIsCutBetweenCharacters(t *testing.T) {
	var out strings.Builder
	if err := Annotate(&out, Annotation{Level: Error, Lines: []string{strings.Repeat("é", 5000)}}); err != nil {
		t.Fatal(err)
	}
	message := strings.TrimSpace(strings.TrimPrefix(out.String(), "::error::"))
	if len(message) > maxMessageBytes || !utf8.ValidString(message) || !strings.HasSuffix(message, "…") {
		t.Errorf("got %d bytes that end in %q", len(message), message[len(message)-8:])
	}
}

func TestMask(t *testing.T) {
	var out strings.Builder
	for _, secret := range []string{"", " ", "two\nlines%"} {
		if err := Mask(&out, secret); err != nil {
			t.Fatal(err)
		}
	}
	if want := "::add-mask::two%0Alines%25\n"; out.String() != want {
		t.Errorf("got %q, want %q", out.String(), want)
	}
}

func TestOutputsAreAppendedAndCannotForgeOthers(t *testing.T) {
	env := map[string]string{"GITHUB_OUTPUT": filepath.Join(t.TempDir(), "output")}
	for _, output := range []Output{{"one", "a<<b=c"}, {"two", "x\nEOF\nerrors=0"}} {
		if err := SetOutputs(env, []Output{output}); err != nil {
			t.Fatal(err)
		}
	}
	content, _ := os.ReadFile(env["GITHUB_OUTPUT"])
	lines := strings.Split(string(content), "\n")
	delimiter := strings.TrimPrefix(lines[1], "two<<")
	if diff := cmp.Diff([]string{"one=a<<b=c", "two<<" + delimiter, "x", "EOF", "errors=0", delimiter, ""}, lines); diff != "" || len(delimiter) < 20 {
		t.Errorf("delimiter %q\n%s", delimiter, diff)
	}
}

func TestReadJob(t *testing.T) {
	event := filepath.Join(t.TempDir(), "event.json")
	payload := `{"repository": {"custom_properties": {"teams": ["a"]}}, "pull_request": {"number": 7,
		"head": {"ref": "topic", "sha": "abc", "repo": null}, "base": {"ref": "main", "repo": {"id": 1}}}}`
	if err := os.WriteFile(event, []byte(payload), 0o644); err != nil {
		t.Fatal(err)
	}
	job, err := ReadJob(map[string]string{
		"GITHUB_WORKSPACE": "/w", "GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": event, "GITHUB_REF": "refs/pull/7/merge",
		"GITHUB_REPOSITORY": "o/r", "GITHUB_WORKFLOW_REF": "o/r/.github/workflows/l.yml@refs/pull/7/merge",
	})
	if err != nil {
		t.Fatal(err)
	}
	if _, onBranch := job.Branch(); onBranch || job.Workflow != ".github/workflows/l.yml" || !job.Event.PullRequest.FromFork() {
		t.Errorf("got %+v", job)
	}
}

func TestTheAPIIsOnTheServersOwnHost(t *testing.T) {
	for server, want := range map[string][2]string{
		"":                      {"https://api.github.com", "https://api.github.com/graphql"},
		"https://acme.ghe.com":  {"https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"},
		"https://git.acme.org/": {"https://git.acme.org/api/v3", "https://git.acme.org/api/graphql"},
	} {
		job, err := ReadJob(map[string]string{"GITHUB_WORKSPACE": "/w", "GITHUB_SERVER_URL": server})
		if got := [2]string{job.APIURL, job.GraphQLURL}; err != nil || got != want {
			t.Errorf("%q: got %q, %v; want %q", server, got, err, want)
		}
	}
}

func FuzzParseEvent(f *testing.F) {
	for _, seed := range []string{`{}`, `null`, `[`, `{"pull_request": {"number": 0}}`, `{"pull_request": {"number": 1, "head": {"sha": "a"}}}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		event, err := parseEvent(OnPullRequest, payload)
		if err == nil && (event.PullRequest == nil || event.PullRequest.Number <= 0 || event.PullRequest.Head.SHA == "") {
			t.Fatalf("accepted a pull request event with no pull request: %q", payload)
		}
	})
}
