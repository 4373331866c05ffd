package modfetch

import (
	"io/fs"
	"testing"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

func TestOlderCacheEntryIsReplacedOnlyForAWrapper(t *testing.T) {
	remote := gittest.Init(t)
	commit := remote.Commit("Add a unit", files{"main.tf": marked("fresh"), "terragrunt.hcl": "inputs = {}\n"})
	config := newConfig(t, "")
	config.AllowLocal = true
	asked := request("git::"+remote.URL()+"?ref="+commit, "")
	parsed, err := parseCall(asked.Source, asked.Engine)
	if err != nil {
		t.Fatal(err)
	}
	cache.Put(config.Cache, contentsKind, parsed.origin.key(), contents{ID: "old", Files: map[string][]byte{"main.tf": []byte(marked("old"))}})

	fetcher := New(config)
	wantMark(t, fetcher, asked, "old")
	asked.ForWrapper = true
	if unit, err := fs.ReadFile(wantMark(t, fetcher, asked, "fresh").Files, "terragrunt.hcl"); string(unit) != "inputs = {}\n" {
		t.Errorf("terragrunt.hcl = %q, %v", unit, err)
	}
}
