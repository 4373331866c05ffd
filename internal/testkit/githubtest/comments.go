package githubtest

import (
	"net/http"
	"slices"
	"strconv"
)

// Comment is a comment on a pull request.
type Comment struct {
	ID           int64
	Pull         int
	Author, Body string
}

// AddComment posts a comment in anyone's name.
func (s *Server) AddComment(pull int, author, body string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addComment(pull, author, body)
}

func (s *Server) addComment(pull int, author, body string) *Comment {
	s.lastID++
	comment := &Comment{ID: s.lastID, Pull: pull, Author: author, Body: body}
	s.comments = append(s.comments, comment)
	return comment
}

// CommentsBy returns an author's comments, oldest first.
func (s *Server) CommentsBy(author string) (found []Comment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, comment := range s.comments {
		if comment.Author == author {
			found = append(found, *comment)
		}
	}
	return found
}

func (c *Comment) object() object {
	return object{"id": c.ID, "body": c.Body, "user": object{"login": c.Author}}
}

func (s *Server) listComments(w http.ResponseWriter, r request) {
	found := []object{}
	for _, comment := range s.comments {
		if strconv.Itoa(comment.Pull) == r.PathValue("number") {
			found = append(found, comment.object())
		}
	}
	answer(w, http.StatusOK, page(w, r, found))
}

func (s *Server) createComment(w http.ResponseWriter, r request) {
	var given struct{ Body string }
	if decode(w, r, &given) && fits(w, given.Body) {
		number, _ := strconv.Atoi(r.PathValue("number"))
		answer(w, http.StatusCreated, s.addComment(number, Bot, given.Body).object())
	}
}

// commentIndex answers 404 and returns -1 if there is no such comment.
func (s *Server) commentIndex(w http.ResponseWriter, r request) int {
	i := slices.IndexFunc(s.comments, func(c *Comment) bool { return strconv.FormatInt(c.ID, 10) == r.PathValue("id") })
	if i < 0 {
		refuse(w, http.StatusNotFound, "Not Found")
	}
	return i
}

func (s *Server) editComment(w http.ResponseWriter, r request) {
	var given struct{ Body string }
	if i := s.commentIndex(w, r); i >= 0 && decode(w, r, &given) && fits(w, given.Body) {
		s.comments[i].Body = given.Body
		answer(w, http.StatusOK, s.comments[i].object())
	}
}

func (s *Server) deleteComment(w http.ResponseWriter, r request) {
	if i := s.commentIndex(w, r); i >= 0 {
		s.comments = slices.Delete(s.comments, i, i+1)
		w.WriteHeader(http.StatusNoContent)
	}
}
