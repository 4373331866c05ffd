package pin

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// ModuleWant is the exact version that a call of a registry module is to have.
type ModuleWant struct {
	Call    module.Remote
	Version string
}

// ModuleRefusal says why one call was not pinned.
type ModuleRefusal struct {
	Call module.Remote
	syntax.Problem
}

// ModuleResult holds the edits, sorted by path, for the calls that could be pinned.
type ModuleResult struct {
	Edits    []Edit
	Refusals []ModuleRefusal
}

// SetModules writes exact versions into calls of the repository. Give it the wants of all roots at
// once, since roots may share a call. It replaces only the bytes of a version's value. Where it adds
// the argument, a file that passed the engines' fmt is aligned so that it still does.
func SetModules(files fs.FS, wanted []ModuleWant) ModuleResult {
	editor := callEditor{fsys: files, loader: module.NewLoader(module.Config{Files: files}), files: map[string]*file{}, grown: map[string]bool{}}
	versions, disputed := map[callKey]string{}, map[callKey]bool{}
	for _, want := range wanted {
		key := keyOf(want.Call)
		versions[key] = cmp.Or(versions[key], want.Version)
		disputed[key] = disputed[key] || versions[key] != want.Version
	}
	var result ModuleResult
	for _, want := range wanted {
		problem := want.refusal(disputed[keyOf(want.Call)])
		if problem == nil {
			problem = editor.set(want)
		}
		if problem != nil {
			// An earlier edit may have moved the line, so the call's own position is given.
			if problem.Pos = want.Call.CallPos; !want.Call.InRepository {
				problem.Pos = want.Call.Pos
			}
			result.Refusals = append(result.Refusals, ModuleRefusal{Call: want.Call, Problem: *problem})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(editor.files)) {
		f := editor.files[path]
		if editor.grown[path] {
			f.src = f.formatted()
		}
		if !bytes.Equal(f.before, f.src) {
			result.Edits = append(result.Edits, Edit{Path: path, Before: f.before, After: f.src})
		}
	}
	return result
}

// callKey is one module block of the repository.
type callKey struct{ file, name string }

func keyOf(call module.Remote) callKey {
	if !call.InRepository || len(call.Names) == 0 {
		return callKey{}
	}
	return callKey{file: call.CallPos.File, name: call.Name()}
}

const pinByHand = "pin the module by hand"

// refusal gives the causes that need no look at a file.
func (w ModuleWant) refusal(disputed bool) *syntax.Problem {
	_, err := version.NewVersion(w.Version)
	switch {
	case !w.Call.Registry:
		return &syntax.Problem{Message: "only a registry module has a version"}
	case err != nil:
		return &syntax.Problem{Message: strconv.Quote(w.Version) + " is not a version"}
	case !w.Call.InRepository:
		return &syntax.Problem{Message: "the call is inside a remote module"}
	case w.Call.CallDir == "":
		return &syntax.Problem{Message: "the call is in a wrapper's configuration", Hint: pinByHand}
	case disputed:
		return &syntax.Problem{Message: "the roots that share this call resolve it to different versions", Hint: pinByHand}
	}
	return nil
}

// callEditor holds the files whose calls are being edited.
type callEditor struct {
	fsys   fs.FS
	loader *module.Loader
	files  map[string]*file
	// grown holds the files to which an argument was added.
	grown map[string]bool
}

func (e callEditor) set(want ModuleWant) *syntax.Problem {
	f, problem := e.open(want.Call)
	if problem != nil {
		return problem
	}
	block, found := f.call(keyOf(want.Call).name)
	if !found {
		return callNotFound()
	}
	text := strconv.Quote(want.Version)
	if old, ok := block.Attribute("version"); ok {
		if !isLiteral(old.Value) {
			return &syntax.Problem{Message: "the version is computed", Hint: "pin it where its value is set"}
		}
		return f.apply(old.Line, splice{start: old.Value.Start, end: old.Value.End(), text: text})
	}
	source, _ := block.Attribute("source")
	if !isLiteral(source.Value) {
		// With other values, the source may be one that takes no version.
		return &syntax.Problem{Message: "the source is computed", Hint: pinByHand}
	}
	if problem = f.addVersion(block, source, text); problem == nil {
		e.grown[f.path] = true
	}
	return problem
}

func callNotFound() *syntax.Problem {
	return &syntax.Problem{Message: "the call was not found in its file", Hint: pinByHand}
}

// open returns the file of a call, unless it must not be edited for that call.
func (e callEditor) open(call module.Remote) (*file, *syntax.Problem) {
	layout := e.loader.Layout(call.CallDir, call.Engine)
	all := slices.Concat(layout.Files, layout.Tests)
	i := slices.IndexFunc(all, func(f module.File) bool { return f.Path == call.CallPos.File })
	switch {
	case i < 0:
		return nil, callNotFound()
	case all[i].Linked:
		return nil, linkRefusal(call.CallPos, moduleSubject)
	case all[i].Override:
		return nil, &syntax.Problem{Message: "the call is overridden here, and override files are often not committed", Hint: pinByHand}
	}
	if e.files[all[i].Path] == nil {
		f, err := openFile(e.fsys, all[i])
		if err != nil {
			return nil, &syntax.Problem{Message: "the file cannot be read: " + syntax.Cause(err).Error(), Hint: pinByHand}
		}
		f.subject, e.files[f.path] = moduleSubject, f
	}
	return e.files[all[i].Path], nil
}

// call returns the module or component block of a name, or that of a test's run of that name.
func (f *file) call(name string) (syntax.Block, bool) {
	for _, block := range f.body.Blocks {
		switch inner := slices.IndexFunc(block.Blocks, func(b syntax.Block) bool { return b.Type == "module" }); {
		case !slices.Equal(block.Labels, []string{name}):
		case block.Type == "module", block.Type == "component":
			return block, true
		case block.Type == "run" && inner >= 0:
			return block.Blocks[inner], true
		}
	}
	return syntax.Block{}, false
}

// addVersion puts the argument on the line after the source, or else at the end of the block.
func (f *file) addVersion(block syntax.Block, source syntax.Attribute, text string) *syntax.Problem {
	line := "version = " + text + "\n"
	indent, ownLine := f.indentAt(source.Start)
	if rest := restOfLine.Find(f.src[source.Value.End():]); !f.json && ownLine && rest != nil {
		return f.apply(source.Line, insert(source.Value.End()+len(rest), indent+line))
	}
	return f.addTo(block, item{native: line, key: "version", jsonValue: text})
}

func isLiteral(value syntax.Expr) bool {
	if value.IsZero() {
		return false
	}
	tree, problem := value.Parse()
	if problem != nil {
		return false
	}
	_, literal := eval.Literal(tree)
	return literal
}
