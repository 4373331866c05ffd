package modfetch

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

func callOf(name, source string) string {
	return fmt.Sprintf("module %q {\n  source = %q\n}\n", name, source)
}

// packageFiles has what an install may change or leave out.
func packageFiles() files {
	return files{
		"main.tf": "# top\n", "sub/main.tf": "# sub\n", "sub/run.sh": "one\ntwo\n", "dos.txt": "one\r\ntwo\r\n", "data.bin": "\x00\r\n\n\r", "a name é.txt": "",
		".dot": "dot\n", ".github/notes.md": "notes\n", "sub/.deep": "deep\n",
	}
}

func zipWithLink(t *testing.T) []byte {
	t.Helper()
	content := fstest.MapFS{"main.tf": {Mode: 0o644}, "link": {Data: []byte("main.tf"), Mode: fs.ModeSymlink | 0o644}}
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for name, file := range content {
		header := &zip.FileHeader{Name: name}
		header.SetMode(file.Mode)
		entry, err := writer.CreateHeader(header)
		if err == nil {
			_, err = entry.Write(file.Data)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// publishEveryKind serves packages of each kind, and returns their sources by the name of a call.
func publishEveryKind(t *testing.T, registry *registrytest.Server) map[string]string {
	t.Helper()
	library := gittest.Init(t)
	libraryID := library.Commit("first", packageFiles())
	source := gittest.Init(t)
	source.Write(files{"file-link": "-> sub/run.sh", "folder-link": "-> sub", "dangling": "-> absent", ".gitattributes": "*.sh text eol=crlf\n"})
	source.Write(files{".gitmodules": "[submodule \"a\"]\npath = lib\nurl = ../lib\n[submodule \"b\"]\npath = skipped\nurl = ../lib\nupdate = none\n"})
	plain := source.Commit("first", packageFiles())
	for _, dir := range []string{"lib", "skipped"} {
		source.Git("update-index", "--add", "--cacheinfo", "160000,"+libraryID+","+dir)
	}
	source.Git("commit", "--quiet", "--message=submodules")
	source.Git("tag", "--annotate", "--message=v1", "v1")
	source.Git("tag", "plain", plain)
	source.Git("branch", "v2", plain)
	repositories := gittest.NewServer(t)
	repositories.Add("net", source)
	repositories.Add("lib", library)
	repository := "git::" + repositories.URL + "/net"

	archive := registry.ServeFile("net.zip", zipOf(packageFiles()))
	link := tar.Header{Typeflag: tar.TypeSymlink, Name: "link", Linkname: "main.tf", Mode: 0o644}
	pages, _ := gittest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Terraform-Get", archive+"/"+r.URL.Path)
	}))
	registry.PublishModule(registrytest.Module{Source: "acme/zip/aws", Version: "v1.0.0", Files: packageFiles(), Subdir: "sub"})
	registry.PublishModule(registrytest.Module{Source: "acme/git/aws", Version: "1.0.0", Location: repository + "?ref=plain"})
	registry.PublishModule(registrytest.Module{Source: "acme/outer/aws", Version: "1.0.0", Files: files{"main.tf": callOf("inner", repository+"//sub?ref=plain")}})
	return map[string]string{
		"registry": "acme/zip/aws", "registry_again": "acme/zip/aws", "registry_git": "acme/git/aws//sub", "outer": "acme/outer/aws",
		"tag": repository + "?ref=v1", "tag_again": repository + "//sub?ref=v1", "shallow": repository + "?ref=plain&depth=1",
		"commit": repository + "?ref=" + plain, "short": repository + "?ref=" + plain[:8],
		"branch": repository + "?ref=v2", "branch_again": repository + "?ref=v2", "no_ref": "git::" + repositories.URL + "/lib",
		"zip": archive, "zip_again": archive + "//sub", "query": archive + "?v=1&id=a%20b&sig=secret", "page": pages + "/sub",
		"zip_link": registry.ServeFile("link.zip", zipWithLink(t)),
		"tar":      registry.ServeFile("net.tar.gz", compressed(t, tarGzipFormat, tarOf(t, packageFiles(), link))),
	}
}

func readInstalledByCall(t *testing.T, root InstalledRoot) map[string]InstalledPackage {
	t.Helper()
	packages, err := ReadInstalled(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	byCall := map[string]InstalledPackage{}
	for _, pkg := range packages {
		byCall[pkg.Call] = pkg
	}
	return byCall
}

func TestRealEnginesInstallWhatWeHash(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		engine   provider.Engine
		autocrlf bool
	}{{provider.Terraform, false}, {provider.Terraform, true}, {provider.OpenTofu, false}, {provider.OpenTofu, true}} {
		t.Run(fmt.Sprintf("%s autocrlf=%t", c.engine, c.autocrlf), func(t *testing.T) {
			t.Parallel()
			registry := registrytest.New(t)
			sources := publishEveryKind(t, registry)
			env := registry.Env()
			maps.Copy(env, map[string]string{
				"GIT_SSL_CAINFO": registry.CertFile(), "GIT_CONFIG_NOSYSTEM": "1",
				"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.autocrlf", "GIT_CONFIG_VALUE_0": fmt.Sprint(c.autocrlf),
			})
			if c.autocrlf {
				env["TF_DATA_DIR"] = map[provider.Engine]string{provider.Terraform: "../data", provider.OpenTofu: t.TempDir()}[c.engine]
			}
			top := gittest.At(t, t.TempDir())
			top.Write(files{"root/local.tf": callOf("local", "./local"), "root/local/main.tf": ""})
			for name, source := range sources {
				top.Write(files{"root/" + name + ".tf": callOf(name, source)})
			}
			root := InstalledRoot{Dir: top.Path("root"), Engine: c.engine, Env: env, SpelledOut: func(string) bool { return true }}
			enginetest.NewEngine(t, c.engine.Command(), env).Must(t, root.Dir, "get")

			installed := readInstalledByCall(t, root)
			f := newRun(t, newConfig(t, registry.CertFile()), registry)
			loader := module.NewLoader(module.Config{Files: os.DirFS(top.Dir), Fetcher: f, Identify: Identify, Sums: true})
			remotes := loader.Tree(t.Context(), module.Root{Dir: "root", Engine: c.engine}).Remotes
			if len(remotes) != len(sources)+1 || len(installed) != len(remotes) {
				t.Fatalf("%d calls, and %d installed: %v", len(remotes), len(installed), installed)
			}
			wantInstalledAsServed(t, installed, remotes)
			wantEditsSeen(t, root, installed, c.autocrlf)
		})
	}
}

func wantInstalledAsServed(t *testing.T, installed map[string]InstalledPackage, remotes []module.Remote) {
	t.Helper()
	for _, remote := range remotes {
		call, want := strings.Join(remote.Names, "."), remote.Lock
		// Only a walk of the tree finds that.
		want.Calls = false
		if want.Ref == module.RefRange {
			want.Ref = module.RefExact
		}
		// Terraform copies this one from the registry's package at the same address, without its clone.
		if call == "outer.inner" && installed[call].Ref == module.RefUnknown {
			want.Ref = module.RefUnknown
		}
		if got := installed[call].Lock; got != want || (got.Sum == "") != want.Ref.Floats() {
			t.Errorf("%s:\ninstalled %+v\n   served %+v", call, got, want)
		}
	}
}

// wantEditsSeen changes one byte of a package, and adds files as a module that writes into its own folder would.
func wantEditsSeen(t *testing.T, root InstalledRoot, installed map[string]InstalledPackage, autocrlf bool) {
	t.Helper()
	folder := gittest.At(t, root.Dir)
	if filepath.IsAbs(installed["tag"].Dir) {
		folder.Dir = ""
	}
	if converted := strings.Contains(folder.Read(path.Join(installed["commit"].Dir, "main.tf")), "\r\n"); converted != autocrlf {
		t.Errorf("git converted line ends: %t", converted)
	}
	folder.Write(files{
		path.Join(installed["zip"].Dir, "sub/run.sh"):        "one\ntwO\n",
		path.Join(installed["tag"].Dir, "lambda.zip"):        "built by the module",
		path.Join(installed["tar"].Dir, ".build/lambda.zip"): "built by the module",
	})
	for call, now := range readInstalledByCall(t, root) {
		if changed := now.Sum != installed[call].Sum; changed != (call == "zip" || call == "tag") {
			t.Errorf("%s has changed: %t", call, changed)
		}
	}
}

func TestRealTerragruntWorkingFolder(t *testing.T) {
	t.Parallel()
	terragrunt, tofu := enginetest.Program(t, "terragrunt"), enginetest.Program(t, "tofu")
	registry := registrytest.New(t)
	archive := registry.ServeFile("net.zip", zipOf(packageFiles()))
	source := gittest.Init(t)
	source.Commit("first", files{"sub/main.tf": callOf("net", archive)})
	unit := gittest.At(t, t.TempDir())
	unit.Write(files{"terragrunt.hcl": fmt.Sprintf("terraform {\n  source = %q\n}\n", "git::"+source.URL()+"//sub?ref=main")})
	config := newConfig(t, registry.CertFile())
	get := exec.CommandContext(t.Context(), terragrunt, "run", "--no-auto-init", "--", "get")
	get.Dir, get.Env = unit.Dir, append(registry.Environ(), "TG_TF_PATH="+tofu, "PATH="+config.Env["PATH"], "HOME="+config.Env["HOME"])
	if output, err := get.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	const earlier = ".terragrunt-cache/0/0/.terraform/modules/modules.json"
	unit.Write(files{earlier: "{}"})
	if err := os.Chtimes(unit.Path(earlier), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	want, _ := fetchLock(t, New(config), withSum(archive, ""))
	got := readInstalledByCall(t, InstalledRoot{Dir: unit.Dir, Engine: provider.OpenTofu, Terragrunt: true, SpelledOut: func(string) bool { return true }})["net"]
	if got.Lock != want || want.Sum == "" || unit.Read(got.Dir+"/main.tf") != "# top\n" {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestInstallsThatCannotBeHashed(t *testing.T) {
	top := gittest.At(t, t.TempDir())
	root := InstalledRoot{Dir: top.Dir, Engine: provider.Terraform}
	for _, terragrunt := range []bool{false, true} {
		if _, err := ReadInstalled(t.Context(), InstalledRoot{Dir: top.Dir, Terragrunt: terragrunt}); !errors.Is(err, ErrNoManifest) {
			t.Errorf("before init: %v", err)
		}
	}
	const manifest = ".terraform/modules/modules.json"
	top.Write(files{manifest: "{"})
	if _, err := ReadInstalled(t.Context(), root); err == nil || !strings.Contains(err.Error(), "cannot read "+manifest) {
		t.Errorf("a damaged manifest: %v", err)
	}
	top.Write(files{".terraform/modules/away/main.tf": "", manifest: `{"Modules": [
		{"Key": "away", "Source": "https://example.test/a.zip", "Dir": "elsewhere"},
		{"Key": "gone", "Source": "https://example.test/a.zip", "Dir": ".terraform/modules/gone"},
		{"Key": "bare", "Source": "registry.terraform.io/acme/net/aws", "Dir": ".terraform/modules/bare"},
		{"Key": "odd", "Source": "secret", "Dir": ".terraform/modules/odd"},
		{"Key": "s3", "Source": "s3::https://example.test/a.zip", "Dir": ".terraform/modules/s3"}
	]}`})
	installed := readInstalledByCall(t, root)
	for call, part := range map[string]string{"away": "another folder", "gone": "cannot be hashed", "bare": "no version", "odd": "source cannot be read"} {
		if got := installed[call]; got.Sum != "" || !strings.Contains(got.NoSum, part) {
			t.Errorf("%s: got %+v, want %q", call, got, part)
		}
	}
	if got := installed["s3"]; got.Dir != ".terraform/modules/s3" || got.Sum != "" || got.NoSum != "" {
		t.Errorf("a source that is never downloaded: %+v", got)
	}
}
