package githubtest

import (
	"net/http"
	"slices"
	"strings"
)

// Head returns the commit at which a branch stands, or "" if there is no such branch.
func (s *Server) Head(branch string) string {
	sha, _ := s.git("", "show-ref", "--verify", "--hash", "refs/heads/"+branch)
	return sha
}

// Branches returns the names of all branches, in order.
func (s *Server) Branches() []string {
	names, _ := s.git("", "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")
	return strings.Fields(names)
}

// Moves returns how often the API has created, moved or deleted a branch.
func (s *Server) Moves(branch string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.moves[branch]
}

// CommitOnSite adds an empty commit to a branch. GitHub is its committer, as for an edit in the browser.
func (s *Server) CommitOnSite(branch, message string) {
	// Without a commit, the next command fails the test.
	sha, _ := s.git(message, "commit-tree", "-p", branch, branch+"^{tree}")
	s.Repo.Git("update-ref", "refs/heads/"+branch, sha)
}

// seenHead is Head as one call sees it, which may miss a new branch.
func (s *Server) seenHead(branch string) string {
	if s.unseen[branch] > 0 {
		s.unseen[branch]--
		return ""
	}
	return s.Head(branch)
}

// changesWorkflows reports whether no branch has the workflows of a commit. The token may point no branch at such a commit.
func (s *Server) changesWorkflows(sha string) bool {
	query := sha + ":.github/workflows\n"
	if trees, _ := s.git(query, "cat-file", "--batch-check"); strings.HasSuffix(trees, "missing") {
		return false
	}
	for _, branch := range s.Branches() {
		query += "refs/heads/" + branch + ":.github/workflows\n"
	}
	found, _ := s.git(query, "cat-file", "--batch-check=%(objectname)")
	trees := strings.Split(found, "\n")
	return !slices.Contains(trees[1:], trees[0])
}

// setBranch moves, creates or, for an id of zeros, deletes a branch. As on
// GitHub, a pull request is closed once its branch has nothing to merge.
func (s *Server) setBranch(branch, sha string) error {
	if _, err := s.git("", "update-ref", "refs/heads/"+branch, sha); err != nil {
		return err
	}
	s.moves[branch]++
	for _, pull := range s.pulls {
		if pull.Head == branch && !s.isAhead(pull.Head, pull.Base) {
			pull.Open = false
		}
	}
	return nil
}

func (s *Server) isAhead(head, base string) bool {
	commits, _ := s.git("", "rev-list", "refs/heads/"+base+"..refs/heads/"+head)
	return commits != ""
}

func refObject(branch, sha string) object {
	return object{"ref": "refs/heads/" + branch, "object": object{"type": "commit", "sha": sha}}
}

func (s *Server) getRef(w http.ResponseWriter, r request) {
	if sha := s.seenHead(r.PathValue("branch")); sha != "" {
		answer(w, http.StatusOK, refObject(r.PathValue("branch"), sha))
		return
	}
	refuse(w, http.StatusNotFound, "Not Found")
}

// listRefs answers with every match at once, as GitHub does.
func (s *Server) listRefs(w http.ResponseWriter, r request) {
	refs := []object{}
	for _, branch := range s.Branches() {
		if strings.HasPrefix(branch, r.PathValue("prefix")) {
			refs = append(refs, refObject(branch, s.Head(branch)))
		}
	}
	answer(w, http.StatusOK, refs)
}

func (s *Server) createRef(w http.ResponseWriter, r request) {
	var body struct{ Ref, SHA string }
	if !decode(w, r, &body) {
		return
	}
	branch, isBranch := strings.CutPrefix(body.Ref, "refs/heads/")
	switch {
	case s.Head(branch) != "":
		refuse(w, http.StatusUnprocessableEntity, "Reference already exists")
	case s.changesWorkflows(body.SHA):
		refuse(w, http.StatusForbidden, notAccessible)
	case !isBranch || s.setBranch(branch, body.SHA) != nil:
		refuse(w, http.StatusUnprocessableEntity, "Reference update failed")
	default:
		s.unseen[branch] = s.lag
		answer(w, http.StatusCreated, refObject(branch, body.SHA))
	}
}

func (s *Server) deleteRef(w http.ResponseWriter, r request) {
	branch := r.PathValue("branch")
	if sha := s.Head(branch); sha == "" || s.setBranch(branch, strings.Repeat("0", len(sha))) != nil {
		refuse(w, http.StatusUnprocessableEntity, "Reference does not exist")
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
