package cli_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/cli"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

const (
	lock     = ".terraform.lock.hcl"
	tfHost   = "registry.terraform.io"
	tofuHost = "registry.opentofu.org"
)

var four = []string{"darwin_amd64", "darwin_arm64", "linux_amd64", "linux_arm64"}

type files = map[string]string

// world is a user's repository, cache and registry.
type world struct {
	*gittest.Repo
	t        *testing.T
	registry *registrytest.Server
	env      map[string]string
	// cwd is the current folder, if not the repository's top.
	cwd string
	// onStderr is called whenever the run writes to standard error.
	onStderr func()
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{Repo: gittest.Init(t), t: t, registry: registrytest.New(t), env: gittest.Env(t)}
	maps.Copy(w.env, w.registry.Env())
	w.env["TMPDIR"] = t.TempDir()
	w.forgetCache()
	return w
}

func (w *world) forgetCache() { w.env["XDG_CACHE_HOME"] = w.t.TempDir() }

func (w *world) publish(source, version string) *registrytest.Published {
	return w.registry.Publish(registrytest.Release{Source: source, Version: version})
}

// widget publishes acme/widget 2.4.0, and writes a root "prod" that needs it and locks the given platforms.
func (w *world) widget(platforms ...string) *registrytest.Published {
	release := w.publish("acme/widget", "2.4.0")
	w.widgetRoot("prod", release.Hashes(platforms...)...)
	return release
}

func (w *world) widgetRoot(dir string, hashes ...provider.Hash) {
	w.Write(files{dir + "/main.tf": root("acme/widget", "~> 2.4"), dir + "/" + lock: widgetLock(hashes...)})
}

func widgetLock(hashes ...provider.Hash) string {
	return locked(entry(tfHost+"/acme/widget", "2.4.0", "~> 2.4", hashes...))
}

// requiring returns a required_providers block for pairs of source and constraint.
func requiring(pairs ...string) string {
	text := "  required_providers {\n"
	for pair := range slices.Chunk(pairs, 2) {
		name := pair[0][strings.LastIndex(pair[0], "/")+1:]
		if pair[1] == "" {
			text += fmt.Sprintf("    %s = { source = %q }\n", name, pair[0])
		} else {
			text += fmt.Sprintf("    %s = { source = %q, version = %q }\n", name, pair[0], pair[1])
		}
	}
	return text + "  }\n"
}

// root returns a root module whose first requirement stands on line 5.
func root(pairs ...string) string {
	return "terraform {\n  required_version = \">= 1.5\"\n  backend \"local\" {}\n" + requiring(pairs...) + "}\n"
}

// child returns a module whose first requirement stands on line 3.
func child(pairs ...string) string { return "terraform {\n" + requiring(pairs...) + "}\n" }

func call(name, source string) string {
	return fmt.Sprintf("module %q {\n  source = %q\n}\n", name, source)
}

// locked returns a Terraform lock, written without the product's help. Its first entry stands on line 4.
func locked(entries ...string) string {
	return "# This file is maintained automatically by \"terraform init\".\n# Manual edits may be lost in future updates.\n" + strings.Join(entries, "")
}

func tofuLocked(entries ...string) string {
	return strings.Replace(locked(entries...), "terraform init", "tofu init", 1)
}

func entry(address, version, constraints string, hashes ...provider.Hash) string {
	text := fmt.Sprintf("\nprovider %q {\n  version = %q\n", address, version)
	if constraints != "" {
		text = fmt.Sprintf("\nprovider %q {\n  version     = %q\n  constraints = %q\n", address, version, constraints)
	}
	if len(hashes) > 0 {
		text += "  hashes = [\n"
		for _, hash := range slices.Sorted(slices.Values(hashes)) {
			text += fmt.Sprintf("    %q,\n", hash)
		}
		text += "  ]\n"
	}
	return text + "}\n"
}

// full returns the entry of a release on Terraform's registry, for the four platforms.
func full(release *registrytest.Published, constraints string) string {
	return entry(tfHost+"/"+release.Source, release.Version, constraints, release.Hashes(four...)...)
}

type watchedBuffer struct {
	text    []byte
	onWrite func()
}

func (b *watchedBuffer) Write(p []byte) (int, error) {
	if b.onWrite != nil {
		b.onWrite()
	}
	b.text = append(b.text, p...)
	return len(p), nil
}

type result struct {
	code           int
	stdout, stderr string
}

func (w *world) run(args ...string) result {
	return w.runUntil(w.t.Context(), args...)
}

func (w *world) runUntil(ctx context.Context, args ...string) result {
	w.t.Helper()
	var stdout bytes.Buffer
	stderr := watchedBuffer{onWrite: w.onStderr}
	dir := w.Dir
	if w.cwd != "" {
		dir = w.cwd
	}
	code := cli.Main(ctx, cli.Process{Args: args, Env: w.env, Dir: dir, Stdout: &stdout, Stderr: &stderr})
	if left, err := os.ReadDir(w.env["TMPDIR"]); err != nil || len(left) > 0 {
		w.t.Errorf("temporary files are left: %v, %v", left, err)
	}
	return result{code, stdout.String(), string(stderr.text)}
}

type finding struct {
	Rule, Severity, Message, File, Provider, Version string
	Details, Roots, Platforms                        []string
	Line                                             int
	Fixable, Existing                                bool
}

// String gives a finding as "severity rule file:line platforms... [fixable] [existing]".
func (f finding) String() string {
	words := []string{f.Severity, f.Rule}
	if f.File != "" {
		words = append(words, fmt.Sprintf("%s:%d", strings.Replace(f.File, lock, "LOCK", 1), f.Line))
	}
	words = append(words, f.Platforms...)
	if f.Fixable {
		words = append(words, "fixable")
	}
	if f.Existing {
		words = append(words, "existing")
	}
	return strings.Join(words, " ")
}

type outcome struct {
	result
	t     *testing.T
	Roots []struct {
		Path, Engine, Kind, Lock string
		Probable                 bool
	}
	Findings       []finding
	Changed, Notes []string
}

func (w *world) json(args ...string) outcome {
	w.t.Helper()
	o := outcome{result: w.run(append(args, "--format", "json")...), t: w.t}
	if err := json.Unmarshal([]byte(o.stdout), &o); err != nil {
		w.t.Fatalf("%v: exit %d: %v\n%s%s", args, o.code, err, o.stdout, o.stderr)
	}
	return o
}

// is asserts the exit code and all findings.
func (o outcome) is(code int, findings ...string) outcome {
	o.t.Helper()
	var got []string
	for _, f := range o.Findings {
		got = append(got, f.String())
	}
	if diff := cmp.Diff(findings, got); diff != "" || o.code != code {
		o.t.Errorf("exit %d, want %d; findings (-want +got):\n%s\n%s%s", o.code, code, diff, o.stdout, o.stderr)
	}
	return o
}

func (o outcome) changed(paths ...string) outcome {
	o.t.Helper()
	if !slices.Equal(o.Changed, paths) {
		o.t.Errorf("changed %q, want %q", o.Changed, paths)
	}
	return o
}

func (o outcome) checked(roots ...string) {
	o.t.Helper()
	var got []string
	for _, r := range o.Roots {
		got = append(got, r.Path)
	}
	if !slices.Equal(got, roots) {
		o.t.Errorf("checked %q, want %q", got, roots)
	}
}

func (o outcome) says(texts ...string) outcome {
	o.t.Helper()
	contains(o.t, strings.ReplaceAll(o.stdout, `\"`, `"`), texts...)
	return o
}

func contains(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(output, text) {
			t.Errorf("%q is not in:\n%s", text, output)
		}
	}
}

func (w *world) holds(name, want string) {
	w.t.Helper()
	if diff := cmp.Diff(want, w.Read(name)); diff != "" {
		w.t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

// mends asserts that fix leaves nothing and writes want, and that a second fix changes nothing.
func (w *world) mends(name, want string, flags ...string) outcome {
	w.t.Helper()
	o := w.json(append([]string{"fix"}, flags...)...).is(0)
	w.holds(name, want)
	w.json(append([]string{"fix"}, flags...)...).is(0).changed()
	return o
}

func (w *world) requested(want int, kinds ...registrytest.Kind) {
	w.t.Helper()
	if got := w.registry.Count(kinds...); got != want {
		w.t.Errorf("%d requests of %q, want %d: %v", got, kinds, want, w.registry.Requests())
	}
	w.registry.ResetRequests()
}
