package pulls

import (
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// oracle puts questions to the real programs, while every host is healthy and the token is set.
//
// Few distinct questions remain once a folder's steps are taken apart:
//   - Terragrunt only arranges files, so layOut learns a unit's working folder whatever the files hold.
//   - suitability asks whether the lock's providers and versions suit the configuration, with no hashes in the lock.
//   - probe asks whether one entry's package is accepted on one platform.
//
// confirm holds this method against the programs' verdict on whole checkouts.
type oracle struct {
	hosts   *hosts
	memo    *memo
	engines map[provider.Engine]enginetest.Engine
	// terragrunt runs each engine, and stager runs stubScript in its place.
	terragrunt map[provider.Engine]enginetest.Engine
	stager     enginetest.Engine

	engineRuns, terragruntRuns atomic.Int64
}

func newOracle(t *testing.T, repositories http.Handler) *oracle {
	o := &oracle{
		hosts:   startHosts(t, repositories, true),
		memo:    &memo{dir: *memoDir, salt: fmt.Sprint(releases, moduleTexts, enginetest.Platform)},
		engines: map[provider.Engine]enginetest.Engine{}, terragrunt: map[provider.Engine]enginetest.Engine{},
	}
	o.publishProbe()
	for _, engine := range engines {
		o.engines[engine] = enginetest.NewEngine(t, engine.Command(), o.hosts.env)
		o.terragrunt[engine] = o.wrapping(t, engine.Command())
		o.memo.salt += o.engines[engine].Must(t, t.TempDir(), "version")
	}
	stub := filepath.Join(t.TempDir(), "terraform")
	enginetest.WriteProgram(t, stub, []byte(stubScript))
	o.stager = o.wrapping(t, stub)
	o.memo.salt += o.stager.Must(t, t.TempDir(), "--version")
	return o
}

// wrapping returns a Terragrunt that runs program, whatever a unit says.
func (o *oracle) wrapping(t *testing.T, program string) enginetest.Engine {
	env := maps.Clone(o.hosts.env)
	maps.Copy(env, map[string]string{"TG_TF_PATH": program, "TG_NO_AUTO_PROVIDER_CACHE_DIR": "true", "TG_NO_AUTO_RETRY": "true", "TG_LOG_FORMAT": "bare", "TG_NO_COLOR": "true"})
	return enginetest.NewEngine(t, "terragrunt", env)
}

func (o *oracle) effort() string {
	return fmt.Sprintf("%d runs of an engine, %d of Terragrunt", o.engineRuns.Load(), o.terragruntRuns.Load())
}

// onDisk writes a tree into a new folder.
func onDisk(t *testing.T, content tree) *gittest.Repo {
	folder := gittest.At(t, t.TempDir())
	folder.Write(content)
	return folder
}

// runner runs a command of the engine in one folder.
type runner func(args ...string) (output string, ok bool)

func (o *oracle) engineIn(t *testing.T, engine provider.Engine, dir string) runner {
	return func(args ...string) (string, bool) {
		o.engineRuns.Add(1)
		return o.engines[engine].Run(t, dir, args...)
	}
}

// outcome says which steps pass.
type outcome struct{ Init, ReadOnly, Validate bool }

// runSteps runs each init in a clean checkout, which it gets from fresh.
// The fake packages cannot be run, so validate counts as passing once it has accepted them.
func runSteps(t *testing.T, fresh func() runner) outcome {
	var result outcome
	_, result.Init = fresh()("init", "-backend=false")
	run := fresh()
	if _, result.ReadOnly = run("init", "-backend=false", "-lockfile=readonly"); !result.ReadOnly {
		return result
	}
	output, ok := run("validate")
	output = strings.Join(strings.Fields(output), " ")
	mismatches := strings.Contains(output, "does not match any of the checksums")
	if !ok && !mismatches && !strings.Contains(output, "failed to instantiate provider") {
		t.Fatalf("validate neither refuses a package nor tries to start one:\n%s", output)
	}
	result.Validate = !mismatches
	return result
}

var errorPattern = regexp.MustCompile(`(?is)\berror\b.{0,240}`)

// firstError returns the start of what a program complains of, on one line.
func firstError(output string) string {
	return strings.Join(strings.Fields(errorPattern.FindString(output)), " ")
}
