package sources

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// markPattern finds the provider by which a folder tells its revision and its name.
var markPattern = regexp.MustCompile(`acme/mark-([a-z0-9-]+)`)

func marked(revision, dir string) string {
	name := strings.TrimSuffix(revision+"-"+strings.ReplaceAll(dir, "/", "-"), "-.")
	return fmt.Sprintf("terraform {\n  required_providers {\n    mark = { source = \"acme/mark-%s\" }\n  }\n}\n", name)
}

// packageAt returns the files of a revision. The file x.md is there for a glob to match.
func packageAt(revision string) testkit.Files {
	files := testkit.Files{"x.md": "Words.\n"}
	for _, dir := range []string{".", "x", "modules", "modules/a", "modules/b"} {
		files[path.Join(dir, "main.tf")] = marked(revision, dir)
	}
	return files
}

// hosts are all that a source can reach.
type hosts struct {
	*testkit.World
	// places fills in what a source leaves open, such as a port.
	places *strings.Replacer
}

func newHosts(t *testing.T) hosts {
	w := testkit.NewWorld(t)
	server := gittest.NewServer(t)
	commits := serveRepositories(t, server)
	pages, _ := gittest.Serve(t, http.HandlerFunc(servePage))
	publishPackages(w.Registry)

	var config strings.Builder
	fmt.Fprintf(&config, "[url %q]\n", server.URL+"/")
	for _, host := range []string{"github.com", "gitlab.com", "bitbucket.org", "git.example.test"} {
		for _, form := range []string{"https://%s/", "ssh://git@%s/", "ssh://me@%s/"} {
			fmt.Fprintf(&config, "insteadOf = "+form+"\n", host)
		}
	}
	w.SetFile("GIT_CONFIG_GLOBAL", config.String())
	// Whatever is not mapped to loopback ends here.
	wall := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(wall.Close)
	maps.Copy(w.Env, map[string]string{
		"HTTPS_PROXY": wall.URL, "https_proxy": wall.URL, "HTTP_PROXY": wall.URL, "http_proxy": wall.URL, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1",
		"GIT_ALLOW_PROTOCOL": "https", "GIT_SSH_COMMAND": "false", "GIT_SSL_CAINFO": server.CertFile, "GIT_TERMINAL_PROMPT": "0",
		"TG_TF_DEFAULT_REGISTRY_HOST": w.Registry.Host(),
	})

	places := []string{"{REGISTRY}", w.Registry.Host(), "{FILES}", w.Registry.URL() + "/files", "{PAGES}", pages}
	for name, id := range commits {
		places = append(places, "{"+name+"}", id, "{short "+name+"}", id[:8])
	}
	return hosts{w, strings.NewReplacer(places...)}
}

// serveRepositories returns the commits of acme/net by name. The repository acme/one has a single folder.
func serveRepositories(t *testing.T, server *gittest.Server) map[string]string {
	repo, commits := gittest.Init(t), map[string]string{}
	commit := func(name string) { commits[name] = repo.Commit(name, packageAt(name)) }
	commit("light")
	repo.Git("tag", "v1")
	repo.Git("tag", "both")
	commit("annotated")
	repo.Git("tag", "--annotate", "--message=v2", "v2")
	repo.Git("tag", "rel/v3")
	commit("older")
	commit("main")
	repo.Git("branch", "twin")
	repo.Git("checkout", "--quiet", "-b", "topic")
	commit("topic-older")
	commit("topic")
	repo.Git("branch", "both")
	repo.Git("branch", "feature/x")
	repo.Git("checkout", "--quiet", "--detach", "main")
	commit("pull")
	repo.Git("update-ref", "refs/pull/7/head", "HEAD")
	repo.Git("checkout", "--quiet", "main")
	server.Add("acme/net", repo)

	one := gittest.Init(t)
	one.Commit("one", testkit.Files{"x/main.tf": marked("one", "x")})
	server.Add("acme/one", one)
	return commits
}

func publishPackages(registry *registrytest.Server) {
	for host, revision := range map[string]string{"": "public", registry.Host() + "/": "private"} {
		for _, version := range []string{"1.0.0", "1.1.0", "2.0.0", "3.0.0-rc1"} {
			files := packageAt(revision + strings.ReplaceAll(version, ".", ""))
			registry.PublishModule(registrytest.Module{Source: host + "acme/net/aws", Version: version, Files: files})
		}
		registry.PublishModule(registrytest.Module{Source: host + "acme/git/aws", Version: "1.0.0", Location: "git::https://git.example.test/acme/net.git?ref=v1"})
		registry.PublishModule(registrytest.Module{Source: host + "acme/sub/aws", Version: "1.0.0", Files: packageAt(revision + "sub"), Subdir: "modules"})
	}
	for name, files := range map[string]testkit.Files{"net.zip": packageAt("zip"), "net": packageAt("bare"), "one.zip": {"x/main.tf": marked("onezip", "x")}} {
		content := map[string][]byte{}
		for file, text := range files {
			content[file] = []byte(text)
		}
		archive := registrytest.Zip(content)
		registry.ServeFile(name, archive)
		registry.ServeFile(name+".sums", fmt.Appendf(nil, "%x  other.zip\n%x *%s\n", sha256.Sum256(nil), sha256.Sum256(archive), name))
		registry.ServeFile(name+".bsd", fmt.Appendf(nil, "SHA256 (%s) = %x\r\n", name, sha256.Sum256(archive)))
		registry.ServeFile(name+".bare", fmt.Appendf(nil, "%x\n", sha256.Sum256(archive)))
		registry.ServeFile(name+".open", fmt.Appendf(nil, "%x", sha256.Sum256(archive)))
		registry.ServeFile(name+".false", fmt.Appendf(nil, "%x  %s\n", sha256.Sum256(nil), name))
	}
}

// servePage answers /header and /meta, and the same with 2 MB of text below /large.
func servePage(w http.ResponseWriter, r *http.Request) {
	const location = "git::https://git.example.test/acme/net.git?ref=v2"
	switch path.Base(r.URL.Path) {
	case "header":
		w.Header().Set("X-Terraform-Get", location)
	case "meta":
		fmt.Fprintf(w, `<html><head><meta name="terraform-get" content=%q /></head><body>`, location)
	}
	if path.Dir(r.URL.Path) == "/large" {
		_, _ = io.WriteString(w, strings.Repeat("Some words. ", 2<<20/12))
	}
}
