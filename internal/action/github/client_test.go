package github_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/testkit/githubtest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/verbose"
)

type fixture struct {
	*githubtest.Server
	client *github.Client
	change github.NewCommit
	// pauses are the waits that the client would have made.
	pauses []time.Duration
}

func setUp(t *testing.T) *fixture {
	t.Parallel()
	source := gittest.Init(t)
	head := source.Commit("Start", map[string]string{"kept": "kept\n"})
	f := &fixture{
		Server: githubtest.New(t, source),
		change: github.NewCommit{Parent: head, Headline: "Repair", Details: "Why.", Files: []github.File{{Path: "a b/é.hcl", Content: []byte("one\r\ntwo")}}},
	}
	var err error
	f.client, err = github.New(github.Config{
		APIURL: f.APIURL(), GraphQLURL: f.GraphQLURL(), Repository: githubtest.Repository, Token: githubtest.Token,
		Transport: httpclient.New(httpclient.Config{Env: map[string]string{"SSL_CERT_FILE": f.CertFile}}).Transport(),
		Wait: func(_ context.Context, pause time.Duration, _ error) error {
			f.pauses = append(f.pauses, pause)
			return nil
		},
	})
	must(t, err)
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) pushAsAPerson(branch string) string {
	sha := f.Repo.Git("commit-tree", "-m", "By hand", "-p", branch, branch+"^{tree}")
	f.Repo.Git("update-ref", "refs/heads/"+branch, sha)
	return sha
}

func TestPushMakesOneCommitWhateverTheAnswer(t *testing.T) {
	commit := githubtest.CreateCommit
	timeout := `{"errors": [{"message": "Something went wrong while executing your query."}]}`
	for name, faults := range map[string][]githubtest.Fault{
		"no fault":           nil,
		"502 before":         {githubtest.BadGateway(commit, false)},
		"502 after":          {githubtest.BadGateway(commit, true)},
		"timeout under 200":  {{Operation: commit, Status: 200, Body: timeout, Lands: true}},
		"cut reply":          {{Operation: commit, Status: 200, Body: `{"data": {"crea`, Lands: true}},
		"empty reply":        {{Operation: commit, Status: 200}},
		"limited under 200":  {{Operation: commit, Status: 200, Body: `{"errors": [{"type": "RATE_LIMITED", "message": "slow down"}]}`}},
		"landed on last try": {{Operation: commit, Status: 503, Times: 3}, githubtest.BadGateway(commit, true)},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			for _, fault := range faults {
				f.Inject(fault)
			}
			made, err := f.client.Deliver(t.Context(), "main", f.change.Parent, f.change)
			must(t, err)
			if made.SHA != f.Head("main") || made.AuthorEmail != githubtest.BotEmail || f.Repo.Git("rev-parse", "main^") != f.change.Parent {
				t.Errorf("made %+v, with the history\n%s", made, f.Repo.Git("log", "main"))
			}
			if got := f.Repo.Git("show", "main:a b/é.hcl", "main:kept"); got != "one\r\ntwokept" {
				t.Errorf("the files hold %q", got)
			}
		})
	}
}

func TestPushClassifiesItsErrors(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*fixture)
		want    github.Kind
	}{
		"moved":     {func(f *fixture) { f.pushAsAPerson("main") }, github.Moved},
		"deleted":   {func(f *fixture) { f.Repo.Git("update-ref", "-d", "refs/heads/main") }, github.Moved},
		"read-only": {func(f *fixture) { f.Revoke(githubtest.Contents) }, github.Denied},
		"protected": {func(f *fixture) { f.Protect("main") }, github.Protected},
		"empty":     {func(f *fixture) { f.change.Files = nil }, github.Rejected},
		"down": {func(f *fixture) {
			f.Inject(githubtest.Fault{Operation: githubtest.CreateCommit, Status: 500, Times: 9})
		}, github.Unavailable},
		"echoed token": {func(f *fixture) {
			f.Inject(githubtest.Fault{Operation: githubtest.CreateCommit, Status: 401, Body: `{"message": "bad ` + githubtest.Token + `"}`})
		}, github.Unauthenticated},
		"another's commit after a 502": {func(f *fixture) {
			f.pushAsAPerson("main")
			f.Inject(githubtest.BadGateway(githubtest.CreateCommit, false))
		}, github.Moved},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			test.arrange(f)
			before := f.Head("main")
			_, err := f.client.Deliver(t.Context(), "main", f.change.Parent, f.change)
			if !github.Is(err, test.want) || strings.Contains(err.Error(), githubtest.Token) || f.Head("main") != before {
				t.Errorf("got %#v, want kind %d and the branch as it was", err, test.want)
			}
		})
	}
}

func TestRateLimitsAreWaitedOutIfTheyLiftSoon(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	spent := func(lifts time.Duration) map[string]string {
		return map[string]string{"Date": now.Format(http.TimeFormat), "X-RateLimit-Remaining": "0", "X-RateLimit-Reset": fmt.Sprint(now.Add(lifts).Unix())}
	}
	for name, test := range map[string]struct {
		fault  githubtest.Fault
		pauses []time.Duration
		fails  bool
	}{
		"429":            {githubtest.Fault{Status: 429, Header: map[string]string{"Retry-After": "7"}}, []time.Duration{7 * time.Second}, false},
		"primary":        {githubtest.Fault{Status: 403, Header: spent(40 * time.Second)}, []time.Duration{40 * time.Second}, false},
		"primary, later": {githubtest.Fault{Status: 403, Header: spent(time.Hour)}, nil, true},
		"secondary": {
			githubtest.Fault{Status: 403, Times: 2, Body: `{"message": "You have exceeded a secondary rate limit."}`},
			[]time.Duration{time.Minute, 2 * time.Minute}, false,
		},
		"endless": {githubtest.Fault{Status: 429, Times: 99, Header: map[string]string{"Retry-After": "0"}}, []time.Duration{0, 0, 0}, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t)
			test.fault.Operation = githubtest.GetRef
			f.Inject(test.fault)
			head, err := f.client.Head(t.Context(), "main")
			if github.Is(err, github.Limited) != test.fails || (head == f.change.Parent) == test.fails || !slices.Equal(f.pauses, test.pauses) {
				t.Errorf("got %q, %v after pauses of %v", head, err, f.pauses)
			}
		})
	}
}

func TestRedirects(t *testing.T) {
	f := setUp(t)
	var requestsElsewhere atomic.Int32
	elsewhere, _ := gittest.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requestsElsewhere.Add(1) }))
	redirect := func(operation githubtest.Operation, status int, to string) {
		f.Inject(githubtest.Fault{Operation: operation, Status: status, Header: map[string]string{"Location": to}})
	}
	repository := f.APIURL() + "/repos/" + githubtest.Repository

	redirect(githubtest.GetRef, 301, repository+"/git/ref/heads/main")
	if head, err := f.client.Head(t.Context(), "renamed"); head != f.change.Parent {
		t.Errorf("on the same host: got %q, %v", head, err)
	}
	for _, to := range []string{elsewhere, strings.Replace(f.URL, "https", "http", 1)} {
		redirect(githubtest.GetRef, 307, to+"/?signature=secret")
		if _, err := f.client.Head(t.Context(), "main"); !github.Is(err, github.Rejected) || strings.Contains(err.Error(), "secret") || requestsElsewhere.Load() > 0 {
			t.Errorf("to %s: got %v, and %d requests went there", to, err, requestsElsewhere.Load())
		}
	}
	redirect(githubtest.CreateRef, 301, repository+"/git/ref/heads/main")
	if err := f.client.CreateBranch(t.Context(), "new", f.change.Parent); !github.Is(err, github.Rejected) {
		t.Errorf("a write that became a read: got %v", err)
	}
}

func TestTheAPIMustSpeakHTTPS(t *testing.T) {
	_, err := github.New(github.Config{APIURL: "https://git.test/api/v3", GraphQLURL: "http://git.test/api/graphql", Repository: "o/r"})
	if err == nil || !strings.Contains(err.Error(), "HTTPS") {
		t.Errorf("got %v", err)
	}
}

func TestABranchIsReplacedOnlyWhereItWasSeen(t *testing.T) {
	f := setUp(t)
	const branch = "fix/a#b%c"
	start, ctx := f.change.Parent, t.Context()
	f.Inject(githubtest.BadGateway(githubtest.CreateRef, true))
	must(t, f.client.CreateBranch(ctx, branch, start))
	theirs := f.pushAsAPerson(branch)
	for _, err := range []error{f.client.CreateBranch(ctx, branch, start), f.client.ReplaceBranch(ctx, branch, start, start), f.client.ReplaceBranch(ctx, branch, start, "")} {
		if !github.Is(err, github.Moved) || f.Head(branch) != theirs {
			t.Errorf("got %v, and the branch is at %q", err, f.Head(branch))
		}
	}
	f.Inject(githubtest.BadGateway(githubtest.UpdateRefs, true))
	must(t, f.client.ReplaceBranch(ctx, branch, theirs, start))
	f.Inject(githubtest.BadGateway(githubtest.DeleteRef, true))
	must(t, f.client.DeleteBranch(ctx, branch))
	if got := f.Branches(); !slices.Equal(got, []string{"main"}) {
		t.Errorf("the branches are %q", got)
	}
}

func TestAPullRequestIsNeverOpenedTwice(t *testing.T) {
	f := setUp(t)
	must(t, f.client.CreateBranch(t.Context(), "fix", f.change.Parent))
	f.pushAsAPerson("fix")
	f.Inject(githubtest.BadGateway(githubtest.CreatePull, true))
	for range 2 {
		pull, err := f.client.OpenPull(t.Context(), "fix", "main", "Title", "Body")
		if err != nil || pull.Number != 1 || len(f.Pulls()) != 1 {
			t.Fatalf("got %+v, %v; the server has %+v", pull, err, f.Pulls())
		}
	}
}

func TestOneCommentIsKept(t *testing.T) {
	f := setUp(t)
	const marker = "<!-- key -->"
	keep := func(text string, onlyUpdate bool, want ...string) {
		t.Helper()
		must(t, f.client.KeepComment(t.Context(), 7, github.Sticky{Marker: marker, Text: text, OnlyUpdate: onlyUpdate}))
		var got []string
		for _, comment := range f.CommentsBy(githubtest.Bot) {
			got = append(got, strings.TrimPrefix(comment.Body, marker+"\n"))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	for range 250 {
		f.AddComment(7, "someone", marker+"\npasted")
	}
	f.AddComment(7, githubtest.Bot, "another tool")
	keep("clean", true, "another tool")
	f.Inject(githubtest.BadGateway(githubtest.CreateComment, true))
	keep("first", false, "another tool", "first")
	keep("first", false, "another tool", "first")
	if edits := f.Count(githubtest.EditComment); edits != 0 {
		t.Errorf("%d edits that changed nothing", edits)
	}
	f.AddComment(7, githubtest.Bot, marker+"\nfrom a run at the same moment")
	keep("clean", true, "another tool", "clean")
}

func TestAnEmptyReplyIsNoAnswer(t *testing.T) {
	f := setUp(t)
	f.Inject(githubtest.Fault{Operation: githubtest.GetRef, Status: 200})
	if head, err := f.client.Head(t.Context(), "main"); head != f.change.Parent {
		t.Errorf("the head is %q, %v", head, err)
	}
	sticky := github.Sticky{Marker: "<!-- key -->", Text: "text"}
	must(t, f.client.KeepComment(t.Context(), 7, sticky))
	f.Inject(githubtest.Fault{Operation: githubtest.ListComments, Status: 200})
	must(t, f.client.KeepComment(t.Context(), 7, sticky))
	if comments := f.CommentsBy(githubtest.Bot); len(comments) != 1 {
		t.Errorf("the comments are %+v", comments)
	}
}

func TestRequestsAreLoggedWithoutTheToken(t *testing.T) {
	f := setUp(t)
	f.Inject(githubtest.BadGateway(githubtest.CreateCommit, false))
	var log strings.Builder
	_, err := f.client.Deliver(verbose.To(t.Context(), &log), "main", f.change.Parent, f.change)
	must(t, err)
	for _, status := range []string{"502", "200"} {
		if want := "msg=http method=POST url=" + f.GraphQLURL() + " status=" + status; !strings.Contains(log.String(), want) {
			t.Errorf("want %q in\n%s", want, log.String())
		}
	}
	if strings.Contains(log.String(), githubtest.Token) {
		t.Errorf("the token is in\n%s", log.String())
	}
}

func TestASecondaryLimitUnder200IsWaitedOut(t *testing.T) {
	f := setUp(t)
	f.Inject(githubtest.Fault{Operation: githubtest.CreateCommit, Status: 200, Body: `{"errors": [{"message": "You have exceeded a secondary rate limit."}]}`})
	_, err := f.client.Deliver(t.Context(), "main", f.change.Parent, f.change)
	if err != nil || !slices.Equal(f.pauses, []time.Duration{time.Minute}) {
		t.Errorf("got %v after pauses of %v", err, f.pauses)
	}
}
