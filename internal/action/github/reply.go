package github

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
)

// shape is what a reply of success must hold. Without it, go-github would read an empty
// or foreign reply as a write that succeeded, or as a list with nothing in it.
type shape struct {
	// noContent asks for the status 204, and nothing else.
	noContent bool
	// list says that the reply is an array, and that fields describes each of its items.
	list bool
	// orErrors lets a list of GraphQL's errors stand in for the fields.
	orErrors bool
	// fields are dotted paths that must each have a value.
	fields []string
}

// The shapes of REST's replies.
var (
	nothing      = shape{noContent: true}
	aRef         = shape{fields: []string{"ref", "object.sha"}}
	anObject     = shape{fields: []string{"sha"}}
	aCommit      = shape{fields: []string{"sha", "tree.sha"}}
	aComparison  = shape{fields: []string{"merge_base_commit.sha", "ahead_by"}}
	aPullRequest = shape{fields: []string{"number", "html_url", "head.ref"}}
	aComment     = shape{fields: []string{"id"}}
)

func listOf(item shape) shape { return shape{list: true, fields: item.fields} }

// fits reports whether a reply of success has the shape.
func (s shape) fits(status int, body []byte) bool {
	if s.noContent {
		return status == http.StatusNoContent
	}
	if s.orErrors && hasValue(body, "errors") {
		return true
	}
	lacksField := func(item json.RawMessage) bool {
		return slices.ContainsFunc(s.fields, func(field string) bool { return !hasValue(item, field) })
	}
	if !s.list {
		return !lacksField(body)
	}
	var items []json.RawMessage
	// The JSON null decodes to a nil list, and [] to an empty one.
	return json.Unmarshal(body, &items) == nil && items != nil && !slices.ContainsFunc(items, lacksField)
}

// hasValue reports whether a JSON object has something at a dotted path that is neither null nor empty.
func hasValue(value json.RawMessage, path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		if json.Unmarshal(value, &object) != nil {
			return false
		}
		value = object[name]
	}
	var compact bytes.Buffer
	return json.Compact(&compact, value) == nil && !slices.Contains([]string{"null", `""`, "{}", "[]"}, compact.String())
}

// shapeTransport turns a reply of success that lacks its shape into an error. The request may have landed all the same.
type shapeTransport struct {
	want shape
	next http.RoundTripper
}

func (t shapeTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return response, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	if !t.want.fits(response.StatusCode, body) {
		cause := fmt.Sprintf("the reply has the status %d but not what was asked for, so a proxy may have sent it", response.StatusCode)
		return nil, &Error{Kind: Unavailable, Cause: cause, pause: askedPause(response.Header)}
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
