// Package action is the GitHub Action. It finds out from the event what to check and against which base,
// delivers the repairs as its mode says, and publishes the result as annotations, a summary, a comment and
// outputs.
package action

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/org/lock-guard/internal/action/github"
	"github.com/org/lock-guard/internal/action/runner"
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/remote/httpclient"
	"github.com/org/lock-guard/internal/remote/retry"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/report/progress"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/verbose"
)

// Config is the process that the runner started.
type Config struct {
	Env            map[string]string
	Stdout, Stderr io.Writer
	Version        string
}

// run is one run of the action.
type run struct {
	config  Config
	secrets secrets
	job     runner.Job
	options options.Options
	// github makes its client on first use: most checks need none.
	github   func() (*github.Client, error)
	repo     *repo.Repo
	checkout checkout
	// baseErr says why the base could not be had.
	baseErr error
	// gaps is what the run failed to check, apart from what its result says.
	gaps    gap.List
	remarks []remark
	// listing is the search for the run's comment, if one has been started.
	listing *github.Listing
}

// remark is something that the run did or could not do, apart from the findings.
type remark struct {
	level runner.Level
	report.Remark
}

// result is what a run comes to.
type result struct {
	report.Report
	// shown is the commit whose lines the findings name, if GitHub has it.
	shown repo.CommitID
	// patch holds the repairs that could not be delivered.
	patch           string
	commit, pullURL string
}

// Run runs the action. Whatever goes wrong, it says so and sets the outputs.
func Run(ctx context.Context, config Config) verdict.ExitCode {
	r := &run{config: config, secrets: secretsIn(config.Env)}
	r.github = sync.OnceValues(r.connect)
	r.secrets.mask(config.Stdout)
	if err := r.readSettings(); err != nil {
		return r.fail(err, verdict.Usage)
	}
	if r.isForStaging() {
		return r.skip("the event is for a temporary branch of lock-guard's")
	}
	if r.options.Verbose || config.Env["RUNNER_DEBUG"] == "1" {
		ctx = verbose.To(ctx, config.Stderr)
	}
	dir, err := workingDirectory(r.job.Workspace, r.folderToCheck())
	if err != nil {
		return r.fail(err, verdict.Usage)
	}
	session, err := pipeline.Open(ctx, r.pipelineConfig(dir))
	if err != nil {
		return r.fail(err, pipeline.ExitCodeOf(err))
	}
	defer session.Close()
	r.repo = session.Repo()
	r.checkout = r.inspectCheckout(ctx)
	if r.job.Event.Name == runner.OnPullRequestTarget && !r.checkout.ofEvent {
		return r.fail(errNotThePullRequest, verdict.Usage)
	}
	r.noteWhoseFiles()
	r.listing = r.startListing(ctx)
	defer r.listing.Stop()
	res, err := r.act(ctx, session)
	if err != nil {
		return r.fail(err, pipeline.ExitCodeOf(err))
	}
	return r.publish(ctx, res)
}

// isForStaging reports whether another run started this one, by making or deleting its temporary branch.
func (r *run) isForStaging() bool {
	return strings.HasPrefix(strings.TrimPrefix(cmp.Or(r.job.Event.Ref, r.job.Ref), "refs/heads/"), github.StagingPrefix)
}

func (r *run) pipelineConfig(dir string) pipeline.Config {
	// workingDirectory has resolved it already.
	workspace, _ := filepath.EvalSymlinks(r.job.Workspace)
	// Any job of a pull request can write to a cache that actions/cache restores. Offline, mode fix has nothing else to go by.
	distrust := r.options.Mode != options.ModeCheck && (r.options.Mode != options.ModeFix || !r.options.Offline)
	return pipeline.Config{
		Workspace: workspace, DistrustCache: distrust,
		Options: r.options, Env: onAnyRunner(withoutRunnerSecrets(r.config.Env), workspace), Dir: dir, Version: r.config.Version,
		CacheHome: r.job.Temp, AlwaysCheckWorkflows: true, AdviseFromTop: true,
		GitAuth: r.gitAuth(), Progress: progress.New(r.config.Stderr, 0).Update,
	}
}

func (r *run) readSettings() (err error) {
	if r.job, err = runner.ReadJob(r.config.Env); err != nil {
		return err
	}
	r.options, err = options.FromInputs(func(name string) string { return runner.Input(r.config.Env, name) })
	return err
}

func (r *run) gitAuth() git.Auth {
	return git.Auth{Host: r.job.ServerURL, Token: r.options.GitHubToken}
}

func (r *run) connect() (*github.Client, error) {
	return github.New(github.Config{
		APIURL: r.job.APIURL, GraphQLURL: r.job.GraphQLURL, Repository: r.job.Repository, Token: r.options.GitHubToken,
		UserAgent: "lock-guard/" + r.config.Version,
		Transport: httpclient.New(httpclient.Config{Env: r.config.Env}).Transport(),
		Wait: func(ctx context.Context, pause time.Duration, cause error) error {
			fmt.Fprintln(r.config.Stderr, safetext.Inert(fmt.Sprintf("%v; waiting %s", cause, pause)))
			return retry.Wait(ctx, pause, cause)
		},
	})
}

func (r *run) remark(level runner.Level, text string) { r.remarkWithLink(level, text, "", "") }

func (r *run) remarkWithLink(level runner.Level, text, label, url string) {
	if said := (remark{level, report.Remark{Text: r.secrets.hide(text), Label: label, URL: url}}); !slices.Contains(r.remarks, said) {
		r.remarks = append(r.remarks, said)
	}
}

func (r *run) repositoryURL() string { return r.job.ServerURL + "/" + r.job.Repository }
