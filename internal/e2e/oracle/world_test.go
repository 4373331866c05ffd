package oracle

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/cli"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

var (
	engines   = []provider.Engine{provider.Terraform, provider.OpenTofu}
	platforms = []string{"darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"}
	// versions are published for every provider.
	versions = []string{"0.9.0", "1.0.0", "1.2.0", "1.2.5", "2.0.0-rc1", "2.0.0", "2.4.0", "2.9.1", "3.0.0", "5.42.0", "5.99.1", "6.1.0", "10.0.0", "11.0.0-beta1"}
)

// rootDir is the root's folder in every checkout.
const rootDir = "root"

// files maps slash paths to contents. A content of the form "-> TARGET" is a link.
type files map[string]string

func (f files) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(f)) {
		fmt.Fprintf(&text, "-- %s --\n%s\n", name, strings.TrimSuffix(f[name], "\n"))
	}
	return text.String()
}

// world is a registry, and a user of one engine.
type world struct {
	engine   provider.Engine
	registry *registrytest.Server
	env      map[string]string
}

func forEachEngine(t *testing.T, test func(t *testing.T, w world)) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine.Command(), func(t *testing.T) {
			t.Parallel()
			w := world{engine: engine, registry: registrytest.New(t), env: gittest.Env(t)}
			w.registry.PublishAny(versions...)
			maps.Copy(w.env, w.registry.Env())
			w.env["GIT_SSL_CAINFO"], w.env["XDG_CACHE_HOME"] = w.registry.CertFile(), t.TempDir()
			test(t, w)
		})
	}
}

func (w world) realEngine(t *testing.T) enginetest.Engine {
	t.Helper()
	return enginetest.NewEngine(t, w.engine.Command(), w.env)
}

// checkout is a fresh folder that holds a root.
type checkout struct {
	world
	t   *testing.T
	top string
}

func (w world) checkout(t *testing.T, content files) checkout {
	t.Helper()
	c := checkout{world: w, t: t, top: t.TempDir()}
	for name, text := range content {
		path := filepath.Join(c.top, filepath.FromSlash(name))
		c.must(os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(text, "-> "); isLink {
			c.must(os.Symlink(target, path))
		} else {
			c.must(os.WriteFile(path, []byte(text), 0o644))
		}
	}
	return c
}

func (c checkout) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c checkout) root() string { return filepath.Join(c.top, rootDir) }

// lock returns "" if there is none.
func (c checkout) lock() string {
	c.t.Helper()
	src, err := os.ReadFile(filepath.Join(c.root(), lockfile.Name))
	if !errors.Is(err, fs.ErrNotExist) {
		c.must(err)
	}
	return string(src)
}

func (c checkout) withLock(text string) checkout {
	c.t.Helper()
	c.must(os.WriteFile(filepath.Join(c.root(), lockfile.Name), []byte(text), 0o644))
	return c
}

// cleaned removes what an engine has installed.
func (c checkout) cleaned() checkout {
	c.t.Helper()
	c.must(os.RemoveAll(filepath.Join(c.root(), ".terraform")))
	return c
}

type finding struct {
	Rule, Severity, Message, File, Provider string
	Line                                    int
	Platforms                               []string
}

type report struct {
	Findings []finding
	Changed  []string
}

// rules lists the rules of the findings of a severity.
func (r report) rules(severity string) []string {
	var rules []string
	for _, f := range r.Findings {
		if f.Severity == severity {
			rules = append(rules, f.Rule)
		}
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

// guard runs lock-guard on the root.
func (c checkout) guard(args ...string) report {
	c.t.Helper()
	var stdout, stderr bytes.Buffer
	args = append(args, "--engine", string(c.engine), "--format", "json", rootDir)
	code := cli.Main(c.t.Context(), cli.Process{Args: args, Env: c.env, Dir: c.top, Stdout: &stdout, Stderr: &stderr})
	var r report
	if err := json.Unmarshal(stdout.Bytes(), &r); err != nil || code != min(len(r.rules("error")), 1) {
		c.t.Fatalf("lock-guard %q: exit %d, %v\n%s%s", args, code, err, &stdout, &stderr)
	}
	return r
}

// lockByEngine has the real engine lock the root for the four platforms. If its init fails, it returns the output.
func (c checkout) lockByEngine(engine enginetest.Engine) (failure string) {
	c.t.Helper()
	if output, ok := engine.Run(c.t, c.root(), "init", "-backend=false"); !ok {
		return output
	}
	if c.lock() == "" {
		return ""
	}
	locking := c
	if tests, _ := fs.Glob(os.DirFS(c.root()), "*test*"); c.engine == provider.OpenTofu && len(tests) > 0 {
		// OpenTofu's providers lock ignores tests, and its init is right. So it is given a root that needs just what init locked.
		locking = c.checkout(c.t, files{rootDir + "/main.tf": requiringAllOf(c.lock())}).withLock(c.lock())
	}
	args := []string{"providers", "lock"}
	for _, platform := range platforms {
		args = append(args, "-platform="+platform)
	}
	engine.Must(c.t, locking.root(), args...)
	c.withLock(locking.lock())
	return ""
}

func requiringAllOf(lock string) string {
	text := "terraform {\nrequired_providers {\n"
	_, entries := splitLock(lock)
	for i, e := range entries {
		text += fmt.Sprintf("p%d = {\nsource = %q\n", i, e.address)
		if e.constraints != "" {
			text += fmt.Sprintf("version = %q\n", e.constraints)
		}
		text += "}\n"
	}
	return text + "}\n}\n"
}
