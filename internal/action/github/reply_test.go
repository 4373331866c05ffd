package github_test

import (
	"context"
	"testing"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/testkit/githubtest"
)

func errorOf[T any](_ T, err error) error { return err }

func TestEveryCallRefusesAHollowReply(t *testing.T) {
	const marker = "<!-- key -->"
	type action func(context.Context, *fixture) error
	deliver := func(ctx context.Context, f *fixture) error {
		f.change.Files[0].Content = []byte("# caf\xe9\n")
		return errorOf(f.client.Deliver(ctx, "new", "", f.change))
	}
	replace := func(ctx context.Context, f *fixture) error {
		return f.client.ReplaceBranch(ctx, "main", f.change.Parent, "")
	}
	comment := func(existing int) action {
		return func(ctx context.Context, f *fixture) error {
			for range existing {
				f.AddComment(7, githubtest.Bot, marker+"\nold")
			}
			return f.client.KeepComment(ctx, 7, github.Sticky{Marker: marker, Text: "new"})
		}
	}
	for operation, act := range map[githubtest.Operation]action{
		githubtest.GetRef:    func(ctx context.Context, f *fixture) error { return errorOf(f.client.Head(ctx, "main")) },
		githubtest.DeleteRef: func(ctx context.Context, f *fixture) error { return f.client.DeleteBranch(ctx, "main") },
		githubtest.ListRefs:  func(ctx context.Context, f *fixture) error { return f.client.RemoveDeadStaging(ctx) },
		githubtest.Compare:   func(ctx context.Context, f *fixture) error { return errorOf(f.client.Compare(ctx, "main", "main")) },
		githubtest.ListPulls: func(ctx context.Context, f *fixture) error { return errorOf(f.client.FindPull(ctx, "fix", "main")) },
		githubtest.EditPull:  func(ctx context.Context, f *fixture) error { return f.client.ClosePull(ctx, 1, "Done") },
		githubtest.CreatePull: func(ctx context.Context, f *fixture) error {
			return errorOf(f.client.OpenPull(ctx, "fix", "main", "Title", "Body"))
		},
		githubtest.CreateCommit: func(ctx context.Context, f *fixture) error {
			return errorOf(f.client.Deliver(ctx, "main", f.change.Parent, f.change))
		},
		githubtest.GetCommit: deliver, githubtest.PostBlob: deliver, githubtest.PostTree: deliver, githubtest.PostCommit: deliver, githubtest.CreateRef: deliver,
		githubtest.GetRepository: replace, githubtest.UpdateRefs: replace,
		githubtest.ListComments: comment(0), githubtest.CreateComment: comment(0),
		githubtest.GetViewer: comment(1), githubtest.EditComment: comment(1), githubtest.DeleteComment: comment(2),
	} {
		t.Run(string(operation), func(t *testing.T) {
			f := setUp(t)
			replies := []githubtest.Fault{{Status: 200}, {Status: 202, Body: "{}"}}
			for _, body := range []string{
				"{}", "null", " \n", "[{}]", "[null]", `"ok"`, `{"message": "ok"}`, "<html>Sign in</html>", `{"errors": []}`, `{"data": {}}`,
				`{"data": {"` + string(operation) + `": null}}`, `{"data": {"` + string(operation) + `": {}}}`, `{"sha": "", "id": null, "object": {}}`,
			} {
				replies = append(replies, githubtest.Fault{Status: 200, Body: body})
			}
			if operation != githubtest.DeleteRef && operation != githubtest.DeleteComment {
				replies = append(replies, githubtest.Fault{Status: 204})
			}
			for _, reply := range replies {
				reply.Operation, reply.Times = operation, 99
				f.Inject(reply)
				if err := act(t.Context(), f); !github.Is(err, github.Unavailable) {
					t.Errorf("%d %q: got %v", reply.Status, reply.Body, err)
				}
				f.Recover()
			}
		})
	}
}
