package oracle

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/tf/provider"
)

var (
	engines   = []provider.Engine{provider.Terraform, provider.OpenTofu}
	platforms = testkit.Platforms()
	// versions are published for every provider.
	versions = []string{"0.9.0", "1.0.0", "1.2.0", "1.2.5", "2.0.0-rc1", "2.0.0", "2.4.0", "2.9.1", "3.0.0", "5.42.0", "5.99.1", "6.1.0", "10.0.0", "11.0.0-beta1"}
)

// The root's folder and lock file in every checkout.
const rootDir, rootLock = "root", "root/" + testkit.Lock

type files = testkit.Files

// world is that of a user of one engine.
type world struct {
	*testkit.World
	engine provider.Engine
}

func forEachEngine(t *testing.T, test func(t *testing.T, w world)) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine.Command(), func(t *testing.T) {
			w := world{testkit.NewWorld(t), engine}
			w.Registry.PublishAny(versions...)
			test(t, w)
		})
	}
}

// checkout is a world in a new plain folder that holds a root.
type checkout struct{ world }

func (w world) checkout(t *testing.T, content files) checkout {
	t.Helper()
	return checkout{world{w.InFolder(t, content), w.engine}}
}

func (c checkout) root() string { return c.Path(rootDir) }

// lock returns "" if there is none.
func (c checkout) lock() string {
	c.T.Helper()
	if _, err := os.Stat(c.Path(rootLock)); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return c.Read(rootLock)
}

func (c checkout) withLock(text string) checkout {
	c.T.Helper()
	c.Write(files{rootLock: text})
	return c
}

// cleaned removes what an engine has installed.
func (c checkout) cleaned() checkout {
	c.T.Helper()
	c.Remove(rootDir + "/.terraform")
	return c
}

// guard runs lock-guard on the root, and asserts that it exits with 1 if it reports an error and with 0 if not.
func (c checkout) guard(args ...string) testkit.Report {
	c.T.Helper()
	report := c.JSON(append(args, "--engine", string(c.engine), rootDir)...)
	if report.Code != min(len(report.Rules("error")), 1) {
		c.T.Fatalf("lock-guard %q: exit %d\n%s", args, report.Code, report.Output)
	}
	return report
}

// lockByEngine has the real engine lock the root for the four platforms. If its init fails, it returns the output.
func (c checkout) lockByEngine(engine enginetest.Engine) (failure string) {
	c.T.Helper()
	if output, ok := engine.Run(c.T, c.root(), "init", "-backend=false"); !ok {
		return output
	}
	if c.lock() == "" {
		return ""
	}
	locking := c
	if tests, _ := fs.Glob(os.DirFS(c.root()), "*test*"); c.engine == provider.OpenTofu && len(tests) > 0 {
		// OpenTofu's providers lock ignores tests, and its init is right. So it is given a root that needs just what init locked.
		locking = c.checkout(c.T, files{rootDir + "/main.tf": requiringAllOf(c.lock())}).withLock(c.lock())
	}
	args := []string{"providers", "lock"}
	for _, platform := range platforms {
		args = append(args, "-platform="+platform)
	}
	engine.Must(c.T, locking.root(), args...)
	c.withLock(locking.lock())
	return ""
}

func requiringAllOf(lock string) string {
	text := "terraform {\nrequired_providers {\n"
	_, entries := testkit.SplitLock(lock)
	for i, e := range entries {
		text += fmt.Sprintf("p%d = {\nsource = %q\n", i, e.Address)
		if e.Constraints != "" {
			text += fmt.Sprintf("version = %q\n", e.Constraints)
		}
		text += "}\n"
	}
	return text + "}\n}\n"
}
