package git

import (
	"strings"
	"testing"
	"unicode"
)

func TestScrub(t *testing.T) {
	stderr := "remote: \x1b[31mbad " + token + "\r::error::x\nhint: try\nfatal: unable to access 'https://me:word@example.test/a?sig=1': 403\n"
	want := "remote:  [31mbad *** ::error::x; unable to access 'https://example.test/a': 403"
	if got := scrub(stderr, []string{token, ""}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzOutput(f *testing.F) {
	id := strings.Repeat("a", 40)
	f.Add("H 100644 " + id + " 0\ta b\x00? new\x00? nested/\x00")
	f.Add("100644 blob " + id + "     BAD\ta\x00")
	f.Add("tree " + id + "\nparent " + id + "\n\nparent " + id + "\n")
	f.Add("fatal: https://me:" + token + "@example.test/?a\n")
	f.Fuzz(func(t *testing.T, out string) {
		var listing Listing
		for _, record := range records(out) {
			_ = listing.addFile([]byte(record))
		}
		for i, path := range listing.Index.Paths {
			if entry := listing.Index.At(i); listing.Index.Find(path) != entry {
				t.Errorf("%+v is not found by its path", entry)
			}
		}
		if len(listing.Index.Paths)+len(listing.Untracked) > len(records(out)) {
			t.Errorf("more entries than records: %+v", listing)
		}
		if entries, err := parseTree(out); err == nil && len(entries) != len(records(out)) {
			t.Errorf("entries %v", entries)
		}
		for _, parent := range parseParents(out) {
			if _, err := ParseObjectID(string(parent)); err != nil {
				t.Error(err)
			}
		}
		message := scrub(out, []string{token})
		if len(message) > maxMessage+len("...") || strings.Contains(message, token) || strings.ContainsFunc(message, unicode.IsControl) {
			t.Errorf("message %q", message)
		}
	})
}
