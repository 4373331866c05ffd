package runner

import (
	"encoding/json"
	"fmt"
	"os"
)

// EventName is the kind of event that started a run.
type EventName string

// The events that need handling of their own.
const (
	OnPullRequest       EventName = "pull_request"
	OnPullRequestTarget EventName = "pull_request_target"
	OnPush              EventName = "push"
	OnMergeGroup        EventName = "merge_group"
)

// Event is the little that is read of an event's payload. Payloads grow new
// shapes, and a decoder of the whole fails on them.
type Event struct {
	Name        EventName    `json:"-"`
	PullRequest *PullRequest `json:"pull_request"`
	MergeGroup  *MergeGroup  `json:"merge_group"`
	// Issue is set for a comment, and WorkflowRun when another workflow's run starts this one.
	Issue       *Issue       `json:"issue"`
	WorkflowRun *WorkflowRun `json:"workflow_run"`
	Repository  Repository   `json:"repository"`
	// Ref is what was pushed, created or deleted. After a deletion, the job's own Ref is the default branch.
	Ref string `json:"ref"`
	// Deleted says that a push removed its ref.
	Deleted bool `json:"deleted"`
}

// PullRequest is a pull request as it stood when the event happened.
type PullRequest struct {
	Number int    `json:"number"`
	State  string `json:"state"`
	User   User   `json:"user"`
	Head   Tip    `json:"head"`
	Base   Tip    `json:"base"`
}

// Issue is what a comment was made on.
type Issue struct {
	// PullRequest is nil for a plain issue.
	PullRequest *struct{} `json:"pull_request"`
}

// WorkflowRun is a run of another workflow.
type WorkflowRun struct {
	Event   EventName `json:"event"`
	HeadSHA string    `json:"head_sha"`
}

// User is an account.
type User struct {
	Login string `json:"login"`
}

// Tip is one side of a pull request.
type Tip struct {
	// Ref is a branch's short name. It means something only in Repo.
	Ref string `json:"ref"`
	SHA string `json:"sha"`
	// Repo is nil for a fork that has been deleted.
	Repo *Repository `json:"repo"`
}

// Repository identifies a repository.
type Repository struct {
	ID            int64  `json:"id"`
	DefaultBranch string `json:"default_branch"`
}

// FromFork reports whether the head branch lives in another repository than the base.
func (p PullRequest) FromFork() bool {
	return p.Head.Repo == nil || p.Base.Repo == nil || p.Head.Repo.ID != p.Base.Repo.ID
}

// MergeGroup is an entry of a merge queue.
type MergeGroup struct {
	BaseSHA string `json:"base_sha"`
	HeadSHA string `json:"head_sha"`
}

func readEvent(name EventName, path string) (Event, error) {
	payload := []byte("{}")
	if path != "" {
		var err error
		if payload, err = os.ReadFile(path); err != nil {
			return Event{Name: name}, fmt.Errorf("reading the event that GITHUB_EVENT_PATH names: %w", err)
		}
	}
	return parseEvent(name, payload)
}

func parseEvent(name EventName, payload []byte) (Event, error) {
	event := Event{Name: name}
	if err := json.Unmarshal(payload, &event); err != nil {
		return Event{Name: name}, fmt.Errorf("the %s event in GITHUB_EVENT_PATH is malformed: %w", name, err)
	}
	pull := event.PullRequest
	if pull != nil && (pull.Number <= 0 || pull.Head.SHA == "") || pull == nil && (name == OnPullRequest || name == OnPullRequestTarget) {
		return Event{Name: name}, fmt.Errorf("the %s event in GITHUB_EVENT_PATH does not give the pull request's number and head commit", name)
	}
	return event, nil
}
