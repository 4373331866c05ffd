package githubtest

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const maxBodyCharacters = 65536

// Pull is a pull request between two branches of the repository.
type Pull struct {
	Number                  int
	Head, Base, Title, Body string
	Open                    bool
	// Merged is the head commit of a pull request that was merged.
	Merged string
}

// Pulls returns the pull requests that were opened through the API, closed ones too.
func (s *Server) Pulls() []Pull {
	s.mu.Lock()
	defer s.mu.Unlock()
	pulls := make([]Pull, len(s.pulls))
	for i, pull := range s.pulls {
		pulls[i] = *pull
	}
	return pulls
}

// UpdateBranch merges a pull request's base into its branch, as GitHub's button does.
func (s *Server) UpdateBranch(number int) {
	pull := s.Pulls()[number-1]
	s.merge(pull, pull.Head, "-p", pull.Head, "-p", pull.Base)
}

// Squash merges a pull request as one commit, and keeps its branch.
func (s *Server) Squash(number int) {
	pull := s.Pulls()[number-1]
	s.merge(pull, pull.Base, "-p", pull.Base)
	head := s.Head(pull.Head)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pulls[number-1].Open, s.pulls[number-1].Merged = false, head
}

func (s *Server) merge(pull Pull, into string, parents ...string) {
	tree := s.Repo.Git("merge-tree", "--write-tree", pull.Head, pull.Base)
	command := s.Repo.Command(append([]string{"commit-tree", "-m", "Merge", tree}, parents...)...)
	command.Env = append(command.Env, "GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=noreply@github.com")
	// Without a commit, the next command fails the test.
	sha, _ := command.Output()
	s.Repo.Git("update-ref", "refs/heads/"+into, strings.TrimSpace(string(sha)))
}

func (s *Server) pullObject(pull *Pull) object {
	repository := object{"id": RepositoryID}
	var mergedAt *time.Time
	if pull.Merged != "" {
		mergedAt = new(time.Now())
	}
	return object{
		"merged_at": mergedAt, "number": pull.Number, "title": pull.Title, "body": pull.Body,
		"html_url": fmt.Sprintf("%s/%s/pull/%d", s.URL, Repository, pull.Number),
		"head":     object{"ref": pull.Head, "sha": pull.Merged, "repo": repository}, "base": object{"ref": pull.Base, "repo": repository},
	}
}

func (s *Server) listPulls(w http.ResponseWriter, r request) {
	query, found := r.URL.Query(), []object{}
	for _, pull := range s.pulls {
		if pull.Open == (query.Get("state") != "closed") && query.Get("head") == "acme:"+pull.Head && query.Get("base") == pull.Base {
			found = append(found, s.pullObject(pull))
		}
	}
	answer(w, http.StatusOK, page(w, r, found))
}

func (s *Server) createPull(w http.ResponseWriter, r request) {
	var pull Pull
	if !decode(w, r, &pull) || !fits(w, pull.Body) {
		return
	}
	for _, other := range s.pulls {
		if other.Open && other.Head == pull.Head && other.Base == pull.Base {
			invalid(w, "A pull request already exists for acme:"+pull.Head+".")
			return
		}
	}
	if s.seenHead(pull.Head) == "" {
		answer(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"resource": "PullRequest", "field": "head", "code": "invalid"}}})
		return
	}
	if !s.isAhead(pull.Head, pull.Base) {
		invalid(w, "No commits between "+pull.Base+" and "+pull.Head)
		return
	}
	pull.Number, pull.Open = len(s.pulls)+1, true
	s.pulls = append(s.pulls, &pull)
	answer(w, http.StatusCreated, s.pullObject(&pull))
}

func (s *Server) editPull(w http.ResponseWriter, r request) {
	number, _ := strconv.Atoi(r.PathValue("number"))
	if number < 1 || number > len(s.pulls) {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	pull := s.pulls[number-1]
	edit := struct{ Title, Body, State string }{Title: pull.Title, Body: pull.Body}
	if !decode(w, r, &edit) || !fits(w, edit.Body) {
		return
	}
	pull.Title, pull.Body, pull.Open = edit.Title, edit.Body, pull.Open && edit.State != "closed"
	answer(w, http.StatusOK, s.pullObject(pull))
}

func fits(w http.ResponseWriter, body string) bool {
	ok := utf8.RuneCountInString(body) <= maxBodyCharacters
	if !ok {
		invalid(w, "Body is too long (maximum is 65536 characters)")
	}
	return ok
}

func invalid(w http.ResponseWriter, message string) {
	answer(w, http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"code": "custom", "message": message}}})
}

// page returns the part of a list that r asks for, and links to the next.
func page(w http.ResponseWriter, r request, items []object) []object {
	query := r.URL.Query()
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	number, _ := strconv.Atoi(query.Get("page"))
	size, number = min(size, 100), max(number, 1)
	if number*size < len(items) {
		query.Set("page", strconv.Itoa(number+1))
		w.Header().Set("Link", fmt.Sprintf(`<https://%s%s?%s>; rel="next"`, r.Host, r.URL.Path, query.Encode()))
	}
	return items[min((number-1)*size, len(items)):min(number*size, len(items))]
}
