package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
)

// entry is a file of a tree. It has the id of a blob, or else its content.
type entry struct{ Path, Mode, Type, SHA, Content string }

var quotePath = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// tree writes entries on top of the tree base, or of nothing. One git process serves any number of files.
func (s *Server) tree(base string, entries []entry) (string, error) {
	var stream strings.Builder
	stream.WriteString("commit refs/scratch\nmark :1\ncommitter nobody <> 0 +0000\ndata 0\n")
	if base != "" {
		fmt.Fprintf(&stream, "M 040000 %s \"\"\n", base)
	}
	seen := map[string]bool{}
	for _, e := range entries {
		if seen[e.Path] {
			return "", fmt.Errorf("the path %q is given twice", e.Path)
		}
		seen[e.Path] = true
		fmt.Fprintf(&stream, "M %s %s \"%s\"\n", e.Mode, cmp.Or(e.SHA, "inline"), quotePath.Replace(e.Path))
		if e.SHA == "" {
			fmt.Fprintf(&stream, "data %d\n%s\n", len(e.Content), e.Content)
		}
	}
	// The reset keeps the scratch ref from being written.
	stream.WriteString("\nget-mark :1\nreset refs/scratch\n")
	commit, err := s.git(stream.String(), "fast-import", "--quiet")
	if err != nil {
		return "", err
	}
	return s.git("", "rev-parse", commit+"^{tree}")
}

type addition struct {
	Path     string
	Contents []byte
}

// commit writes files on top of parent. Like GraphQL it makes each a plain file,
// and does not mind a commit that changes nothing.
func (s *Server) commit(parent, message string, files []addition) (string, error) {
	tree, err := s.git("", "rev-parse", parent+"^{tree}")
	if err != nil {
		return "", err
	}
	var entries []entry
	for _, file := range files {
		entries = append(entries, entry{Path: file.Path, Mode: "100644", Content: string(file.Contents)})
	}
	if tree, err = s.tree(tree, entries); err != nil {
		return "", err
	}
	return s.git(message, "commit-tree", "-p", parent, tree)
}

func (s *Server) postBlob(w http.ResponseWriter, r request) {
	var body struct {
		Encoding string
		Content  []byte
	}
	if !decode(w, r, &body) {
		return
	}
	if body.Encoding != "base64" {
		invalid(w, "The stand-in takes blobs only in base64.")
		return
	}
	sha, err := s.git(string(body.Content), "hash-object", "-w", "--stdin")
	created(w, object{"sha": sha}, err)
}

func (s *Server) postTree(w http.ResponseWriter, r request) {
	var body struct {
		Base string `json:"base_tree"`
		Tree []entry
	}
	if !decode(w, r, &body) {
		return
	}
	if len(body.Tree) > maxRequestFiles {
		refuse(w, http.StatusUnprocessableEntity, timedOut)
		return
	}
	sha, err := s.tree(body.Base, body.Tree)
	created(w, object{"sha": sha}, err)
}

// postCommit signs for an App that names no author and no committer.
func (s *Server) postCommit(w http.ResponseWriter, r request) {
	var body struct {
		Message, Tree     string
		Parents           []string
		Author, Committer *struct{}
	}
	if !decode(w, r, &body) {
		return
	}
	args, committer, email := []string{"commit-tree", body.Tree}, "GitHub", signerEmail
	for _, parent := range body.Parents {
		args = append(args, "-p", parent)
	}
	if s.personal || body.Author != nil || body.Committer != nil {
		committer, email = "Someone", "someone@example.test"
	}
	var commit object
	sha, err := s.gitAs(committer, email, body.Message, args...)
	if err == nil {
		commit, err = s.commitObject(sha)
	}
	created(w, commit, err)
}

func created(w http.ResponseWriter, reply object, err error) {
	if err != nil {
		invalid(w, err.Error())
		return
	}
	answer(w, http.StatusCreated, reply)
}
