package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

const forgeRepository = "acme/infra"

// bumpThroughAction has the action check a bot's pull request and comment on it, on a fresh runner.
func bumpThroughAction(ctx context.Context, b *bench) error {
	f, err := b.newForge()
	if err != nil {
		return err
	}
	defer f.Close()
	modules, err := b.publishThreeModules(ctx, f)
	if err != nil {
		return err
	}
	var rows []row
	for _, root := range []struct {
		title string
		calls []string
	}{{"no module", nil}, {"three registry modules, one of which calls a git module", modules}} {
		action, checkout, err := b.proposeBump(ctx, f, root.calls)
		if err != nil {
			return err
		}
		action.title = "The action, " + root.title
		for _, t := range b.available([]tool{action}) {
			measured, err := b.measureWith(ctx, f, t, checkout)
			if err != nil {
				return err
			}
			chain, err := b.longestChain(ctx, f, t, checkout)
			if err != nil {
				return err
			}
			measured.title += fmt.Sprintf(": %d in a chain", chain)
			rows = append(rows, measured)
		}
	}
	b.printTable("A provider bump through the action, with a comment, nothing cached", rows,
		"A chain is the longest run of requests that wait for one another: those to the registry, to git and to GitHub's API.")
	return nil
}

// publishThreeModules returns the calls of modules that the registry locates at a commit, as the public ones do.
func (b *bench) publishThreeModules(ctx context.Context, f *forge) (calls []string, err error) {
	if _, err := f.git.addModule(ctx, "acme/label", "# A label.\n"); err != nil {
		return nil, err
	}
	for i, content := range []string{"# One.\n", "# Two.\n", testkit.Call("label", "git::"+f.URL+"/acme/label?ref=v1.0.0")} {
		name := fmt.Sprint("part-", i)
		served, err := f.git.addModule(ctx, "acme/"+name, content)
		commit, headErr := served.head(ctx)
		if err := errors.Join(err, headErr); err != nil {
			return nil, err
		}
		source := b.registry.Host() + "/acme/" + name + "/aws"
		b.registry.PublishModule(registrytest.Module{Source: source, Version: "1.0.0", Location: "git::" + f.URL + "/acme/" + name + "?ref=" + commit})
		calls = append(calls, testkit.CallVersion(name, source, "1.0.0"))
	}
	return calls, nil
}

// proposeBump serves a repository whose last commit bumps a provider. It returns the action for that, and a checkout without history.
func (b *bench) proposeBump(ctx context.Context, f *forge, calls []string) (action tool, checkout repository, err error) {
	served := repository{dir: filepath.Join(f.git.dir, forgeRepository)}
	served.roots = []string{filepath.Join(served.dir, "prod")}
	err = errors.Join(os.RemoveAll(served.dir), os.MkdirAll(served.dir, 0o755), served.git(ctx, "init", "--quiet"))
	var commits []string
	for _, version := range []string{"1.0.0", "1.1.0"} {
		// Unlike the public ones here, the registry's own host is found by service discovery.
		release := b.registry.Publish(registrytest.Release{Source: b.registry.Host() + "/acme/widget", Version: version})
		lock := strings.ReplaceAll(completeLock(release), "registry.terraform.io/", "")
		err = errors.Join(err, served.writeRoots(0, lock, release), call(served.roots[0], calls...), served.commit(ctx))
		commit, headErr := served.head(ctx)
		commits, err = append(commits, commit), errors.Join(err, headErr)
	}
	if err != nil {
		return action, checkout, err
	}
	base, head := commits[0], commits[1]
	job, err := os.MkdirTemp(b.scratch, "job-")
	if err != nil {
		return action, checkout, err
	}
	checkout.dir = filepath.Join(job, "workspace")
	merge := []string{"-c", "user.name=bench", "-c", "user.email=bench@example.test", "merge", "--quiet", "--no-ff", "--no-edit", head}
	err = errors.Join(
		served.git(ctx, "checkout", "--quiet", "-b", "test-merge", base), served.git(ctx, merge...),
		served.git(ctx, "clone", "--quiet", "--depth=1", "file://"+filepath.ToSlash(served.dir), checkout.dir),
	)
	event, eventErr := json.Marshal(runner.Event{PullRequest: &runner.PullRequest{Number: 1, State: "open", Head: runner.Tip{SHA: head}, Base: runner.Tip{SHA: base}}})
	merged, headErr := checkout.head(ctx)
	file := func(name string) string { return filepath.Join(job, name) }
	action = tool{program: b.lockGuard, args: []string{"action"}, cacheVariable: "RUNNER_TEMP", env: []string{
		"GITHUB_ACTIONS=true", "GITHUB_WORKSPACE=" + checkout.dir, "GITHUB_REPOSITORY=" + forgeRepository, "GITHUB_JOB=locks", "GITHUB_RUN_ID=1",
		"GITHUB_SERVER_URL=" + f.URL, "GITHUB_API_URL=" + f.URL + "/api/v3", "GITHUB_GRAPHQL_URL=" + f.URL + "/api/graphql",
		"GITHUB_EVENT_NAME=pull_request", "GITHUB_REF=refs/pull/1/merge", "GITHUB_SHA=" + merged, "GITHUB_EVENT_PATH=" + file("event.json"),
		"GITHUB_OUTPUT=" + file("output"), "GITHUB_STEP_SUMMARY=" + file("summary"), "INPUT_COMMENT=true", "INPUT_GITHUB-TOKEN=token-of-the-benchmark",
	}}
	return action, checkout, errors.Join(err, eventErr, headErr, os.WriteFile(file("event.json"), event, 0o644))
}

// longestChain runs a tool from an empty cache, and counts the requests that wait for one another.
func (b *bench) longestChain(ctx context.Context, f *forge, t tool, e repository) (int, error) {
	held := &rounds{}
	f.rounds.Store(held)
	defer f.rounds.Store(nil)
	b.registry.Inject(registrytest.Fault{Before: held.wait})
	defer b.registry.Heal()
	_, err := b.measureCold(ctx, t, e)
	return held.total(), err
}
