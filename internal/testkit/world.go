// Package testkit gives a test all that a user of lock-guard has: a repository,
// a registry, an environment and a cache. It is not linked into the product.
//
// It imports the command line, so a test of a product package can use it only
// from that package's _test package. The fakes below it have no such limit.
package testkit

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// World is a user's repository or plain folder, with a loopback registry, an environment and a cache.
type World struct {
	*gittest.Repo
	T        *testing.T
	Registry *registrytest.Server
	// Env is the whole environment of a run.
	Env map[string]string
	// Cwd is the current folder of a run, if that is not Dir.
	Cwd string
	// OnStderr, if set, is called with whatever a run writes to standard error.
	OnStderr func(text string)
	// Binary, if set, is a built lock-guard to start. Otherwise runs happen in the test's process.
	Binary string
}

// NewWorld makes the test parallel. It returns an empty repository on main, an empty registry and an empty cache.
func NewWorld(t *testing.T) *World {
	t.Helper()
	t.Parallel()
	w := &World{Repo: gittest.Init(t), T: t, Registry: registrytest.New(t), Env: gittest.Env(t)}
	maps.Copy(w.Env, w.Registry.Env())
	w.ForgetCache()
	w.Install()
	return w
}

// Install makes some engines the only ones that later runs find on their PATH, whatever this machine has. They cannot be run.
func (w *World) Install(engines ...provider.Engine) {
	w.T.Helper()
	own := w.T.TempDir()
	dirs := []string{own}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		has := func(command string) bool {
			_, err := exec.LookPath(filepath.Join(dir, command))
			return err == nil
		}
		switch {
		case !has(provider.Terraform.Command()) && !has(provider.OpenTofu.Command()):
			dirs = append(dirs, dir)
		case has("git"):
			// The first link stays, as the first git on the PATH does.
			_ = os.Symlink(filepath.Join(dir, "git"), filepath.Join(own, "git"))
		}
	}
	for _, engine := range engines {
		if err := os.WriteFile(filepath.Join(own, engine.Command()), nil, 0o700); err != nil {
			w.T.Fatal(err)
		}
	}
	w.Env["PATH"] = strings.Join(dirs, string(filepath.ListSeparator))
}

// In returns a world for t in another repository, such as a clone.
// It shares the registry and the cache, and has a copy of the environment.
func (w *World) In(t *testing.T, repo *gittest.Repo) *World {
	other := &World{Repo: repo, T: t, Registry: w.Registry, Env: maps.Clone(w.Env), Binary: w.Binary}
	other.Env["TMPDIR"] = t.TempDir()
	return other
}

// InFolder is In for a new folder that holds files and is not a git repository.
func (w *World) InFolder(t *testing.T, files Files) *World {
	t.Helper()
	other := w.In(t, gittest.At(t, t.TempDir()))
	other.Write(files)
	return other
}

// ForgetCache gives later runs an empty cache.
func (w *World) ForgetCache() { w.Env["XDG_CACHE_HOME"] = w.T.TempDir() }

// Configure gives later runs a CLI configuration of the registry's present host blocks, and text.
func (w *World) Configure(text string) {
	w.T.Helper()
	w.SetFile("TF_CLI_CONFIG_FILE", ReadFile(w.T, w.Registry.ConfigFile())+text)
}

// SetFile makes a variable name a new file outside the repository.
func (w *World) SetFile(variable, content string) {
	w.T.Helper()
	w.Env[variable] = filepath.Join(w.T.TempDir(), "file.tfrc")
	if err := os.WriteFile(w.Env[variable], []byte(content), 0o600); err != nil {
		w.T.Fatal(err)
	}
}

// StartBranch commits the working tree, and switches to a new branch.
func (w *World) StartBranch(name string) {
	w.T.Helper()
	w.Commit("Base", nil)
	w.Git("checkout", "--quiet", "-b", name)
}

// Engine returns the real terraform or tofu, set to use the registry. Without it, the test is skipped.
func (w *World) Engine(engine provider.Engine) enginetest.Engine {
	w.T.Helper()
	env := maps.Clone(w.Env)
	env["PATH"], env["TMPDIR"], env["GIT_SSL_CAINFO"] = os.Getenv("PATH"), w.T.TempDir(), w.Registry.CertFile()
	return enginetest.NewEngine(w.T, engine.Command(), env)
}

// Publish adds a valid release to the registry.
func (w *World) Publish(source, version string) *registrytest.Published {
	return w.Registry.Publish(registrytest.Release{Source: source, Version: version})
}

// PublishAged adds a release that is some days old, and lets later runs ask for dates.
func (w *World) PublishAged(source, version string, days int) *registrytest.Published {
	if w.Env["HTTPS_PROXY"] == "" {
		maps.Copy(w.Env, w.Registry.DatesEnv(w.T))
	}
	return w.Registry.Publish(registrytest.Release{Source: source, Version: version, Date: time.Now().AddDate(0, 0, -days)})
}

// Widget publishes acme/widget 2.4.0, and writes a root "prod" that locks it for the given platforms.
func (w *World) Widget(platforms ...string) *registrytest.Published {
	release := w.Publish("acme/widget", "2.4.0")
	w.WidgetRoot("prod", release.Hashes(platforms...)...)
	return release
}

// WidgetRoot writes a root that needs acme/widget "~> 2.4", and its WidgetLock.
func (w *World) WidgetRoot(dir string, hashes ...provider.Hash) {
	w.Write(Files{dir + "/main.tf": Root("acme/widget", "~> 2.4"), LockOf(dir): WidgetLock(hashes...)})
}

// Holds asserts the content of a file.
func (w *World) Holds(name, want string) {
	w.T.Helper()
	if diff := cmp.Diff(want, w.Read(name)); diff != "" {
		w.T.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// Requested asserts how many requests of these kinds, or of any kind, the registry has had. It then resets the count.
func (w *World) Requested(want int, kinds ...registrytest.Kind) {
	w.T.Helper()
	if got := w.Registry.Count(kinds...); got != want {
		w.T.Errorf("%d requests of %q, want %d: %v", got, kinds, want, w.Registry.Requests())
	}
	w.Registry.ResetRequests()
}

// PublishModule adds a version of a module to the registry. Its package holds a main.tf and a script.
func (w *World) PublishModule(source, version, mainTF, script string) {
	w.Registry.PublishModule(registrytest.Module{Source: source, Version: version, Files: Files{"main.tf": mainTF, "run.sh": script}})
}
