package githubtest

import (
	"fmt"
	"net/http"
	"strings"
)

// git runs git in the bare repository as GitHub does for a commit that it signs.
// It cannot end the test, since it runs in the server's goroutines.
func (s *Server) git(stdin string, args ...string) (string, error) {
	return s.gitAs("GitHub", signerEmail, stdin, args...)
}

// signerEmail is the committer of just those commits that GitHub signs.
const signerEmail = "noreply@github.com"

func (s *Server) gitAs(committer, email, stdin string, args ...string) (string, error) {
	command := s.Repo.Command(args...)
	command.Stdin = strings.NewReader(stdin)
	command.Env = append(command.Env, "GIT_AUTHOR_NAME="+Bot, "GIT_AUTHOR_EMAIL="+BotEmail, "GIT_COMMITTER_NAME="+committer, "GIT_COMMITTER_EMAIL="+email)
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w", args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}

func (s *Server) commitObject(sha string) (object, error) {
	shown, err := s.git("", "show", "--no-patch", "--format=%H%x00%P%x00%an%x00%ae%x00%cn%x00%ce%x00%T%x00%B", sha)
	if err != nil {
		return nil, err
	}
	fields := strings.Split(shown, "\x00")
	parents := []object{}
	for parent := range strings.FieldsSeq(fields[1]) {
		parents = append(parents, object{"sha": parent})
	}
	return object{
		"sha": fields[0], "parents": parents, "tree": object{"sha": fields[6]}, "message": fields[7], "verification": object{"verified": fields[5] == signerEmail},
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
