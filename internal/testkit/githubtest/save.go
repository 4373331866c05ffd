package githubtest

import "slices"

// Save returns a function that puts the branches, pull requests and comments back as they are now.
func (s *Server) Save() (restore func()) {
	branches := s.Repo.Git("for-each-ref", "--format=update %(refname) %(objectname)", "refs/heads") + "\n"
	names := s.Branches()
	s.mu.Lock()
	defer s.mu.Unlock()
	pulls, comments := copies(s.pulls), copies(s.comments)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.pulls, s.comments = copies(pulls), copies(comments)
		updates := branches
		for _, name := range s.Branches() {
			if !slices.Contains(names, name) {
				updates += "delete refs/heads/" + name + "\n"
			}
		}
		if _, err := s.git(updates, "update-ref", "--stdin"); err != nil {
			panic(err)
		}
	}
}

func copies[T any](items []*T) (copied []*T) {
	for _, item := range items {
		copied = append(copied, new(*item))
	}
	return copied
}
