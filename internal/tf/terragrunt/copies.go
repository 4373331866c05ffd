package terragrunt

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// A stack copies templates into folders that need not exist yet. Expressions see the copies,
// so a path is first located among those, and then turned into the name under which the file is stored.

// inPackage parts a package's ID from a path in it. No path of the repository holds it.
const inPackage = "//"

var (
	errNotFetched = errors.New("it lies in the copy of a remote template")
	errNotKept    = errors.New("only the HCL files of a remote template are read")
)

// packageFile is a file of a remote template.
type packageFile struct {
	files fs.FS
	name  string
}

// stored returns the name under which a located file or folder is kept.
func (e *evaluation) stored(located string) (string, error) {
	if len(e.copies) == 0 {
		return located, nil
	}
	for at := range treefs.Upwards(located) {
		c, rest := e.copies[at], relativePath(at, located)
		if c == nil {
			continue
		}
		switch fetched := cmp.Or(e.fetched[c], c.fetched); {
		case c.template.Dir != "":
			name := path.Join(c.template.Dir, rest)
			e.reads[name] = true
			if e.has(name) {
				return name, nil
			}
		case fetched == nil && e.isListed(located):
		case fetched == nil:
			return "", errNotFetched
		default:
			name := path.Join(fetched.Dir, rest)
			if _, err := fs.Stat(fetched.Files, name); err == nil {
				e.packages[fetched.ID+inPackage+name] = packageFile{fetched.Files, name}
				return fetched.ID + inPackage + name, nil
			} else if !module.IsKept(path.Base(name)) && !e.isListed(located) {
				return "", errNotKept
			}
		}
	}
	return located, nil
}

func isFetched(name string) bool { return strings.Contains(name, inPackage) }

// find returns the stored name of a file, and records that the unit depends on whether it is there.
func (e *evaluation) find(dir, name string) (string, error) {
	located, err := locate(dir, name)
	if err != nil {
		return "", err
	}
	e.reads[located] = true
	stored, err := e.stored(located)
	if err != nil {
		return "", err
	}
	if e.places[stored] = located; isFetched(stored) {
		return stored, nil
	}
	if _, err := e.followToFile(stored); err != nil {
		return "", err
	}
	return stored, nil
}

// exists reports whether a located file or folder is there once the stack is generated. With an error, it may be.
func (e *evaluation) exists(located string) (bool, error) {
	e.reads[located] = true
	stored, err := e.stored(located)
	return err == nil && (isFetched(stored) || e.has(stored)), err
}

// folderOf returns the folder in which expressions see a stored file.
func (e *evaluation) folderOf(stored string) string {
	if located, isFound := e.places[stored]; isFound {
		return path.Dir(located)
	}
	return path.Dir(stored)
}

func (e *evaluation) read(stored string) ([]byte, error) {
	file := e.packages[stored]
	if !isFetched(stored) {
		resolved, err := e.followToFile(stored)
		if err != nil {
			return nil, err
		}
		file = packageFile{e.files, resolved}
	}
	src, err := syntax.ReadFile(file.files, file.name)
	return src, syntax.Cause(err)
}

func (e *evaluation) parse(stored string) (*file, *syntax.Problem) {
	src, err := e.read(stored)
	if err != nil {
		return nil, &syntax.Problem{Pos: syntax.Pos{File: stored}, Message: "the file cannot be read: " + err.Error()}
	}
	return parseFile(stored, src)
}

func (e *evaluation) parseShared(stored string) (*file, *syntax.Problem) {
	return e.shared.Get(stored, func() (*file, *syntax.Problem) { return e.parse(stored) })
}

// leavePackage moves each position in a fetched file to the line of the repository that names the package.
func leavePackage(root *module.Root, call syntax.Pos) {
	move := func(pos *syntax.Pos) (moved bool) {
		if moved = isFetched(pos.File); moved {
			*pos = call
		}
		return moved
	}
	moveProblem := func(problem *syntax.Problem) {
		was := problem.Pos
		if move(&problem.Pos) {
			was.File = path.Base(was.File)
			problem.Message += " (" + was.String() + " of the remote template)"
		}
	}
	for i := range root.Problems {
		moveProblem(&root.Problems[i])
	}
	for i := range root.Unread {
		moveProblem(&root.Unread[i].Problem)
	}
	for i := range root.Generated {
		g := &root.Generated[i]
		g.Verbatim = !move(&g.Pos) && g.Verbatim
		move(&g.GuardPos)
	}
	if root.Source != nil && move(&root.Source.Pos) {
		root.Source.Comment = ""
	}
}
