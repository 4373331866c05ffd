package modfetch

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/remote/cache"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/terragrunt"
)

const (
	widgets      = "terraform.d/plugins/registry.terraform.io/acme/widget/"
	widgetZip    = widgets + "terraform-provider-widget_1.0.0_linux_amd64.zip"
	widgetFolder = widgets + "2.0.0/darwin_arm64"
	binary       = "the planted binary"
	// binaryH1 is the h1 of a package whose one file, named p, holds binary.
	binaryH1 = "h1:GjshIeVV1vGTL+Vvmbepa9IQk7fAjagw7BPBHS2ECvc="
)

func withPlugins(dir string) files {
	return files{
		dir + "main.tf":                       marked("net"),
		dir + "terraform.d/plugins/README.md": "",
		dir + widgetZip:                       string(zipOf(files{"p": binary})),
		dir + widgetFolder + "/p":             binary,
	}
}

func describePlugins(tree module.Tree) []string {
	var lines []string
	for _, p := range tree.Plugins {
		lines = append(lines, fmt.Sprintf("%s: %s %s %s %s %s", p.Pos, p.Address, p.Version, p.Platform, p.H1, p.Path))
	}
	return lines
}

func wantPlugins(t *testing.T, what string, tree module.Tree, pos, dir string) {
	t.Helper()
	want := []string{
		pos + ": registry.terraform.io/acme/widget 2.0.0 darwin_arm64 " + binaryH1 + " " + dir + widgetFolder,
		pos + ": registry.terraform.io/acme/widget 1.0.0 linux_amd64 " + binaryH1 + " " + dir + widgetZip,
	}
	if diff := cmp.Diff(want, describePlugins(tree)); diff != "" || !tree.Complete() {
		t.Errorf("%s: unread %v %v (-want +got):\n%s", what, tree.Unread, tree.UnreadPlugins, diff)
	}
}

func unitFrom(t *testing.T, f *Fetcher, source string) module.Tree {
	root := module.Root{Dir: ".", Engine: provider.Terraform}
	root.Source = &module.Source{Remote: module.RemoteSource{Text: source}, Pos: syntax.Pos{File: "terragrunt.hcl", Line: 2}}
	return module.NewLoader(module.Config{Files: fstest.MapFS{}, Fetcher: f}).Tree(t.Context(), root)
}

func TestPluginsOfAUnitsSource(t *testing.T) {
	t.Parallel()
	content := withPlugins("net/")
	content["other/main.tf"] = marked("other")
	// The skeleton of a folder with JSON is withheld, which must not lose its plugins.
	maps.Copy(content, withPlugins("json/"))
	content["json/more.tf.json"] = "{}"
	source := gittest.Init(t)
	id := source.Commit("first", content)
	repositories := gittest.NewServer(t)
	repositories.Add("net", source)
	server := registrytest.New(t)
	server.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: content})
	config, cacheDir := newConfig(t, server.CertFile()), t.TempDir()
	config.Cache = cache.Open(cacheDir)
	for _, form := range []string{"git::" + repositories.URL + "/net//%s?ref=" + id, "acme/net/aws//%s", server.ServeFile("n.tar", tarOf(t, content)) + "//%s?archive=tar"} {
		net := fmt.Sprintf(form, "net")
		wantPlugins(t, "cold "+net, unitFrom(t, newRun(t, config, server), net), "terragrunt.hcl:2", "net/")
		wantPlugins(t, "offline "+net, unitFrom(t, New(offline(config)), net), "terragrunt.hcl:2", "net/")
		if other := unitFrom(t, New(offline(config)), fmt.Sprintf(form, "other")); len(other.Plugins) > 0 || !other.Complete() {
			t.Errorf("%s: another folder has %v, %v", form, other.Plugins, other.Unread)
		}
		if withheld := unitFrom(t, New(offline(config)), fmt.Sprintf(form, "json")); withheld.Complete() {
			t.Errorf("%s: a withheld folder is complete offline", form)
		}
		wantPlugins(t, "warm and withheld", unitFrom(t, newRun(t, config, server), fmt.Sprintf(form, "json")), "terragrunt.hcl:2", "json/")
	}
	wantNowhere(t, binary, cacheDir)

	caller := fstest.MapFS{"main.tf": {Data: []byte(`module "m" { source = "acme/net/aws//net" }`)}}
	tree := module.NewLoader(module.Config{Files: caller, Fetcher: New(offline(config))}).Tree(t.Context(), module.Root{Dir: ".", Engine: provider.Terraform})
	if len(tree.Plugins) > 0 || !tree.Complete() {
		t.Errorf("the engine does not run in a called module, but it has %v, %v", tree.Plugins, tree.Unread)
	}
}

func TestPluginsOfAStacksTemplates(t *testing.T) {
	t.Parallel()
	server := registrytest.New(t)
	unit := func(source string) string {
		return "unit \"a\" {\n  source = \"" + source + "\"\n  path = \"a\"\n  no_dot_terragrunt_stack = true\n}\n"
	}
	planted, outer := withPlugins(""), withPlugins("a/")
	planted[terragrunt.FileName] = ""
	outer[terragrunt.StackFileName] = unit(server.ServeFile("plain.zip", zipOf(files{terragrunt.FileName: ""})))
	for dir, text := range map[string]string{
		"":   unit(server.ServeFile("planted.zip", zipOf(planted))),
		"a/": "stack \"s\" {\n  source = \"" + server.ServeFile("outer.zip", zipOf(outer)) + "\"\n  path = \"s\"\n}\n",
	} {
		repository := fstest.MapFS{terragrunt.StackFileName: {Data: []byte(text)}}
		loader := module.NewLoader(module.Config{Files: repository, Fetcher: New(newConfig(t, server.CertFile()))})
		reader := terragrunt.NewReader(repository, []string{terragrunt.StackFileName}, nil)
		stack := reader.Stack(terragrunt.StackFileName, func(dir string, source module.RemoteSource) (module.Package, bool) {
			return loader.Package(t.Context(), dir, source)
		})
		root := reader.Generated(stack.Units[0]).Root
		root.Engine = provider.Terraform
		wantPlugins(t, text, loader.Tree(t.Context(), root), terragrunt.StackFileName+":2", dir)
	}
}

func TestPluginsThatCannotBeReadAreNeverSilent(t *testing.T) {
	t.Parallel()
	source := gittest.Init(t)
	content := files{"damaged/" + widgetZip: "no zip", "linked/main.tf": "", "submodule/main.tf": ""}
	maps.Copy(content, withPlugins("real/"))
	for i := range maxPlugins + 1 {
		content[fmt.Sprintf("zz-many/%s1.0.%d/linux_amd64/p", widgets, i)] = binary
	}
	source.Symlink("linked/terraform.d", "../real/terraform.d")
	source.Symlink("outside/terraform.d", "../../elsewhere")
	source.Symlink("deep/"+widgetFolder, "/opt/elsewhere")
	source.Commit("first", content)
	source.Git("update-index", "--add", "--cacheinfo", "160000,"+strings.Repeat("1", 40)+",submodule/terraform.d")
	source.Git("commit", "--quiet", "--message", "second")
	config := newConfig(t, "")
	config.AllowLocal = true
	causes := map[string]string{"damaged": "linux_amd64.zip: ", "outside": "leads outside", "deep": "leads outside", "submodule": "submodule", "zz-many": "limit of 100 packages"}
	for _, f := range []*Fetcher{New(config), New(offline(config))} {
		for _, dir := range slices.Sorted(maps.Keys(causes)) {
			tree := unitFrom(t, f, "git::"+source.URL()+"//"+dir)
			isReported := len(tree.UnreadPlugins) == 1 && strings.Contains(tree.UnreadPlugins[0].Message, causes[dir])
			if !isReported || tree.Complete() || len(tree.Unread) > 0 {
				t.Errorf("%s: got %v and %v, want only unread plugins with %q", dir, tree.UnreadPlugins, tree.Unread, causes[dir])
			}
		}
		wantPlugins(t, "through a link", unitFrom(t, f, "git::"+source.URL()+"//linked"), "terragrunt.hcl:2", "linked/")
	}
}
