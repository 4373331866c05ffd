package githubtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

const repositoryNodeID = "R_standIn"

var firstField = regexp.MustCompile(`\{\s*(\w+)`)

// graphQL tells operations apart by their first field. Variables that the real
// schema does not have are refused.
func (s *Server) graphQL(w http.ResponseWriter, r request) {
	var body struct {
		Query     string
		Variables json.RawMessage
	}
	if !decode(w, r, &body) {
		return
	}
	var operation Operation
	if match := firstField.FindStringSubmatch(body.Query); match != nil {
		operation = Operation(match[1])
	}
	s.serve(w, r, operation, func(w http.ResponseWriter, _ request) {
		var result object
		var failure *graphQLError
		switch operation {
		case GetViewer:
			result = object{"login": Bot}
		case GetRepository:
			result = object{"id": repositoryNodeID}
		case CreateCommit:
			result, failure = mutate(s, body.Variables, s.createCommit)
		case UpdateRefs:
			result, failure = mutate(s, body.Variables, s.updateRefs)
		default:
			failure = malformed(fmt.Errorf("the field %q does not exist", operation))
		}
		reply := object{"data": object{string(operation): result}}
		if failure != nil {
			reply["errors"] = []*graphQLError{failure}
		}
		answer(w, http.StatusOK, reply)
	})
}

type graphQLError struct {
	Type       string `json:"type,omitempty"`
	Message    string `json:"message"`
	Extensions object `json:"extensions,omitempty"`
}

func malformed(err error) *graphQLError {
	return &graphQLError{Message: err.Error(), Extensions: object{"code": "argumentNotAccepted"}}
}

func protectedBranch() *graphQLError {
	return &graphQLError{Type: "BRANCH_PROTECTION_RULE_VIOLATION", Message: "Changes must be made through a pull request."}
}

func mutate[Input any](s *Server, variables []byte, apply func(Input) (object, *graphQLError)) (object, *graphQLError) {
	var given struct{ Input Input }
	decoder := json.NewDecoder(bytes.NewReader(variables))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&given); err != nil {
		return nil, malformed(err)
	}
	if s.revoked[Contents] {
		return nil, &graphQLError{Type: "FORBIDDEN", Message: notAccessible}
	}
	return apply(given.Input)
}

type createCommitInput struct {
	Branch          struct{ RepositoryNameWithOwner, BranchName string }
	ExpectedHeadOid string
	Message         struct{ Headline, Body string }
	FileChanges     struct{ Additions []addition }
}

func (s *Server) createCommit(input createCommitInput) (object, *graphQLError) {
	branch := input.Branch.BranchName
	head := s.seenHead(branch)
	switch {
	case len(input.FileChanges.Additions) > maxRequestFiles:
		return nil, &graphQLError{Message: timedOut}
	case input.Branch.RepositoryNameWithOwner != Repository || head == "":
		return nil, &graphQLError{Type: "NOT_FOUND", Message: "Could not resolve to a ref named " + branch}
	case head != input.ExpectedHeadOid:
		return nil, &graphQLError{Type: "STALE_DATA", Message: fmt.Sprintf("Expected branch to point to %q but it did not.", input.ExpectedHeadOid)}
	case s.protected[branch]:
		return nil, protectedBranch()
	}
	sha, err := s.commit(head, input.Message.Headline+"\n\n"+input.Message.Body, input.FileChanges.Additions)
	if err == nil {
		err = s.setBranch(branch, sha)
	}
	if err != nil {
		return nil, &graphQLError{Type: "UNPROCESSABLE", Message: err.Error()}
	}
	return object{"commit": object{"oid": sha, "author": object{"email": BotEmail}}}, nil
}

type updateRefsInput struct {
	RepositoryID string
	RefUpdates   []struct {
		Name, BeforeOid, AfterOid string
		Force                     bool
	}
}

func (s *Server) updateRefs(input updateRefsInput) (object, *graphQLError) {
	if input.RepositoryID != repositoryNodeID {
		return nil, &graphQLError{Type: "NOT_FOUND", Message: "Could not resolve to a node"}
	}
	for _, update := range input.RefUpdates {
		branch := strings.TrimPrefix(update.Name, "refs/heads/")
		switch {
		case s.protected[branch]:
			return nil, protectedBranch()
		case s.changesWorkflows(update.AfterOid):
			return nil, &graphQLError{Type: "FORBIDDEN", Message: notAccessible}
		}
		head := s.Head(branch)
		_, diverges := s.git("", "merge-base", "--is-ancestor", head, update.AfterOid)
		stale := update.BeforeOid != "" && update.BeforeOid != head
		if stale || diverges != nil && !update.Force || s.setBranch(branch, update.AfterOid) != nil {
			return nil, &graphQLError{Type: "UNPROCESSABLE", Message: "The ref could not be updated."}
		}
	}
	return object{"clientMutationId": nil}, nil
}
