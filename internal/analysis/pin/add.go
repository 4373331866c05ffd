package pin

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// item is something to put into a block, in each syntax. In native, a tab is one level of indentation.
type item struct {
	native         string
	key, jsonValue string
}

func (i item) within(blockType string) item {
	return item{
		native: blockType + " {\n" + indented(i.native, "\t") + "}\n",
		key:    blockType, jsonValue: fmt.Sprintf("{%q: %s}", i.key, i.jsonValue),
	}
}

func indented(text, indent string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString(indent + line)
	}
	return out.String()
}

// add writes a new entry.
func (r *root) add(want Want) *syntax.Problem {
	source := want.Address.String()
	if want.Address.Host == r.engine.DefaultHost() {
		source = want.Address.Short()
	}
	name := r.localName(want.Address)
	problem := r.addEntry(item{
		native: fmt.Sprintf("%s = {\n\tsource  = %q\n\tversion = %q\n}\n", name, source, want.Constraint),
		key:    name, jsonValue: fmt.Sprintf(`{"source": %q, "version": %q}`, source, want.Constraint),
	})
	if problem == nil {
		r.layout.Names[name] = want.Address
	}
	return problem
}

// addEntry puts an entry into the root's required_providers, which it creates if need be.
// It leaves override files alone, since they are often not committed.
func (r *root) addEntry(entry item) *syntax.Problem {
	var target *file
	var targetBlock syntax.Block
	best := -1
	for _, f := range r.files {
		terraform, requirements := f.blocks()
		if len(requirements) > 0 && !f.override {
			// A module may have only this one.
			return f.addTo(requirements[0], entry)
		}
		for _, block := range terraform {
			if score := preference(f, block); score > best && !f.override && f.refusal(0) == nil {
				target, targetBlock, best = f, block, score
			}
		}
	}
	if target != nil {
		return target.addTo(targetBlock, entry.within("required_providers"))
	}
	f := r.versionsFile()
	text := strings.ReplaceAll(entry.within("required_providers").within("terraform").native, "\t", f.indentUnit())
	if len(bytes.TrimSpace(f.src)) > 0 {
		text = "\n" + text
		if !bytes.HasSuffix(f.src, []byte("\n")) {
			text = "\n" + text
		}
	}
	return f.apply(0, insert(len(f.src), text))
}

// preference scores a terraform block by how likely people are to look for versions in it.
func preference(f *file, block syntax.Block) int {
	_, hasVersion := block.Attribute("required_version")
	switch {
	case f.json:
		return 0
	case hasVersion:
		return 3
	case strings.HasPrefix(path.Base(f.path), "version"):
		return 2
	}
	return 1
}

// versionsFile returns versions.tf, which may be new; or another, if that cannot be edited.
func (r *root) versionsFile() *file {
	for n := 1; ; n++ {
		stem := path.Join(r.layout.Dir, "versions")
		if n > 1 {
			stem += "_" + strconv.Itoa(n)
		}
		if i := slices.IndexFunc(r.files, func(f *file) bool {
			return (f.path == stem+".tf" || f.path == stem+".tofu") && f.refusal(0) == nil
		}); i >= 0 {
			return r.files[i]
		}
		// A .tofu file would hide the new one.
		if r.exists(stem+".tf") || r.exists(stem+".tofu") {
			continue
		}
		newline := "\n"
		if len(r.files) > 0 {
			newline = r.files[0].newline
		}
		// It goes first, since overrides apply after it.
		r.files = slices.Insert(r.files, 0, newFile(stem+".tf", newline))
		return r.files[0]
	}
}

func (r *root) exists(name string) bool {
	_, err := fs.Lstat(r.fsys, name)
	return err == nil
}

// addTo puts an item at the end of a block.
func (f *file) addTo(block syntax.Block, next item) *syntax.Problem {
	if f.json {
		return f.apply(block.Line, f.addMember(block.Open, block.End, next.key, next.jsonValue))
	}
	outer, _ := f.indentAt(block.Start)
	inner := outer + f.indentUnit()
	text := indented(strings.ReplaceAll(next.native, "\t", f.indentUnit()), inner)
	if next.key == "required_providers" && len(block.Attributes)+len(block.Blocks) > 0 {
		text = "\n" + text
	}
	closer := block.End - 1
	if indent, ownLine := f.indentAt(closer); ownLine {
		return f.apply(block.Line, insert(closer-len(indent), text))
	}
	// The block is on one line, and must be opened up.
	last := splice{start: len(bytes.TrimRight(f.src[:closer], " \t")), end: closer, text: "\n" + text + outer}
	if len(block.Attributes) == 0 || restOfLine.Match(f.src[block.Open+1:]) {
		return f.apply(block.Line, last)
	}
	content := len(f.src) - len(bytes.TrimLeft(f.src[block.Open+1:], " \t"))
	return f.apply(block.Line, splice{start: block.Open + 1, end: content, text: "\n" + inner}, last)
}

// indentUnit is how far the file indents the content of a top-level block.
func (f *file) indentUnit() string {
	for _, block := range f.body.Blocks {
		var starts []int
		for _, attribute := range block.Attributes {
			starts = append(starts, attribute.Start)
		}
		for _, inner := range block.Blocks {
			starts = append(starts, inner.Start)
		}
		for _, start := range starts {
			if indent, ownLine := f.indentAt(start); ownLine && indent != "" {
				return indent
			}
		}
	}
	return "  "
}

// addMember puts a member at the end of the JSON object between two offsets.
func (f *file) addMember(start, end int, key, value string) splice {
	member := strconv.Quote(key) + ": " + value
	members := syntax.JSON{Text: string(f.src[start:end]), Start: start}.Members()
	if len(members) == 0 {
		return insert(start+1, member)
	}
	last := members[len(members)-1]
	if indent, ownLine := f.indentAt(last.Key.Start); ownLine {
		return insert(last.Value.End(), ",\n"+indent+member)
	}
	return insert(last.Value.End(), ", "+member)
}
