package module_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// commits serves packages as if each source named a commit, and has an outage for any other source.
type commits struct{ packages }

func (c commits) Fetch(ctx context.Context, request module.FetchRequest) (module.Package, error) {
	pkg, err := c.packages.Fetch(ctx, request)
	if err != nil {
		return pkg, &module.FetchError{Cause: "it is down", Lock: module.Lock{Ref: module.RefUnknown, Outage: true}}
	}
	if pkg.Lock.Ref = module.RefCommit; request.Sums {
		pkg.Lock.Sum = "h1:sum"
	}
	return pkg, nil
}

func remotesOf(repository files, root module.Root, sums bool) []module.Remote {
	served := commits{packages{"leaf": files{"main.tf": ""}.fs(), "outer": files{"in.tf": calls("inner", `"leaf" # v9.0.0`)}.fs()}}
	identify := func(module.RemoteSource, provider.Engine) module.Origin { return module.Origin{Host: "example.test"} }
	root.Dir, root.Engine = "root", provider.Terraform
	return module.NewLoader(module.Config{Files: repository.fs(), Fetcher: served, Identify: identify, Sums: sums}).Tree(context.Background(), root).Remotes
}

func TestWhereCallsAreWritten(t *testing.T) {
	repository := files{
		"root/main.tf":     calls("a", `"outer" # v1.0.0`, `version = "1"`) + calls("b", `"./../lib"`) + calls("c", `"leaf" # v2.0.0`),
		"root/override.tf": calls("c", `"leaf" # v3.0.0`),
		"root/link.tf":     "-> ../shared/calls.tf",
		"shared/calls.tf":  calls("d", `"down" # v4.0.0`),
		"lib/main.tf.json": `{"module": {"e": {"source": "leaf"}}}`,
	}
	wrapper := syntax.Pos{File: "root/terragrunt.hcl", Line: 7}
	var got []string
	for _, r := range remotesOf(repository, module.Root{
		Source:    &module.Source{Remote: module.RemoteSource{Text: "leaf"}, Pos: wrapper, Comment: "v5.0.0"},
		Generated: []module.Generated{{Name: "z.tf", Content: []byte(calls("f", `"leaf"`)), Pos: wrapper}},
	}, true) {
		got = append(got, fmt.Sprintf("%v %s own=%t dir=%s claim=%s sum=%s outage=%t", r.Names, r.CallPos, r.InRepository, r.CallDir, r.Claim, r.Sum, r.Outage))
	}
	if diff := cmp.Diff([]string{
		"[] root/terragrunt.hcl:7 own=true dir= claim=v5.0.0 sum=h1:sum outage=false",
		"[d] shared/calls.tf:2 own=true dir=root claim= sum= outage=true",
		"[a] root/main.tf:3 own=true dir=root claim=v1.0.0 sum=h1:sum outage=false",
		"[c] root/override.tf:2 own=true dir=root claim=v3.0.0 sum=h1:sum outage=false",
		"[f] root/terragrunt.hcl:7 own=true dir= claim= sum=h1:sum outage=false",
		"[a inner] in.tf:2 own=false dir= claim= sum=h1:sum outage=false",
		"[b e] lib/main.tf.json:1 own=true dir=lib claim= sum=h1:sum outage=false",
	}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestVersionThatACommentClaims(t *testing.T) {
	for after, want := range map[string]string{
		"# v1.2.3": "v1.2.3", "#1.2.3\r": "1.2.3", "// v2": "v2", "/* v1.2.3-rc.1 */": "v1.2.3-rc.1", "# tag=v1.2.3": "v1.2.3", "# frozen: vpc/v1.2.3": "vpc/v1.2.3",
		"# commit hash of version 5.0.0.": "5.0.0", "# v1.2.3, the last with IPv4": "v1.2.3",
		"": "", "\n# v1.2.3": "", "# TODO: move to v2.0.0": "", "# 12 subnets": "", "# 10.0.0.0/8": "", "# v1.2.x": "",
	} {
		for _, text := range []string{calls("a", `"leaf" `+after), `module "a" { source = "leaf" } ` + after} {
			if got := remotesOf(files{"root/main.tf": text}, module.Root{}, false)[0]; got.Claim != want || got.Sum != "" {
				t.Errorf("%q: got %+v, want %q", text, got, want)
			}
		}
	}
}

func TestPrintedRemoteHoldsNoSource(t *testing.T) {
	remote := remotesOf(files{"root/main.tf": calls("a", `"secret"`)}, module.Root{}, false)[0]
	if printed := fmt.Sprintf("%v %#v", remote, remote); strings.Contains(printed, "secret") || remote.Source().Text != "secret" {
		t.Errorf("printed as %s, with the source %v", printed, remote.Source())
	}
}
