package githubtest

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
)

// git runs git in the bare repository as GitHub does for a commit made through
// the API. It cannot end the test, since it runs in the server's goroutines.
func (s *Server) git(stdin string, args ...string) (string, error) {
	command := s.Repo.Command(args...)
	command.Stdin = strings.NewReader(stdin)
	command.Env = append(command.Env, "GIT_INDEX_FILE="+s.Repo.Path("api-index"),
		"GIT_AUTHOR_NAME="+Bot, "GIT_AUTHOR_EMAIL="+BotEmail, "GIT_COMMITTER_NAME=GitHub", "GIT_COMMITTER_EMAIL=noreply@github.com")
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}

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

// setBranch moves, creates or, for an id of zeros, deletes a branch. As on
// GitHub, a pull request is closed once its branch has nothing to merge.
func (s *Server) setBranch(branch, sha string) error {
	if _, err := s.git("", "update-ref", "refs/heads/"+branch, sha); err != nil {
		return err
	}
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
	if sha := s.Head(r.PathValue("branch")); sha != "" {
		answer(w, http.StatusOK, refObject(r.PathValue("branch"), sha))
		return
	}
	refuse(w, http.StatusNotFound, "Not Found")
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
	case !isBranch || s.setBranch(branch, body.SHA) != nil:
		refuse(w, http.StatusUnprocessableEntity, "Reference update failed")
	default:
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

func (s *Server) commitObject(sha string) (object, error) {
	shown, err := s.git("", "show", "--no-patch", "--format=%H%x00%P%x00%an%x00%ae%x00%cn%x00%ce%x00%B", sha)
	if err != nil {
		return nil, err
	}
	fields := strings.Split(shown, "\x00")
	parents := []object{}
	for parent := range strings.FieldsSeq(fields[1]) {
		parents = append(parents, object{"sha": parent})
	}
	return object{
		"sha": fields[0], "parents": parents, "message": fields[6],
		"author": object{"name": fields[2], "email": fields[3]}, "committer": object{"name": fields[4], "email": fields[5]},
	}, nil
}

func (s *Server) getCommit(w http.ResponseWriter, r request) {
	commit, err := s.commitObject(r.PathValue("sha"))
	if err != nil {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	answer(w, http.StatusOK, commit)
}

func (s *Server) compare(w http.ResponseWriter, r request) {
	base, head, _ := strings.Cut(r.PathValue("range"), "...")
	mergeBase, err := s.git("", "merge-base", base, head)
	if err != nil {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	ahead, _ := s.git("", "rev-list", "--reverse", base+".."+head)
	commits := []object{}
	for sha := range strings.FieldsSeq(ahead) {
		commit, _ := s.commitObject(sha)
		commits = append(commits, object{"sha": sha, "parents": commit["parents"], "commit": object{
			"message": commit["message"], "author": commit["author"], "committer": commit["committer"],
		}})
	}
	answer(w, http.StatusOK, object{"merge_base_commit": object{"sha": mergeBase}, "ahead_by": len(commits), "commits": page(w, r, commits)})
}

type addition struct {
	Path     string
	Contents []byte
}

// commit writes files on top of parent. Like GitHub it makes each a plain file,
// and does not mind a commit that changes nothing.
func (s *Server) commit(parent, message string, files []addition) (string, error) {
	defer os.Remove(s.Repo.Path("api-index"))
	if _, err := s.git("", "read-tree", parent); err != nil {
		return "", err
	}
	for i, file := range files {
		if slices.ContainsFunc(files[:i], func(other addition) bool { return other.Path == file.Path }) {
			return "", fmt.Errorf("the path %q is given twice", file.Path)
		}
		blob, err := s.git(string(file.Contents), "hash-object", "-w", "--stdin")
		if err != nil {
			return "", err
		}
		if _, err := s.git("", "update-index", "--add", "--cacheinfo", "100644", blob, file.Path); err != nil {
			return "", err
		}
	}
	tree, err := s.git("", "write-tree")
	if err != nil {
		return "", err
	}
	return s.git(message, "commit-tree", "-p", parent, tree)
}
