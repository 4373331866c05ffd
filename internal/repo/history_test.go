package repo_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

func changed(t *testing.T, opened *repo.Repo, base, head *repo.Snapshot) []string {
	t.Helper()
	names, err := opened.Changed(t.Context(), base, head)
	must(t, err)
	return names
}

// fingerprint describes every file below dir.
func fingerprint(t *testing.T, dir string) map[string]string {
	t.Helper()
	state := map[string]string{}
	must(t, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			state[name] = info.ModTime().String() + info.Mode().String()
		}
		return err
	}))
	return state
}

func TestChanged(t *testing.T) {
	source := gittest.Init(t)
	first := source.Commit("first", files{
		".gitignore": "*.log\n", "same": "", "old": "moved", "edited": "1", "dirty": "1", "deleted": "1", "touched": "1", "reverted": "1",
	})
	source.Git("mv", "old", "new")
	second := source.Commit("second", files{"edited": "2", "reverted": "2"})
	source.Write(files{"dirty": "2", "untracked": "", "staged": "", "x.log": "", "reverted": "1"})
	source.Git("add", "staged")
	source.Remove("deleted")
	must(t, os.Chtimes(source.Path("touched"), time.Unix(1, 0), time.Unix(1, 0)))

	before := fingerprint(t, source.Path(".git"))
	opened := open(t, source.Dir)
	base := commit(t, opened, first)
	equal(t, "between commits", changed(t, opened, base, commit(t, opened, second)), []string{"edited", "new", "old", "reverted"})
	equal(t, "to the working tree", changed(t, opened, base, working(t, opened)), []string{"deleted", "dirty", "edited", "new", "old", "staged", "untracked"})
	equal(t, ".git", fingerprint(t, source.Path(".git")), before)
}

func TestConvertedLineEndingsAreNoChange(t *testing.T) {
	source := gittest.Init(t)
	id := source.Commit("first", files{"main.tf": "a\nb\n"})
	clone := source.Clone("--config=core.autocrlf=true")
	must(t, os.Chtimes(clone.Path("main.tf"), time.Unix(1, 0), time.Unix(1, 0)))
	opened := open(t, clone.Dir)
	wantFile(t, working(t, opened), "main.tf", "a\r\nb\r\n")
	equal(t, "changed", changed(t, opened, commit(t, opened, id), working(t, opened)), nil)
}

// pullRequest is a branch merged, for testing only, into a base that has moved on.
type pullRequest struct {
	origin                  *gittest.Repo
	fork, base, head, merge string
}

func newPullRequest(t *testing.T, initFlags ...string) pullRequest {
	t.Helper()
	pr := pullRequest{origin: gittest.Init(t, initFlags...)}
	pr.fork = pr.origin.Commit("fork", files{"a/main.tf": "a1", "b/main.tf": "b1", "c/main.tf": "c1"})
	pr.origin.Git("checkout", "--quiet", "-b", "topic")
	pr.head = pr.origin.Commit("head", files{"a/main.tf": "a2"})
	pr.origin.Git("checkout", "--quiet", "main")
	pr.base = pr.origin.Commit("base", files{"b/main.tf": "b2"})
	pr.origin.Git("checkout", "--quiet", "-b", "merge")
	pr.origin.Git("merge", "--quiet", "--no-ff", "topic")
	pr.merge = pr.origin.Git("rev-parse", "HEAD")
	return pr
}

func TestFetchIntoAShallowCheckout(t *testing.T) {
	for name, c := range map[string]struct {
		format string
		flags  []string
	}{
		"plain":    {"sha1", nil},
		"sha256":   {"sha256", nil},
		"blobless": {"sha1", []string{"--filter=blob:none", "--sparse"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pr := newPullRequest(t, "--object-format="+c.format)
			pr.origin.Git("config", "uploadpack.allowFilter", "true")
			server := gittest.NewServer(t)
			server.Add("acme/infra", pr.origin)
			server.RequireToken("ours")
			checkout := pr.origin.Clone(append(c.flags, "--depth=1")...)
			checkout.Git("config", "http."+server.URL+"/.extraheader", "Authorization: Bearer persisted")
			before := fingerprint(t, checkout.Path(".git"))
			env := gittest.Env(t)
			env["SSL_CERT_FILE"] = server.CertFile
			opened := openWith(t, checkout.Dir, env)
			base, head, merge := repo.CommitID(pr.base), repo.CommitID(pr.head), repo.CommitID(pr.merge)

			parents, err := opened.Parents(t.Context(), merge)
			must(t, err)
			equal(t, "parents", parents, []repo.CommitID{base, head})
			_, err = opened.Resolve(t.Context(), pr.base)
			wantError(t, "the base before fetching", err, repo.ErrUnknownRevision)

			fetchAll := func() {
				for _, id := range []repo.CommitID{base, head, merge} {
					must(t, opened.Fetch(t.Context(), server.URL+"/acme/infra", git.Auth{Host: server.URL, Token: "ours"}, id))
				}
			}
			fetchAll()
			requests := len(server.Requests())
			fetchAll()
			equal(t, "requests after fetching again", len(server.Requests()), requests)

			wantFile(t, commit(t, opened, pr.base), "a/main.tf", "a1")
			wantFile(t, commit(t, opened, pr.head), "b/main.tf", "b1")
			wantFile(t, commit(t, opened, pr.head), "c/main.tf", "c1")
			wantFile(t, commit(t, opened, pr.merge), "b/main.tf", "b2")
			equal(t, "changed", changed(t, opened, commit(t, opened, pr.base), working(t, opened)), []string{"a/main.tf"})
			resolved, err := opened.Resolve(t.Context(), pr.base)
			must(t, err)
			equal(t, "resolved", resolved, base)
			common, err := opened.MergeBase(t.Context(), base, merge)
			must(t, err)
			equal(t, "merge base", common, base)
			_, err = opened.MergeBase(t.Context(), base, head)
			wantError(t, "a merge base beyond the history", err, repo.ErrNoMergeBase)

			must(t, opened.Close())
			equal(t, ".git", fingerprint(t, checkout.Path(".git")), before)
			equal(t, "temporary files", len(fingerprint(t, env["TMPDIR"])), 1)
		})
	}
}

func TestMergeBaseOfAFetchedCommitInAFullClone(t *testing.T) {
	pr := newPullRequest(t)
	opened := open(t, pr.origin.Clone("--single-branch", "--branch=topic").Dir)
	must(t, opened.Fetch(t.Context(), pr.origin.URL(), git.Auth{}, repo.CommitID(pr.base)))
	common, err := opened.MergeBase(t.Context(), repo.CommitID(pr.base), repo.CommitID(pr.head))
	must(t, err)
	equal(t, "merge base", string(common), pr.fork)
}

func TestRevisionsAreNeverOptions(t *testing.T) {
	source := gittest.Init(t)
	id := source.Commit("first", nil)
	source.Git("tag", "--annotate", "--message=v1", "v1")
	opened := open(t, source.Dir)
	for _, revision := range []string{"HEAD", "main", "v1", id[:8], strings.ToUpper(id)} {
		got, err := opened.Resolve(t.Context(), revision)
		must(t, err)
		equal(t, revision, string(got), id)
	}
	for _, revision := range []string{"", "--all", "^HEAD", "absent", "HEAD~1", "HEAD..HEAD", strings.Repeat("0", 40)} {
		_, err := opened.Resolve(t.Context(), revision)
		wantError(t, revision, err, repo.ErrUnknownRevision)
	}
	if _, err := opened.Commit(t.Context(), "--all"); err == nil || !strings.Contains(err.Error(), "not a full commit id") {
		t.Errorf("an option as a commit: %v", err)
	}
}
