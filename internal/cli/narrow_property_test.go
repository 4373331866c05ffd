package cli_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

var fixes = flag.Int("fixes", 30, "how many generated repositories TestFixIsNarrow tries")

var (
	generatedProviders = []string{"acme/gadget", "acme/widget"}
	generatedRoots     = []string{"prod/app", "prod/db", "staging/app", "staging/db"}
	// 2.1.0 lacks a platform, and 3.0.0 is young.
	generatedVersions = []string{"1.0.0", "1.5.0", "2.0.0", "2.1.0", "3.0.0"}
	// allowed says which versions each constraint allows, without the product's help.
	allowed = map[string][]string{
		">= 1.0.0": generatedVersions, "~> 1.0": generatedVersions[:2], "~> 2.0": generatedVersions[2:4],
		">= 2.0.0": generatedVersions[2:], "1.5.0": {"1.5.0"}, "3.0.0": {"3.0.0"}, "< 3.0.0": generatedVersions[:4],
	}
)

// generated is a repository and a command line, with what the test knows of them.
type generated struct {
	*world
	random *rand.Rand
	// constraints has the constraint of each root and provider that it needs.
	constraints map[[2]string]string
	args        []string
	// asked says which providers may move although they fit.
	asked func(dir, source string) bool
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func (g *generated) sometimes(inverse int) bool { return g.random.IntN(inverse) == 0 }

func (g *generated) writeRoot(dir string) {
	var pairs, entries []string
	for _, source := range generatedProviders {
		constraint := pick(g.random, slices.Sorted(maps.Keys(allowed))...)
		delete(g.constraints, [2]string{dir, source})
		if !g.sometimes(6) {
			pairs, g.constraints[[2]string{dir, source}] = append(pairs, source, constraint), constraint
		}
		release := g.Registry.Lookup(source, pick(g.random, pick(g.random, allowed[constraint], allowed[constraint], generatedVersions)...))
		hashes := release.Hashes(release.Platforms[:pick(g.random, 1, 3, len(release.Platforms))]...)
		if g.sometimes(12) {
			hashes = append(hashes, bogusZH)
		}
		if !g.sometimes(8) {
			entries = append(entries, entry(pick(g.random, tfHost, tfHost, tfHost, tfHost, tfHost, tofuHost)+"/"+source, release.Version, pick(g.random, constraint, ""), hashes...))
		}
	}
	main := root(pairs...)
	if g.sometimes(8) {
		main += call("far", "s3::https://s3.example.test/far.zip")
	}
	g.Write(files{dir + "/main.tf": main, dir + "/" + lock: locked(entries...)})
	if g.sometimes(8) && strings.HasPrefix(dir, "prod") {
		g.Remove(dir + "/" + lock)
	}
}

func generate(w *world, seed uint64) *generated {
	g := &generated{world: w, random: rand.New(rand.NewPCG(seed, 11)), constraints: map[[2]string]string{}, args: []string{"fix", "--engine", "terraform"}}
	for _, dir := range generatedRoots {
		g.writeRoot(dir)
	}
	g.Write(files{".lock-guard.hcl": pick(g.random, "", "", prodFollowsStaging, "upgrade = false\nprune = true\n")})
	if g.sometimes(3) {
		g.StartBranch("topic")
		g.writeRoot(pick(g.random, generatedRoots...))
		g.Write(files{pick(g.random, "README.md", ".github/workflows/ci.yml"): "on: push\n"})
		g.args = append(g.args, "--since", "main")
	}
	g.asked = func(string, string) bool { return false }
	extras := [][]string{{"--select", "nearest"}, {"--minimum-release-age", "7d"}, {"--assume-complete"}, {"--platforms", "linux_amd64"}, {"--prune"}, {"--pin"}}
	switch source := pick(g.random, generatedProviders...); g.random.IntN(6) {
	case 0:
		g.args, g.asked = append(g.args, "--upgrade"), func(string, string) bool { return true }
	case 1, 2:
		g.args = append(g.args, "--upgrade-provider", source+pick(g.random, "", "@"+pick(g.random, generatedVersions...)))
		g.asked = func(_, other string) bool { return other == source }
	case 3:
		g.args, g.asked = append(g.args, "--versions-from", "staging", "prod"), func(dir, _ string) bool { return strings.HasPrefix(dir, "prod") }
	case 4:
		g.args, extras = append(g.args, "--hashes-only"), extras[:4]
	}
	for _, extra := range extras {
		if g.sometimes(4) {
			g.args = append(g.args, extra...)
		}
	}
	return g
}

func (g *generated) contents() files {
	all := files{}
	for name := range strings.Lines(g.Git("ls-files", "--cached", "--others")) {
		if content, err := os.ReadFile(g.Path(strings.TrimSpace(name))); err == nil {
			all[strings.TrimSpace(name)] = string(content)
		}
	}
	return all
}

func entriesIn(all files, dir string) map[string]testkit.LockEntry {
	_, entries := testkit.SplitLock(all[dir+"/"+lock])
	byAddress := map[string]testkit.LockEntry{}
	for _, e := range entries {
		byAddress[e.Address] = e
	}
	return byAddress
}

// checkEntry holds what happened to one entry against the command line and the report.
func (g *generated) checkEntry(report testkit.Report, dir, source string, was, is testkit.LockEntry) {
	has := func(flag string) bool { return slices.Contains(g.args, flag) }
	constraint, needed := g.constraints[[2]string{dir, source}]
	moved := was.Version != is.Version
	listed := false
	for _, d := range report.Dependencies {
		listed = listed || d.Address == tfHost+"/"+source && d.To == is.Version && slices.Contains(d.Roots, dir)
	}
	switch {
	case moved && !listed && !has("--since"):
		g.T.Errorf("%s: %s went from %q to %q, which the report does not list", dir, source, was.Version, is.Version)
	case moved && slices.Contains(allowed[constraint], was.Version) && !g.asked(dir, source):
		g.T.Errorf("%s: %s %s fitted and moved unasked", dir, source, was.Version)
	case moved && needed && !slices.Contains(allowed[constraint], is.Version):
		g.T.Errorf("%s: %s went to %q, which does not fit", dir, source, is.Version)
	case moved && has("--hashes-only"):
		g.T.Errorf("%s: %s moved under hashes-only", dir, source)
	case needed && slices.Contains(was.Hashes, bogusZH) && !slices.Contains(is.Hashes, bogusZH):
		g.T.Errorf("%s: the unknown hash of %s was erased", dir, source)
	case has("--upgrade-provider") && !has("--prune") && !has("--pin") && !g.asked(dir, source) && !cmp.Equal(was, is):
		g.T.Errorf("%s: %s changed, though another provider was named", dir, source)
	}
}

// try runs the dry run and two fixes, and reports whether a file changed.
func (g *generated) try() bool {
	t, before := g.T, g.contents()
	defer func() {
		if t.Failed() {
			t.Logf("%q\n%s", g.args, before)
		}
	}()
	dry := g.Run(append(slices.Clip(g.args), "--dry-run")...)
	if diff := cmp.Diff(before, g.contents()); diff != "" {
		t.Fatalf("the dry run wrote:\n%s", diff)
	}
	if dry.Code == 2 {
		contains(t, dry.Stderr, "no root ")
		return false
	}
	report := g.JSON(g.args...)
	after := g.contents()
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(after)), func(name string) bool { return after[name] == before[name] })
	if report.Changed(changed...); report.Code != dry.Code {
		t.Errorf("exit %d, but %d in the dry run", report.Code, dry.Code)
	}
	for _, dir := range generatedRoots {
		for _, source := range generatedProviders {
			g.checkEntry(report, dir, source, entriesIn(before, dir)[tfHost+"/"+source], entriesIn(after, dir)[tfHost+"/"+source])
		}
	}
	g.JSON(g.args...).Changed()
	if len(changed) == 0 {
		return false
	}
	patched := g.InFolder(t, before)
	patched.Write(files{"patch": dry.Stdout})
	patched.Git("apply", "patch")
	for _, name := range changed {
		patched.Holds(name, after[name])
	}
	return true
}

// TestFixIsNarrow holds fix to its dry run, its report and its request, under any options.
func TestFixIsNarrow(t *testing.T) {
	shared := newWorld(t)
	for _, source := range generatedProviders {
		for i, version := range generatedVersions {
			if release := shared.PublishAged(source, version, 30-7*i).Release; version == "2.1.0" {
				release.Platforms = []string{"darwin_amd64", "darwin_arm64", "linux_arm64"}
				shared.Registry.Publish(release)
			}
		}
	}
	tried, changing := 0, 0
	for seed := range uint64(*fixes) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			tried++
			if generate(shared.In(t, gittest.Init(t)), seed).try() {
				changing++
			}
		})
	}
	if t.Logf("%d of %d fixes changed a file", changing, tried); changing < tried/3 {
		t.Error("too few of the generated fixes change anything")
	}
}
