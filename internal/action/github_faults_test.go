package action_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/org/lock-guard/internal/testkit/githubtest"
)

// hollowReplies report success, and hold nothing that a call asks for.
var hollowReplies = []githubtest.Fault{
	{Status: 200, Body: "{}"},
	{Status: 200, Body: "null"},
	{Status: 204},
	{Status: 200, Body: `{"data": {}}`},
	{Status: 201, Body: "[{}]"},
	{Status: 200},
	{Status: 200, Body: proxyPage},
	{Status: 202, Body: "{}"},
	{Status: 200, Body: " \n"},
}

func hollow(reply githubtest.Fault, operation githubtest.Operation, after, times int) githubtest.Fault {
	reply.Operation, reply.After, reply.Times, reply.Header = operation, after, times, map[string]string{"Retry-After": "0"}
	return reply
}

func TestAPullRequestThatIsNotOpenedIsNoPass(t *testing.T) {
	w := newWorld(t, withDebt)
	w.github.Inject(hollow(hollowReplies[0], githubtest.CreatePull, 0, 99))
	w.scheduled().exits(3).sets("pull-request-url", "").says("could not be opened", "a proxy", "again later")
	wantEqual(t, "pull requests", len(w.github.Pulls()), 0)
}

// deliveries each prepare a run that has something to write.
var deliveries = map[string]func(*world) (*job, inputs){
	"a commit": func(w *world) (*job, inputs) {
		w.bump(botBranch).run(inputs{"comment": "true"})
		return w.pullRequest(botBranch), inputs{"mode": "commit", "comment": "true"}
	},
	"opening": func(w *world) (*job, inputs) { return w.onBranch("schedule", "main"), inputs{"mode": "pull-request"} },
	"opening with a personal token": func(w *world) (*job, inputs) {
		w.github.UsePersonalToken()
		return w.onBranch("schedule", "main"), inputs{"mode": "pull-request"}
	},
	"updating": func(w *world) (*job, inputs) {
		w.scheduled().exits(0)
		w.push("main", w.root("later", "darwin_arm64"))
		return w.onBranch("schedule", "main"), inputs{"mode": "pull-request"}
	},
	"closing": func(w *world) (*job, inputs) {
		w.scheduled().exits(0)
		w.push("main", w.root("legacy", four...))
		return w.onBranch("schedule", "main"), inputs{"mode": "pull-request"}
	},
}

// delivered describes what runs have left on GitHub. Temporary branches do not count, since later runs remove them.
func (w *world) delivered() string {
	state := w.github.Repo.Git("for-each-ref", "--format=%(refname) %(tree)", "refs/heads/"+fixBranch, "refs/heads/"+botBranch)
	for _, pull := range w.github.Pulls() {
		state += fmt.Sprintf("\npull request %d, open %t: %q", pull.Number, pull.Open, pull.Body)
	}
	return state + fmt.Sprintf("\n%d comments", len(w.github.CommentsBy(githubtest.Bot)))
}

// One hollow reply must be retried away. If all are hollow from some request on, the run must finish its job or exit with 3.
// The sample meets each request with one kind of reply. -every-fault tries all pairs.
func TestAHollowReplyOfGitHubNeverPassesForAnAnswer(t *testing.T) {
	t.Parallel()
	for name, prepare := range deliveries {
		t.Run(name, func(t *testing.T) {
			j, with := prepare(newWorld(t, withDebt))
			restore, before, calls := j.github.Save(), j.delivered(), j.github.Count()
			hadBranch := j.github.Head(fixBranch) != ""
			good := j.run(with).exits(0)
			keepsBranch := hadBranch && j.github.Head(fixBranch) != ""
			want, requests := j.delivered(), j.github.Count()-calls
			wantEqual(t, "a run without a fault changes something", want != before, true)
			for request := range requests {
				replies := hollowReplies
				if !*everyFault {
					replies = replies[request%len(replies):][:1]
				}
				for _, reply := range replies {
					for _, times := range []int{1, 999} {
						restore()
						j.github.Inject(hollow(reply, "", request, times))
						s := j.run(with)
						j.github.Recover()
						finished := s.code == 0 && j.delivered() == want && maps.Equal(withoutCommit(s.outputs), withoutCommit(good.outputs))
						lostBranch := keepsBranch && j.github.Head(fixBranch) == ""
						if lostBranch || !finished && (times == 1 || s.code != 3) {
							t.Errorf("%d %q at request %d, %d times: exit code %d, and GitHub has\n%s\n%s", reply.Status, reply.Body, request, times, s.code, j.delivered(), s.log)
						}
					}
				}
			}
			t.Logf("%d requests", requests)
		})
	}
}

// withoutCommit keeps of the commit's id only whether there is one.
func withoutCommit(outputs map[string]string) map[string]string {
	outputs = maps.Clone(outputs)
	outputs["commit-sha"] = fmt.Sprint(outputs["commit-sha"] != "")
	return outputs
}
