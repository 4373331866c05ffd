// Package terragrunt works out which root module Terragrunt would build for a
// unit. It runs nothing, and reads only the fs.FS that it is given.
package terragrunt

import (
	"io/fs"
	"path"

	"github.com/org/lock-guard/internal/module"
	"github.com/org/lock-guard/internal/provider"
	"github.com/org/lock-guard/internal/syntax"
)

// The names of a unit's file. Where both are present, Terragrunt reads the JSON one.
const (
	FileName     = "terragrunt.hcl"
	JSONFileName = "terragrunt.hcl.json"
)

// Unit is what a unit's file and its includes say.
type Unit struct {
	// Root lacks only its Engine.
	Root module.Root
	// HasSource says that terraform.source is set, even if to something unknown.
	HasSource bool
	// Engine is empty unless the configuration or the environment chooses one.
	Engine provider.Engine
	// Includes are the files that the unit includes.
	Includes []string
	// Reads lists, sorted, the files that were read or looked for.
	Reads []string
}

// Reader reads the units of one repository. It is safe for concurrent use.
type Reader struct{}

// NewReader returns a Reader whose expressions see the environment env.
func NewReader(fs.FS, map[string]string) *Reader { return &Reader{} }

// Unit reads the unit whose file is name.
func (*Reader) Unit(name string) Unit {
	unread := syntax.Problem{Pos: syntax.Pos{File: name}, Message: "the unit's source and includes are not read"}
	return Unit{Root: module.Root{Dir: path.Dir(name), Unread: []syntax.Problem{unread}}, Reads: []string{name}}
}
