package toolchain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Place is the kind of file that holds a pin.
type Place int

// The places.
const (
	VersionFile Place = iota
	Atlantis
	// Workflow pins cannot be matched with roots.
	Workflow
)

// Pin is a line that installs an engine.
type Pin struct {
	Place Place
	Pos   syntax.Pos
	// Engine is empty for a project of Atlantis's that leaves it to the server.
	Engine provider.Engine
	// Version is zero unless the line names an exact one.
	Version provider.Version
	// Computed says that the version is known only once a workflow runs.
	Computed bool
}

var exactVersion = regexp.MustCompile(`^=?v?(\d+\.\d+\.\d+(?:-[0-9A-Za-z.]+)?)$`)

// exact returns the version that a value names, or zero for one such as "latest" or "1.9".
func exact(value string) provider.Version {
	match := exactVersion.FindStringSubmatch(strings.TrimSpace(value))
	if match == nil {
		return provider.Version{}
	}
	// The zero Version comes with the error.
	v, _ := provider.ParseVersion(match[1])
	return v
}

// Setup is what a repository says of the binary that runs in one folder. Folders share one. A nil Setup says nothing.
type Setup struct {
	// files has, for each engine, the pins of the nearest folder that names it. Those of the nearer folder come first.
	files []filePin
	// projects are Atlantis's for the folder, and workflows the pins of the whole repository.
	projects, workflows []Pin
	problems            []syntax.Problem
	// dir is set if there are projects.
	dir string
	key string
}

// filePin is a pin, and the folder whose subtree it governs.
type filePin struct {
	Pin
	dir string
}

// Key is the same for two setups that say the same, on whichever lines. It leaves out the workflows, which bear on every folder.
func (s *Setup) Key() string {
	if s == nil {
		return ""
	}
	return s.key
}

func (s *Setup) withKey() *Setup {
	var key strings.Builder
	for _, pin := range s.all() {
		fmt.Fprintln(&key, pin.Place, pin.Pos.File, pin.Engine, pin.Version, pin.Computed)
	}
	for _, problem := range s.problems {
		fmt.Fprintln(&key, problem.Pos.File)
	}
	s.key = key.String()
	return s
}

func (s *Setup) all() (pins []Pin) {
	if s == nil {
		return nil
	}
	for _, pin := range s.files {
		pins = append(pins, pin.Pin)
	}
	return slices.Concat(pins, s.projects)
}

// Files lists the files that hold its pins, apart from the workflows.
func (s *Setup) Files() (names []string) {
	for _, pin := range s.all() {
		names = append(names, pin.Pos.File)
	}
	for _, problem := range s.Problems() {
		names = append(names, problem.Pos.File)
	}
	return names
}

// Problems are the files that might hold a pin for the folder, and do not parse.
func (s *Setup) Problems() []syntax.Problem {
	if s == nil {
		return nil
	}
	return s.problems
}

// Governing returns the exact pins by which an engine is run in the folder.
// A project that names the folder outranks the version files above it.
func (s *Setup) Governing(engine provider.Engine) (pins []Pin) {
	if s == nil {
		return nil
	}
	for _, pin := range s.projects {
		if !pin.Version.IsZero() && (pin.Engine == engine || pin.Engine == "") {
			pins = append(pins, pin)
		}
	}
	hasProject := len(pins) > 0
	for _, pin := range s.files {
		if pin.Engine == engine && !pin.Version.IsZero() && (!hasProject || pin.dir == s.dir) {
			pins = append(pins, pin.Pin)
		}
	}
	return pins
}

// InFiles returns the exact pins of an engine in the nearest version files, whether or not a project outranks them.
func (s *Setup) InFiles(engine provider.Engine) (pins []Pin) {
	return slices.DeleteFunc(s.all(), func(pin Pin) bool { return pin.Place != VersionFile || pin.Engine != engine || pin.Version.IsZero() })
}

// InWorkflows returns the exact pins of an engine in the workflows, and whether they have no other that could not be read.
func (s *Setup) InWorkflows(engine provider.Engine) (pins []Pin, areAll bool) {
	if s == nil {
		return nil, true
	}
	areAll = true
	for _, pin := range s.workflows {
		areAll = areAll && (pin.Engine != engine || !pin.Computed)
		if pin.Engine == engine && !pin.Version.IsZero() {
			pins = append(pins, pin)
		}
	}
	return pins, areAll
}

// Signs returns the pins of a place that name an engine for the folder. Of version files, only the nearest folder's count.
func (s *Setup) Signs(place Place) []Pin {
	if s == nil {
		return nil
	}
	if place != VersionFile {
		pins := [...][]Pin{Atlantis: s.projects, Workflow: s.workflows}[place]
		return slices.DeleteFunc(slices.Clone(pins), func(pin Pin) bool { return pin.Engine == "" })
	}
	var signs []Pin
	for _, pin := range s.files {
		if pin.dir == s.files[0].dir {
			signs = append(signs, pin.Pin)
		}
	}
	return signs
}

// Names returns the engine that the signs of a place agree on. It is empty if there are none, or they differ.
func (s *Setup) Names(place Place) provider.Engine {
	signs := s.Signs(place)
	if len(signs) == 0 || slices.ContainsFunc(signs, func(pin Pin) bool { return pin.Engine != signs[0].Engine }) {
		return ""
	}
	return signs[0].Engine
}

// Against returns all signs if each of them names the other engine, and else none.
func (s *Setup) Against(engine provider.Engine) []Pin {
	signs := slices.Concat(s.Signs(VersionFile), s.Signs(Atlantis), s.Signs(Workflow))
	if slices.ContainsFunc(signs, func(pin Pin) bool { return pin.Engine == engine }) {
		return nil
	}
	return signs
}
