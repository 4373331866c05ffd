package terragrunt

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// top is where expressions see the repository, so that no result depends on where it is checked out.
const top = "/repository"

var errNotListed = errors.New("git does not track it")

// Reader reads the units of one repository. It is safe for concurrent use.
type Reader struct {
	files  fs.FS
	listed []string
	env    map[string]string
	// public holds the variables of env whose values expressions may see.
	public func() map[string]bool
	pure   func() *hcl.EvalContext

	// What many units may use is worked out once.
	resolved  memo.Results[string, error]
	shared    memo.Results[*file, *syntax.Problem]
	templates memo.Results[hclsyntax.Expression, *syntax.Problem]
	needs     memo.Results[needs, *syntax.Problem]
}

// NewReader returns a Reader of the files in listed, which is sorted. No other
// file is read: an ignored one, or one in .git, may hold a secret.
func NewReader(files fs.FS, listed []string, env map[string]string) *Reader {
	return &Reader{
		files: files, listed: listed, env: env,
		public: sync.OnceValue(func() map[string]bool { return eval.PublicVariables(env, listed) }),
		pure:   sync.OnceValue(func() *hcl.EvalContext { return &hcl.EvalContext{Functions: eval.Functions()} }),
	}
}

func (r *Reader) isListed(name string) bool {
	_, found := slices.BinarySearch(r.listed, name)
	return found
}

func (r *Reader) isFolder(name string) bool {
	at, _ := slices.BinarySearch(r.listed, name+"/")
	return name == "." || at < len(r.listed) && strings.HasPrefix(r.listed[at], name+"/")
}

// resolve returns the link-free path of a listed file.
func (r *Reader) resolve(name string) (string, error) {
	resolved, err := treefs.Resolve(r.files, name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !r.isListed(resolved) {
		return "", errNotListed
	}
	return resolved, syntax.Cause(err)
}

func (r *Reader) read(name string) ([]byte, error) {
	resolved, err := r.resolve(name)
	if err != nil {
		return nil, err
	}
	src, err := syntax.ReadFile(r.files, resolved)
	return src, syntax.Cause(err)
}

func (r *Reader) parse(name string) (*file, *syntax.Problem) {
	src, err := r.read(name)
	if err != nil {
		return nil, &syntax.Problem{Pos: syntax.Pos{File: name}, Message: "the file cannot be read: " + err.Error()}
	}
	return parseFile(name, src)
}

func (r *Reader) parseShared(name string) (*file, *syntax.Problem) {
	return r.shared.Get(name, func() (*file, *syntax.Problem) { return r.parse(name) })
}

func (r *Reader) parseSharedTemplate(name string, src []byte) (hclsyntax.Expression, *syntax.Problem) {
	return r.templates.Get(name, func() (hclsyntax.Expression, *syntax.Problem) { return parseTemplate(name, src) })
}

// absolute is a path as expressions see it. A relative one counts from the repository's folder dir.
func absolute(dir, name string) string {
	if name = strings.ReplaceAll(name, `\`, "/"); path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(top, dir, name)
}

// locate turns a path in an expression into one from the repository's top.
func locate(dir, name string) (string, error) {
	name = strings.ReplaceAll(name, `\`, "/")
	if rest, isInside := strings.CutPrefix(name+"/", top+"/"); isInside {
		dir, name = ".", "./"+rest
	}
	located := path.Join(dir, name)
	hasDrive := len(name) > 1 && name[1] == ':'
	if path.IsAbs(name) || hasDrive || strings.HasPrefix(name, "~") || located == ".." || strings.HasPrefix(located, "../") {
		return "", treefs.ErrOutside
	}
	return located, nil
}

// find locates a listed file, and records that the unit depends on whether it is there.
func (e *evaluation) find(dir, name string) (string, error) {
	located, err := locate(dir, name)
	if err != nil {
		return "", err
	}
	e.reads[located] = true
	resolved, err := e.resolved.Get(located, func() (string, error) { return e.resolve(located) })
	if err != nil {
		return "", err
	}
	e.reads[resolved] = true
	return located, nil
}

// relativePath leads from one of the repository's folders to another.
func relativePath(from, to string) string {
	up := "."
	for from != "." && from != to && !strings.HasPrefix(to, from+"/") {
		from, up = path.Dir(from), path.Join(up, "..")
	}
	if from == "." {
		return path.Join(up, to)
	}
	return path.Join(up, strings.TrimPrefix(to, from))
}
