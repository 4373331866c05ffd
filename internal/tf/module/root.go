// Package module works out which providers and versions a root module requires.
// Like init, it reads the root's files and follows every module call, local or
// remote. Start at Loader.Tree. It reads only the fs.FS and the Fetcher that it is given.
package module

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// Root says how to assemble a root module. For a plain root, Dir and Engine
// suffice; the other fields describe what a wrapper such as Terragrunt builds.
// The files are those of Source, then Shared, then Dir, then Template, then Generated:
// a later file replaces an earlier one of its name.
type Root struct {
	// Dir is the root's own folder, as a slash path from the repository's top.
	Dir    string
	Engine provider.Engine
	// EngineGuessed says that nothing names an engine, so that what only this one refuses is no proof of a fault.
	EngineGuessed bool
	// EnginePins are the lines that install an exact release of the engine for the root.
	EnginePins []toolchain.Pin
	// EngineConstraint is what the wrapper asks of the engine's version. It may be zero.
	EngineConstraint Written
	// Pos is the start of the wrapper's file that makes the folder a root.
	Pos syntax.Pos
	// Source is the module that the root is built from. Local calls start there.
	Source *Source
	// KeepsSourceLock says that the wrapper does not copy the lock back to Dir, so that one in Source stays in use.
	KeepsSourceLock bool
	DownloadDir     DownloadDir
	// Template is set for a root whose folder a wrapper generates.
	Template *Template
	// Shared are folders whose files a wrapper copies into the root.
	Shared []string
	// Templated says that the files of Shared and Dir may hold ERB tags.
	Templated bool
	Generated []Generated
	// Inputs are variable values that the wrapper passes, as TF_VAR_ does.
	Inputs Inputs
	// OpenInputs says that the wrapper may pass any other variable too, with a value that is not known.
	OpenInputs bool
	// Merged groups folders that a wrapper's build merges into one. A local
	// call into any folder of a group is looked for in each of them, in order.
	Merged [][]string
	// Problems and Unread are what was wrong with the wrapper's own files, and
	// what could not be read in them. They pass into the Tree.
	Problems []syntax.Problem
	Unread   []Unread
	// Absent are the files that the wrapper needs and the repository lacks. A job may write them first.
	Absent []syntax.Problem
}

// DownloadDir is where Terragrunt copies a unit's source. It is zero for the default.
type DownloadDir struct {
	// Dir is a slash path from the root's folder. IsUnknown says that it is computed, or outside the repository.
	Dir       string
	IsUnknown bool
}

// Written is the value of a wrapper's setting, and its line.
type Written struct {
	Text string
	Pos  syntax.Pos
}

// Inputs are objects or maps, of which a later one wins. They stay apart so that roots can share a large one.
// A value of any other kind sets nothing.
type Inputs []cty.Value

// Get returns the value of a variable, and whether it is set.
func (in Inputs) Get(name string) (cty.Value, bool) {
	for _, values := range slices.Backward(in) {
		switch kind := values.Type(); {
		case !values.IsKnown() || values.IsNull():
		case kind.IsObjectType() && kind.HasAttribute(name):
			return values.GetAttr(name), true
		case kind.IsMapType() && values.HasIndex(cty.StringVal(name)).True():
			return values.Index(cty.StringVal(name)), true
		}
	}
	return cty.NilVal, false
}

// Source is the module that a wrapper builds a root from.
type Source struct {
	// Dir is set for a folder of the repository; otherwise Remote is.
	Dir    string
	Remote RemoteSource
	Pos    syntax.Pos
	// Comment is the one that follows the source on its line.
	Comment string
}

// Generated is a file that a wrapper writes into the root.
type Generated struct {
	Name    string
	Content []byte
	// KeepExisting lets an earlier file of the same name stay.
	KeepExisting bool
	// Guard is set on the line GuardPos.
	Guard    Guard
	GuardPos syntax.Pos
	// Pos is where the first line of Content is written in the wrapper's file.
	Pos syntax.Pos
	// Verbatim says that the lines of Content follow those of the wrapper's
	// file one for one. Otherwise every line is reported at Pos.
	Verbatim bool
	// Causes says, by line of Content from 0, why UnknownText stands there.
	Causes map[int]syntax.Problem
}

// UnknownText stands in Generated.Content for text that is known only once
// the wrapper has run. It is a valid identifier, so the rest still parses. A
// requirement or module source that holds it is unread.
const UnknownText = "lock_guard_unknown"

// Top is where a wrapper's expressions see the repository, so that no result depends on where it is checked out.
const Top = "/repository"
