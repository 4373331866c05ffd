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
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const top = module.Top

var errNotListed = errors.New("git does not track it")

// Reader reads the units of one repository. It is safe for concurrent use.
type Reader struct {
	// Ignored reports whether git ignores a file, which need not exist. It may be nil.
	Ignored func(name string) bool
	// Done may be nil. Once it is closed, evaluation ends, and every unit and stack is unread.
	Done <-chan struct{}

	files  fs.FS
	listed []string
	env    map[string]string
	// public holds the variables of env whose values expressions may see.
	public func() map[string]bool
	pure   func() *hcl.EvalContext

	// What many units may use is worked out once.
	stackDirs memo.Lazy[[]string]
	trails    memo.Map[string, trail]
	shared    memo.Results[*file, *syntax.Problem]
	templates memo.Results[hclsyntax.Expression, *syntax.Problem]
	decodings memo.Map[string, error]
	needs     memo.Results[needs, *syntax.Problem]
}

// NewReader returns a Reader of the files in listed, which is sorted. No other
// file is read: an ignored one, or one in .git, may hold a secret.
func NewReader(files fs.FS, listed []string, env map[string]string) *Reader {
	return &Reader{
		files: files, listed: listed, env: env,
		public: sync.OnceValue(func() map[string]bool { return eval.PublicVariables(env, listed) }),
		pure:   sync.OnceValue(func() *hcl.EvalContext { return &hcl.EvalContext{Functions: pureFunctions()} }),
	}
}

func (r *Reader) isListed(name string) bool {
	_, found := slices.BinarySearch(r.listed, name)
	return found
}

func (r *Reader) isFolder(name string) bool {
	return name == "." || len(treefs.Below(r.listed, name)) > 0
}

// isMissing reports whether nothing at all has the name, and no build could add it unseen by git.
func (r *Reader) isMissing(name string) bool {
	_, err := fs.Lstat(r.files, name)
	isGits := slices.Contains(strings.Split(name, "/"), ".git")
	return errors.Is(err, fs.ErrNotExist) && !isGits && (r.Ignored == nil || !r.Ignored(name))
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
