package repo_test

import (
	"crypto/rand"
	"fmt"
	"testing"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

const (
	sparseRoots = 40
	bulkySize   = 1 << 20
)

// fetchedBase makes a sparse checkout as actions/checkout does, and fetches the commit before it.
func fetchedBase(t *testing.T) (*gittest.Server, *repo.Snapshot) {
	t.Helper()
	bulky := func() string {
		content := make([]byte, bulkySize)
		_, _ = rand.Read(content)
		return string(content)
	}
	all := files{"assets/film.mp4": bulky(), "assets/data.json": bulky(), "envs/0/diagram.png": bulky(), "envs/0/values.json": "{}", "envs/1/link.tf": "-> main.tf"}
	for i := range sparseRoots {
		all[fmt.Sprintf("envs/%d/main.tf", i)] = fmt.Sprint("root ", i)
	}
	origin := gittest.Init(t)
	origin.Git("config", "uploadpack.allowFilter", "true")
	id := origin.Commit("base", all)
	origin.Commit("head", files{"envs/0/main.tf": "edited", "envs/0/values.json": "[]"})
	checkout := origin.Clone("--filter=blob:none", "--sparse", "--depth=1")
	checkout.Git("sparse-checkout", "set", "envs/0", "envs/2")

	server := gittest.NewServer(t)
	server.Add("acme/infra", origin)
	server.RequireToken("ours")
	env := gittest.Env(t)
	env["SSL_CERT_FILE"] = server.CertFile
	opened := openWith(t, checkout.Dir, env)
	must(t, opened.Fetch(t.Context(), server.URL+"/acme/infra", git.Auth{Host: server.URL, Token: "ours"}, repo.CommitID(id)))
	return server, commit(t, opened, id)
}

func TestAPartialCloneFetchesOnlyWhatIsRead(t *testing.T) {
	server, base := fetchedBase(t)
	wantFile(t, base, "envs/2/main.tf", "root 2")
	equal(t, "fetches for the trees and a file that the checkout has", server.Fetches(), 1)

	for i := range sparseRoots {
		wantFile(t, base, fmt.Sprintf("envs/%d/main.tf", i), fmt.Sprint("root ", i))
	}
	equal(t, "fetches once every root is read", server.Fetches(), 3)
	wantFile(t, base, "envs/0/values.json", "{}")
	wantFile(t, base, "envs/1/link.tf", "root 1")
	must(t, base.Err())
	if sent := server.BytesSent(); sent > bulkySize/10 {
		t.Errorf("%d bytes were sent, so a file came that was not read", sent)
	}
}

func TestAFailedFetchOfFilesIsKeptAndNotRepeated(t *testing.T) {
	server, base := fetchedBase(t)
	server.RequireToken("another")
	if _, err := base.ReadFile("envs/0/main.tf"); err == nil || base.Err() == nil {
		t.Fatalf("the read gave %v, and the snapshot %v", err, base.Err())
	}
	requests := len(server.Requests())
	if _, err := base.ReadFile("envs/1/main.tf"); err == nil {
		t.Error("a file was read that could not be fetched")
	}
	equal(t, "requests", len(server.Requests()), requests)
}
