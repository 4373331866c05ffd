// Package githubtest is a stand-in for GitHub on a loopback HTTPS port, laid out
// as an Enterprise server is. Its commits and branches are those of a real bare
// repository, which it also serves to git. It is not linked into the product.
package githubtest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/org/lock-guard/internal/testkit/gittest"
)

// What every server has.
const (
	Repository   = "acme/infra"
	RepositoryID = 4711
	// Token is the only one that is accepted. Bot is its owner.
	Token    = "ghs_1234_stand.in-token_0123456789"
	Bot      = "github-actions[bot]"
	BotEmail = "41898282+github-actions[bot]@users.noreply.github.com"
)

// Permission is a right to write that the token has until it is revoked.
type Permission string

// The permissions.
const (
	Contents     Permission = "contents"
	PullRequests Permission = "pull-requests"
)

// Server is safe for concurrent use.
type Server struct {
	// URL has the form https://127.0.0.1:PORT, and CertFile holds its certificate.
	URL, CertFile string
	// Git serves the repository, and any that is added, to those who have the token.
	Git *gittest.Host
	// Repo is the bare repository.
	Repo *gittest.Repo

	mu       sync.Mutex
	personal bool
	// lag is how many calls miss a new branch, and unseen how many are left for each.
	lag       int
	unseen    map[string]int
	moves     map[string]int
	revoked   map[Permission]bool
	protected map[string]bool
	pulls     []*Pull
	comments  []*Comment
	lastID    int64
	faults    []*Fault
	calls     []Operation
}

// New starts a server with a copy of source. It stops with the test.
func New(t testing.TB, source *gittest.Repo) *Server {
	t.Helper()
	s := &Server{Git: gittest.NewHost(t), revoked: map[Permission]bool{}, protected: map[string]bool{}, unseen: map[string]int{}, moves: map[string]int{}}
	s.Git.RequireToken(Token)
	s.Repo = s.Git.Add(Repository, source)
	s.URL, s.CertFile = gittest.Serve(t, s.routes())
	return s
}

// APIURL is the value of GITHUB_API_URL.
func (s *Server) APIURL() string { return s.URL + "/api/v3" }

// GraphQLURL is the value of GITHUB_GRAPHQL_URL.
func (s *Server) GraphQLURL() string { return s.URL + "/api/graphql" }

// Revoke takes permissions from the token.
func (s *Server) Revoke(permissions ...Permission) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, permission := range permissions {
		s.revoked[permission] = true
	}
}

// Protect makes a branch refuse commits.
func (s *Server) Protect(branch string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.protected[branch] = true
}

// UsePersonalToken makes the token a person's. GitHub then signs the commits of GraphQL, but not those of REST.
func (s *Server) UsePersonalToken() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.personal = true
}

// Lag hides each new branch from the next calls that name it.
func (s *Server) Lag(calls int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lag = calls
}

// object is a JSON object of a reply. Replies are spelt out, not built from a
// client's types, so that they check those types.
type object = map[string]any

// request is a call of the API with its body read.
type request struct {
	*http.Request
	body []byte
}

type handler func(w http.ResponseWriter, r request)

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	rest := func(method, path string, operation Operation, needs Permission, handle handler) {
		mux.HandleFunc(method+" /api/v3/repos/"+Repository+path, func(w http.ResponseWriter, r *http.Request) {
			s.serve(w, read(r), operation, func(w http.ResponseWriter, r request) {
				// The header describes the endpoint. It does not say which permission a refused token lacks.
				if operation == CreateRef || operation == PostTree {
					w.Header().Set("X-Accepted-GitHub-Permissions", "contents=write; contents=write,workflows=write")
				}
				if s.revoked[needs] {
					refuse(w, http.StatusForbidden, notAccessible)
					return
				}
				handle(w, r)
			})
		})
	}
	rest("GET", "/git/ref/heads/{branch...}", GetRef, "", s.getRef)
	rest("POST", "/git/refs", CreateRef, Contents, s.createRef)
	rest("DELETE", "/git/refs/heads/{branch...}", DeleteRef, Contents, s.deleteRef)
	rest("GET", "/git/commits/{sha}", GetCommit, "", s.getCommit)
	rest("GET", "/git/matching-refs/heads/{prefix...}", ListRefs, "", s.listRefs)
	rest("POST", "/git/blobs", PostBlob, Contents, s.postBlob)
	rest("POST", "/git/trees", PostTree, Contents, s.postTree)
	rest("POST", "/git/commits", PostCommit, Contents, s.postCommit)
	rest("GET", "/compare/{range...}", Compare, "", s.compare)
	rest("GET", "/pulls", ListPulls, "", s.listPulls)
	rest("POST", "/pulls", CreatePull, PullRequests, s.createPull)
	rest("PATCH", "/pulls/{number}", EditPull, PullRequests, s.editPull)
	rest("GET", "/issues/{number}/comments", ListComments, "", s.listComments)
	rest("POST", "/issues/{number}/comments", CreateComment, PullRequests, s.createComment)
	rest("PATCH", "/issues/comments/{id}", EditComment, PullRequests, s.editComment)
	rest("DELETE", "/issues/comments/{id}", DeleteComment, PullRequests, s.deleteComment)
	mux.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) { s.graphQL(w, read(r)) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if gittest.IsGitRequest(r) {
			s.Git.ServeHTTP(w, r)
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

const (
	notAccessible = "Resource not accessible by integration"
	timedOut      = "We couldn't respond to your request in time."
)

// GitHub names no limits, but large requests run into its timeout. Here, any request over these does.
const (
	maxRequestBytes = 4_000_000
	maxRequestFiles = 200
)

func read(r *http.Request) request {
	body, _ := io.ReadAll(r.Body)
	return request{r, body}
}

func (s *Server) serve(w http.ResponseWriter, r request, operation Operation, handle handler) {
	fault := s.nextFault(operation)
	if fault.Before != nil {
		fault.Before()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case r.Header.Get("Authorization") != "Bearer "+Token:
		refuse(w, http.StatusUnauthorized, "Bad credentials")
	case len(r.body) > maxRequestBytes:
		refuse(w, http.StatusBadGateway, timedOut)
	case fault.Status == 0:
		handle(w, r)
	default:
		if fault.Lands {
			handle(httptest.NewRecorder(), r)
		}
		for name, value := range fault.Header {
			w.Header().Set(name, value)
		}
		w.WriteHeader(fault.Status)
		_, _ = io.Copy(w, strings.NewReader(fault.Body))
	}
}

func answer[Reply any](w http.ResponseWriter, status int, reply Reply) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

func refuse(w http.ResponseWriter, status int, message string) {
	answer(w, status, object{"message": message})
}

// decode answers 400 and returns false if the body does not fit.
func decode[Body any](w http.ResponseWriter, r request, into *Body) bool {
	err := json.Unmarshal(r.body, into)
	if err != nil {
		refuse(w, http.StatusBadRequest, "Problems parsing JSON")
	}
	return err == nil
}
