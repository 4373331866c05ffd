// Package runner speaks the protocol of the GitHub Actions runner: inputs, the
// event, workflow commands, outputs and the step summary. No other package knows it.
package runner

import (
	"cmp"
	"errors"
	"strings"
)

// Input returns the value of an input without the blanks around it. It is
// empty for an input that is not set.
func Input(env map[string]string, name string) string {
	return strings.TrimSpace(env[InputVariable(name)])
}

// InputVariable returns the variable in which the runner passes an input. Hyphens stay.
func InputVariable(name string) string {
	return "INPUT_" + strings.ToUpper(strings.ReplaceAll(name, " ", "_"))
}

// Job is what the runner says of the job that a step runs in.
type Job struct {
	// Workspace is the folder of the checkout, and Temp one that lasts as long as the job.
	Workspace, Temp string
	// The URLs have no final slash.
	ServerURL, APIURL, GraphQLURL string
	// Repository is "OWNER/NAME".
	Repository string
	// Ref is the full name of the ref that started the run, and SHA its commit.
	// Neither says what was checked out.
	Ref, SHA string
	// Workflow is the path of the workflow's file, and ID the job's key in it.
	Workflow, ID string
	RunID        string
	Event        Event
}

// ReadJob reads the runner's variables and the event file that they name.
func ReadJob(env map[string]string) (Job, error) {
	address := func(name, fallback string) string { return strings.TrimRight(cmp.Or(env[name], fallback), "/") }
	job := Job{
		Workspace:  env["GITHUB_WORKSPACE"],
		Temp:       env["RUNNER_TEMP"],
		ServerURL:  address("GITHUB_SERVER_URL", "https://github.com"),
		Repository: env["GITHUB_REPOSITORY"],
		Ref:        env["GITHUB_REF"],
		SHA:        env["GITHUB_SHA"],
		ID:         env["GITHUB_JOB"],
		RunID:      env["GITHUB_RUN_ID"],
	}
	job.APIURL = address("GITHUB_API_URL", apiOf(job.ServerURL))
	job.GraphQLURL = address("GITHUB_GRAPHQL_URL", strings.TrimSuffix(job.APIURL, "/v3")+"/graphql")
	file, _, _ := strings.Cut(env["GITHUB_WORKFLOW_REF"], "@refs/")
	job.Workflow = cmp.Or(strings.TrimPrefix(file, job.Repository+"/"), env["GITHUB_WORKFLOW"])
	if job.Workspace == "" {
		return job, errors.New("GITHUB_WORKSPACE is not set: this command is the action's entry point; outside a workflow, use check or fix")
	}
	var err error
	job.Event, err = readEvent(EventName(env["GITHUB_EVENT_NAME"]), env["GITHUB_EVENT_PATH"])
	return job, err
}

// apiOf keeps an Enterprise token from going to github.com when the API's address is not given.
func apiOf(server string) string {
	if host, _ := strings.CutPrefix(server, "https://"); host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return "https://api." + host
	}
	return server + "/api/v3"
}

// Branch returns the branch that started the run. There is none for a tag or a pull request.
func (j Job) Branch() (string, bool) {
	return strings.CutPrefix(j.Ref, "refs/heads/")
}

// RunURL returns the page of this run, or "" if the runner did not name the run.
func (j Job) RunURL() string {
	if j.RunID == "" {
		return ""
	}
	return j.ServerURL + "/" + j.Repository + "/actions/runs/" + j.RunID
}
