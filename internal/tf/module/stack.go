package module

import (
	"cmp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// IsStackFile reports whether a file of this name declares the providers or components of a Terraform Stack.
func IsStackFile(name string) bool { return parseFileName(name).kind == stackFile }

func cutStackSuffix(name string) (stem string, isStack bool) {
	for _, suffix := range [...]string{".tfcomponent.hcl", ".tfcomponent.json", ".tfstack.hcl", ".tfstack.json"} {
		if stem, isStack = strings.CutSuffix(name, suffix); isStack {
			break
		}
	}
	return stem, isStack
}

func hasStackFiles(files []file) bool {
	return slices.ContainsFunc(files, func(f file) bool { return f.doc.kind == stackFile })
}

func (r reader) readStack(body syntax.Body) {
	for _, block := range body.Blocks {
		r.firstLine = cmp.Or(r.firstLine, block.Line)
		switch block.Type {
		case "required_providers":
			// This block stands for the stack, as the terraform block does for a module.
			r.terraformLine = cmp.Or(r.terraformLine, block.Line)
			r.readRequirements(block)
		case "component", "stack":
			if r.hasLabels(block, 1) {
				r.readCall(callKind(block.Type), block.Labels[0], block)
			}
		case "removed":
			r.readRemoved(block)
		}
	}
}

// readRemoved reads the call of what a stack is to destroy, which still needs its providers.
func (r reader) readRemoved(block syntax.Block) {
	from, _ := block.Attribute("from")
	names := referenceNames(from.Value)
	switch last := len(names) - 1; {
	case last > 0 && names[last-1] == string(stackCall):
		r.readCall(stackCall, names[last], block)
	case last > 0 && names[last-1] == string(componentCall):
		r.readCall(componentCall, names[last], block)
	default:
		r.report(unread(r.doc.at(block.Line), "the removed block was not read: its from names no component or stack"))
	}
}

// stack returns the stack in a folder. It has no files if there is none.
func (at location) stack(engine provider.Engine) *module {
	return at.sourceTree.module(moduleKey{dir: at.dir, engine: engine, stack: true})
}

// mergeStack builds the stack of a folder's files. A stack has no overrides, and implies no provider.
func mergeStack(files []file, engine provider.Engine) *module {
	files = selectFiles(files, stackFile, engine)
	// A Terraform that knows the newer names either ignores the older ones beside them, or refuses the mix.
	isOlder := func(f file) bool { return strings.HasPrefix(f.name[len(parseFileName(f.name).stem):], ".tfstack.") }
	if newer := slices.DeleteFunc(slices.Clone(files), isOlder); len(newer) > 0 {
		files = newer
	}
	m := merger{module: &module{engine: engine, files: files, stack: true}, entryIndex: map[string]int{}}
	for _, f := range files {
		declared := f.doc.declarations()
		m.problems = append(m.problems, declared.problems...)
		m.calls = append(m.calls, declared.calls...)
		m.partial = m.partial || declared.broken
		m.addEntries(f.doc, false)
	}
	return m.module
}

// rootBesideStack reports a root module that shares a stack's folder, and so its lock.
func rootBesideStack(files []file, engine provider.Engine) []moduleProblem {
	for _, f := range selectFiles(files, configFile, engine) {
		if declared := f.doc.declarations(); declared.backend {
			return []moduleProblem{unread(f.doc.at(declared.terraformLine), "this root module was not read: its folder is also a stack").
				withHint("give each a folder and a lock of its own")}
		}
	}
	return nil
}
