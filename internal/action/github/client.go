// Package github is the action's client for GitHub's API. It reads and writes the commits,
// branches, pull requests and comments of one repository. Every call is retried after a
// rate limit or a transient error, and no write that can be seen is made twice.
package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-github/v62/github"
)

const (
	requestTimeout = time.Minute
	pageSize       = 100
)

// Config says which repository to work on, and how to reach it.
type Config struct {
	// APIURL and GraphQLURL are used as given. The token goes to no other host.
	APIURL, GraphQLURL string
	// Repository is "OWNER/NAME".
	Repository string
	// Token may be empty, which suffices to read a public repository.
	Token     string
	UserAgent string
	Transport http.RoundTripper
	// Wait pauses before another attempt, or between writes. It is given the cause, and fails when ctx ends.
	Wait func(ctx context.Context, pause time.Duration, cause error) error
}

// Client works on one repository.
type Client struct {
	config      Config
	owner, name string
	rest        *url.URL
}

// New checks config and returns a client. It makes no request.
func New(config Config) (*Client, error) {
	owner, name, _ := strings.Cut(config.Repository, "/")
	if owner == "" || name == "" {
		return nil, fmt.Errorf("the repository %q is not of the form OWNER/NAME", config.Repository)
	}
	for _, address := range []string{config.APIURL, config.GraphQLURL} {
		if parsed, err := url.Parse(address); err != nil || parsed.Scheme != "https" || parsed.Host == "" {
			return nil, fmt.Errorf("GitHub's API address %q is not an HTTPS URL, and the token is only sent over HTTPS", address)
		}
	}
	rest, err := url.Parse(strings.TrimRight(config.APIURL, "/") + "/")
	if err != nil {
		return nil, err
	}
	return &Client{config: config, owner: owner, name: name, rest: rest}, nil
}

// api returns a go-github client for one call, whose reply must have the shape want. A client that has
// met a rate limit refuses later calls without sending them, which would defeat our own retries.
func (c *Client) api(want shape) *github.Client {
	api := github.NewClient(&http.Client{
		Transport:     shapeTransport{want: want, next: tokenTransport{token: c.config.Token, next: c.config.Transport}},
		CheckRedirect: checkRedirect,
		Timeout:       requestTimeout,
	})
	api.BaseURL, api.UserAgent = c.rest, c.config.UserAgent
	return api
}
