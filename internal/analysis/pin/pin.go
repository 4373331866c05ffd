// Package pin adds or tightens version constraints in a root's required_providers, and the versions
// of module calls, keeping the layout of their files. It returns the edits and writes nothing.
package pin

import (
	"bytes"
	"cmp"
	"io/fs"
	"slices"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Want is a constraint that a provider is to have.
type Want struct {
	Address    provider.Address
	Constraint string
}

// Edit is the change of one file.
type Edit struct {
	Path string
	// Before is nil for a new file.
	Before, After []byte
}

// Refusal says why one provider was not pinned.
type Refusal struct {
	Address provider.Address
	syntax.Problem
}

// Result holds the edits, sorted by path, for the providers that could be pinned.
type Result struct {
	Edits    []Edit
	Refusals []Refusal
}

// Set adds or tightens the entries of the root module in dir. It does not see
// the files that a wrapper adds. The error is for a root that cannot be read, in
// which nothing is pinned.
func Set(files fs.FS, dir string, engine provider.Engine, wanted []Want) (Result, error) {
	r, err := openRoot(files, dir, engine)
	if err != nil {
		return Result{}, err
	}
	// The default namespace goes first, since a bare name means its providers.
	wanted = slices.Clone(wanted)
	slices.SortStableFunc(wanted, func(a, b Want) int {
		return cmp.Or(cmp.Compare(r.rank(a.Address), r.rank(b.Address)), a.Address.Compare(b.Address))
	})
	var result Result
	for _, want := range wanted {
		if problem := r.set(want); problem != nil {
			result.Refusals = append(result.Refusals, Refusal{Address: want.Address, Problem: *problem})
		}
	}
	for _, f := range r.files {
		if !bytes.Equal(f.before, f.src) {
			result.Edits = append(result.Edits, Edit{Path: f.path, Before: f.before, After: f.formatted()})
		}
	}
	slices.SortFunc(result.Edits, func(a, b Edit) int { return cmp.Compare(a.Path, b.Path) })
	return result, nil
}

// root is a root module that is being edited.
type root struct {
	fsys   fs.FS
	engine provider.Engine
	layout module.Layout
	files  []*file
	// mentions are texts in which a provider may be named without being required.
	mentions []string
}

func openRoot(fsys fs.FS, dir string, engine provider.Engine) (*root, error) {
	r := &root{fsys: fsys, engine: engine, layout: module.NewLoader(module.Config{Files: fsys}).Layout(dir, engine)}
	if r.layout.Problem != nil {
		return nil, *r.layout.Problem
	}
	for _, listed := range r.layout.Files {
		f, err := openFile(fsys, listed)
		if err != nil {
			return nil, err
		}
		r.files = append(r.files, f)
		r.mentions = append(r.mentions, mentionsIn(f.body)...)
	}
	for _, test := range r.layout.Tests {
		f, err := openFile(fsys, test)
		if err != nil {
			return nil, err
		}
		r.mentions = append(r.mentions, string(f.src))
	}
	return r, nil
}

func (r *root) set(want Want) *syntax.Problem {
	if _, err := provider.ParseConstraints(want.Constraint); err != nil {
		return &syntax.Problem{Pos: syntax.Pos{File: r.layout.Dir}, Message: err.Error()}
	}
	// Of several names for one provider, any will do.
	var refusal *syntax.Problem
	for _, e := range r.entries() {
		if r.layout.Names[e.Name] != want.Address {
			continue
		}
		problem := e.tighten(want.Constraint)
		if problem == nil {
			return nil
		}
		refusal = cmp.Or(refusal, problem)
	}
	if refusal != nil {
		return refusal
	}
	return r.add(want)
}
