package gap_test

import (
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/analysis/gap"
)

func TestLinesCountEachSubjectOnceAndModulesApart(t *testing.T) {
	gaps := gap.List{
		{Kind: gap.Provider, Subject: "acme/a"}, {Kind: gap.UnreadSource, Subject: "a"}, {Kind: gap.UnreadText, Subject: "a"},
		{Kind: gap.UnreadSource, Subject: "b"}, {Kind: gap.UnreadSource, Subject: "m", InModule: true}, {Kind: gap.Provider, Subject: "acme/a", AtBase: true},
	}
	want := []string{
		"2 roots could not be read completely", "1 local module could not be read completely",
		"1 provider could not be verified", "at the base, 1 provider could not be verified",
	}
	if got := gaps.Lines(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhatTheNetworkCouldClose(t *testing.T) {
	for _, c := range []struct {
		gap  gap.Gap
		want bool
	}{
		{gap.Gap{Kind: gap.Provider, Remedy: gap.NoHost}, true},
		{gap.Gap{Kind: gap.UnreadSource, Remedy: gap.NoHost, IsRemote: true}, true},
		{gap.Gap{Kind: gap.UnreadText, Remedy: gap.NoHost}, false},
		{gap.Gap{Kind: gap.Provider, Remedy: gap.ByUser}, false},
	} {
		if c.gap.AwaitsNetwork() != c.want {
			t.Errorf("%+v: want %t", c.gap, c.want)
		}
	}
}
