package github_test

import (
	"net/http"
	"testing"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/testkit/githubtest"
)

func (f *fixture) listed(t *testing.T) github.Sticky {
	sticky := github.Sticky{Marker: "<!-- mark -->", Text: "New"}
	sticky.Listing = f.client.StartListing(t.Context(), 7, sticky.Marker)
	sticky.Listing.Await()
	t.Cleanup(sticky.Listing.Stop)
	return sticky
}

func (f *fixture) wantOnlyComment(t *testing.T, listings int) {
	t.Helper()
	comments := f.CommentsBy(githubtest.Bot)
	if len(comments) != 1 || comments[0].Body != "<!-- mark -->\nNew" || f.Count(githubtest.ListComments) != listings {
		t.Errorf("got %+v after %d listings, want %d", comments, f.Count(githubtest.ListComments), listings)
	}
}

func TestAnOldListingIsMadeAgain(t *testing.T) {
	f := setUp(t)
	sticky := f.listed(t)
	f.AddComment(7, githubtest.Bot, sticky.Marker+"\nOf another run")
	sticky.Listing.Outdate()
	must(t, f.client.KeepComment(t.Context(), 7, sticky))
	f.wantOnlyComment(t, 2)
}

func TestAListedCommentThatIsGoneIsSoughtAgain(t *testing.T) {
	f := setUp(t)
	f.AddComment(7, githubtest.Bot, "<!-- mark -->\nOld")
	sticky := f.listed(t)
	f.Inject(githubtest.Fault{Operation: githubtest.EditComment, Status: http.StatusNotFound, Body: `{"message": "Not Found"}`})
	must(t, f.client.KeepComment(t.Context(), 7, sticky))
	f.wantOnlyComment(t, 2)
}
