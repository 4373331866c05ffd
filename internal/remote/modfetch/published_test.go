package modfetch

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// remoteOf returns the call of a root that has one module block with these arguments.
func remoteOf(t *testing.T, f *Fetcher, arguments string) module.Remote {
	t.Helper()
	root := mapFS(files{"main.tf": "module \"m\" {\n" + arguments + "\n}\n"})
	tree := module.NewLoader(module.Config{Files: root, Fetcher: f, Identify: Identify}).Tree(t.Context(), module.Root{Dir: ".", Engine: provider.Terraform})
	if len(tree.Remotes) != 1 {
		t.Fatalf("%s: %+v", arguments, tree)
	}
	return tree.Remotes[0]
}

func wantVersions(t *testing.T, f *Fetcher, arguments string, want module.Versions) {
	t.Helper()
	got, err := f.Versions(t.Context(), remoteOf(t, f, arguments))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%s: %v (-want +got):\n%s", arguments, err, diff)
	}
}

func TestTags(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	first := source.Commit("first", files{"main.tf": marked("net")})
	source.Git("tag", "--annotate", "--message=first", "v1.9.0")
	source.Git("tag", "vpc/v0.1.0")
	second := source.Commit("second", nil)
	for _, name := range []string{"v1.10.0", "v2.0.0-rc1", "vpc/v0.2.0", "stable", "20260101"} {
		source.Git("tag", name)
	}
	source.Git("branch", "v3.0.0")
	server := gittest.NewServer(t)
	server.Add("net", source)
	config := newConfig(t, server.CertFile)
	f := New(config)
	call := func(ref, comment string) string {
		return fmt.Sprintf(`source = "git::%s/net?ref=%s" # %s`, server.URL, ref, comment)
	}

	all := []string{"v1.9.0", "v1.10.0", "v2.0.0-rc1"}
	wantVersions(t, f, call("v1.9.0", ""), module.Versions{Published: all, Newest: "v1.10.0", Allowed: "v1.9.0"})
	wantVersions(t, f, call(first, "v1.9.0"), module.Versions{Published: all, Newest: "v1.10.0", Allowed: "v1.9.0"})
	wantVersions(t, f, call("main", ""), module.Versions{Published: all, Newest: "v1.10.0"})
	wantVersions(t, f, call("vpc/v0.1.0", ""), module.Versions{Published: []string{"vpc/v0.1.0", "vpc/v0.2.0"}, Newest: "vpc/v0.2.0", Allowed: "vpc/v0.1.0"})
	for arguments, want := range map[string]module.Tag{
		call(first, "v1.9.0"):  {Name: "v1.9.0", Commit: first, Pinned: true},
		call(first, "1.9.0"):   {Name: "v1.9.0", Commit: first, Pinned: true},
		call(first, "v1.10.0"): {Name: "v1.10.0", Commit: second},
		call(first, "v3.0.0"):  {},
		call(first, "words"):   {},
	} {
		if got, err := f.ClaimedTag(t.Context(), remoteOf(t, f, arguments)); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", arguments, got, err)
		}
	}
	if got := gitContacts(server); got != 3 {
		t.Errorf("%d contacts for one listing and two commits", got)
	}
	short := remoteOf(t, f, call(first[:7], "v1.9.0"))
	if got, err := f.ClaimedTag(t.Context(), short); !got.Pinned {
		t.Errorf("a short id: %+v, %v", got, err)
	}
	if got, err := New(offline(config)).ClaimedTag(t.Context(), short); err == nil {
		t.Errorf("offline: %+v", got)
	}
}

func TestRegistryVersions(t *testing.T) {
	t.Parallel()
	server := registrytest.New(t)
	publish(server, "v1.9.0", "1.10.0", "2.0.0", "3.0.0-rc1")
	config := newConfig(t, server.CertFile())
	for _, f := range []*Fetcher{newRun(t, config, server), New(offline(config))} {
		for constraint, allowed := range map[string]string{"~> 1.0": "1.10.0", "1.9.0": "1.9.0", "> 4.0": ""} {
			want := module.Versions{Published: []string{"1.9.0", "1.10.0", "2.0.0", "3.0.0-rc1"}, Newest: "2.0.0", Allowed: allowed}
			want.Older = map[string][]string{"~> 1.0": {"1.9.0"}}[constraint]
			wantVersions(t, f, fmt.Sprintf("source = \"acme/net/aws\"\nversion = %q", constraint), want)
		}
	}
}
