package github

import (
	"context"
	"net/http"
)

type graphQLRequest[Variables any] struct {
	Query     string    `json:"query"`
	Variables Variables `json:"variables"`
}

type graphQLError struct {
	Type       string `json:"type"`
	Message    string `json:"message"`
	Extensions struct {
		Code string `json:"code"`
	} `json:"extensions"`
}

// input is the variables of a mutation.
type input[Fields any] struct {
	Input Fields `json:"input"`
}

// query is a GraphQL document, with the dotted path in its data that a reply of success must fill.
type query struct{ text, result string }

// graphQL sends one query. GraphQL reports most failures under HTTP 200.
func graphQL[Data, Variables any](ctx context.Context, c *Client, q query, variables Variables) (Data, error) {
	var (
		none  Data
		reply struct {
			Data   Data           `json:"data"`
			Errors []graphQLError `json:"errors"`
		}
	)
	api := c.api(shape{orErrors: true, fields: []string{"data." + q.result}})
	request, err := api.NewRequest(http.MethodPost, c.config.GraphQLURL, graphQLRequest[Variables]{q.text, variables})
	if err != nil {
		return none, &Error{Kind: Rejected, Cause: err.Error()}
	}
	response, err := api.Do(ctx, request, &reply)
	switch {
	case err != nil:
		return none, err
	case len(reply.Errors) > 0:
		return none, reply.Errors[0].classify(response.Header)
	}
	return reply.Data, nil
}

func (e graphQLError) classify(header http.Header) *Error {
	failure := &Error{Kind: Rejected, Cause: "GitHub answered: " + oneLine(e.Message)}
	switch {
	case e.Type == "STALE_DATA":
		failure.Kind = Moved
	case e.Type == "RATE_LIMITED", e.Type == "RATE_LIMIT", limitedWording.MatchString(e.Message):
		return limited(e.Message, header)
	case queuedWording.MatchString(e.Message):
		failure.Kind = Queued
	case e.Type == "BRANCH_PROTECTION_RULE_VIOLATION", e.Type == "REPOSITORY_RULE_VIOLATION", protectedWording.MatchString(e.Message):
		failure.Kind = Protected
	case e.Type == "FORBIDDEN", e.Type == "INSUFFICIENT_SCOPES":
		// GraphQL does not say which permissions it accepts.
		failure.Kind, failure.mayNeedWorkflows = Denied, true
	case e.Type == "NOT_FOUND":
		failure.Kind = NotFound
	case e.Type == "INTERNAL", e.Type == "SERVICE_UNAVAILABLE", e.Type == "" && e.Extensions.Code == "":
		// A timeout comes with no type. A malformed query has none either, but has a code.
		failure.Kind, failure.pause = Unavailable, askedPause(header)
	}
	return failure
}
