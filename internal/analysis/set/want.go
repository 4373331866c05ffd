// Package set moves providers, modules and the engine to the versions that the user names, together with their constraints.
//
// Each root has a Want for each thing that it is to move. A Job makes the edits of all roots that are not held. The caller reads the
// edited files, and the Job holds each root that is not as it should be, or whose edits bear on a folder that is to stay. Then the locks
// are repaired as by any fix, and a root whose lock does not follow is held too. That is repeated until no further root is held.
package set

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Newest stands for a version that was neither named nor found.
const Newest = "the newest"

// Want is one dependency of one root, and where it is to go.
type Want struct {
	Root   string
	Source change.Source
	// From is the version that it has, if any. To is the one that it is to get or, if that is not known, what the user asked for.
	From, To string
	// Holds are the reasons why it cannot go there that show before any edit is made.
	Holds []survey.Hold
	// Limits are the reasons why To is not the newest, if it stays for them. They fail nothing.
	Limits []survey.Hold

	// Address and Target are set for a provider, and Call for a module. Ref is what the call is then to resolve to.
	Address provider.Address
	Target  permit.Target
	Call    *module.Remote
	Ref     string

	splices []pin.Splice
	// extras are made only if they bear on no folder that stays.
	extras []pin.Splice
}

func (w Want) stay(hold survey.Hold) plan.Stay {
	return plan.Stay{Source: w.Source, Version: w.From, Asked: w.To, Hold: hold}
}

// edits are all the splices that it makes.
func (w Want) edits() []pin.Splice { return slices.Concat(w.splices, w.extras) }

// place is the line of its first edit, if it has one.
func (w Want) place() syntax.Pos {
	if len(w.splices) == 0 {
		return syntax.Pos{}
	}
	return w.splices[0].Pos
}

// add records some splices, or the problem that stands in their way.
func (w *Want) add(splices []pin.Splice, problem *syntax.Problem) {
	if problem != nil {
		w.Holds = append(w.Holds, holdOf(*problem))
		return
	}
	w.splices = append(w.splices, splices...)
}

func holdOf(problem syntax.Problem) survey.Hold {
	hold := survey.Hold{Pos: problem.Pos, Reason: problem.Message}
	if problem.Hint != "" {
		hold.Reason += "; " + problem.Hint
	}
	return hold
}

// Writer works out the edits of wants. It is safe for concurrent use.
type Writer struct {
	*pin.Editor
	// FilesIn lists the configuration files of a folder.
	FilesIn func(dir string) []string
	// Sparse says that the checkout leaves out folders, which may load any file that is not a root's own.
	Sparse bool
}

// search looks for a root's value at a line, and else in the files from which that line may take it.
func (wr Writer) search(root survey.Root, pos syntax.Pos, name string, keys ...string) pin.Search {
	others := func() []string {
		// A file that is nearer to the root usually overrides one above it.
		reads := slices.Clone(root.Reads)
		slices.SortStableFunc(reads, func(a, b string) int { return cmp.Compare(strings.Count(b, "/"), strings.Count(a, "/")) })
		return slices.Concat(wr.FilesIn(path.Dir(pos.File)), reads)
	}
	return pin.Search{Pos: pos, Name: name, Keys: keys, Others: others}
}

// admit makes the constraint that a search finds take a version. If no number would do that, reading the files again shows the line.
func (wr Writer) admit(search pin.Search, v provider.Version, admits func(term string) bool) ([]pin.Splice, *syntax.Problem) {
	value, problem := wr.Find(search)
	if problem != nil {
		return nil, problem
	}
	replacements, _ := pin.Admit(value.Text, v, admits)
	return wr.Splices(value, replacements...)
}
