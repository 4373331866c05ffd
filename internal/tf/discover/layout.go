// Package discover finds a repository's roots: the folders in which init is run,
// as opposed to modules and examples. For each it determines the engine (Terraform
// or OpenTofu) and the wrapper, if any, such as Terragrunt. Start at Read.
package discover

import (
	"cmp"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/terragrunt"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// Request says what to read. Paths are slash paths from the repository's top.
type Request struct {
	// Files are the files that git tracks or would track, and the locks beside them, sorted.
	Files []string
	// LeftOut are the tracked files that a sparse checkout leaves out.
	LeftOut []string
	// Ignored reports whether git ignores a file, which need not exist, and Private whether it is untracked too. Either may be nil.
	Ignored, Private func(name string) bool
	// View is the one that matters most. The folders that it names are read even where git ignores them.
	View View
	// Unchanged reports whether a selected folder is unlikely to be checked, so that it need not be parsed. It may be nil.
	// The layout is the same with it, but that such a root may have no Reason until it is Explained.
	Unchanged func(dir string) bool
	// ReadLock returns a lock's bytes, or nil if it cannot be read. If it is nil, locks are read as other files are.
	ReadLock func(name string) []byte
	// DeletedLock returns the bytes of a lock that has just been deleted, or nil. It may be nil.
	DeletedLock func(name string) []byte
	// Env is the environment that wrapper expressions may see.
	Env map[string]string
	// OnPath holds the engines that are installed. It is nil if they run on another machine.
	OnPath map[provider.Engine]bool
	// Twin is another state of the repository, or nil. A unit is taken from it if Same is true of all that the unit read there.
	Twin *Repository
	Same func(name string) bool
	// FetchStack gets the remote stacks that Terragrunt stacks nest. If it is nil, each is one root.
	FetchStack terragrunt.Fetch
}

// View says which folders are selected, and what the user has decided about them.
type View struct {
	// Paths are folders, with all below them, or globs for such folders.
	// There is at least one; "." is the whole repository.
	Paths []string
	// PathsImplied says that the user typed no path, so that Paths is just the
	// current folder. Only a folder that was named becomes a certain root by that.
	PathsImplied bool
	// Globs narrow the selection further, as the globs option does. They count from GlobBase.
	Globs    []string
	GlobBase string
	// Policy gives what the user has decided for a folder. It may be nil.
	Policy func(dir string) Policy
	// FormerRoots holds the folders that were roots at the base of a change: true for a certain one, false for a probable one.
	FormerRoots map[string]bool
}

// Policy overrides what discovery would conclude of a folder.
type Policy struct {
	// Root is nil where the user has not said.
	Root *bool
	// Engine is empty for auto.
	Engine provider.Engine
}

// Layout is the selected part of a repository. Its lists are sorted by path.
type Layout struct {
	Roots []Root
	// Others are the folders that hold configuration or a lock but are not roots.
	Others []Folder
	// Notes name what lies within the selection and cannot be checked, such as a CDKTF project without its output.
	Notes []string
}

// Dirs returns the paths of all folders, the roots first.
func (l Layout) Dirs() (dirs []string) {
	for _, root := range l.Roots {
		dirs = append(dirs, root.Path)
	}
	for _, folder := range l.Others {
		dirs = append(dirs, folder.Path)
	}
	return dirs
}

// Folders returns all folders, the roots first.
func (l Layout) Folders() []Root {
	all := slices.Grow(slices.Clone(l.Roots), len(l.Others))
	for _, folder := range l.Others {
		all = append(all, folder.Root)
	}
	return all
}

// Role is what a folder is to the repository.
type Role int

// The roles.
const (
	// IsRoot is a folder that counts as a root, even if only as a probable one.
	IsRoot Role = iota
	// Called is a module that another folder calls, or that a unit is built from.
	Called
	// Uncalled is a module that nothing in the repository uses.
	Uncalled
	// Supply is a folder whose files work only once they are copied or linked into a root.
	Supply
	// Unconfigured is a folder with no configuration that an engine could run.
	Unconfigured
)

// Kind is the tool that lays a root out.
type Kind string

// The kinds of root.
const (
	Plain      Kind = "plain"
	Terragrunt Kind = "terragrunt"
	Terraspace Kind = "terraspace"
	// Stack is a Terraform Stack. A unit of a Terragrunt stack is of kind Terragrunt.
	Stack Kind = "stack"
)

// Root is a folder as an engine that is run there finds it.
type Root struct {
	Path   string
	Role   Role
	Kind   Kind
	Engine provider.Engine
	Basis  Basis
	// Setup is what the repository says of the binary that runs there.
	Setup *toolchain.Setup
	// Probable roots may be examples, templates or reusable modules after all.
	Probable bool
	// Presumed roots count only by a provider block, which a folder of snippets has too.
	Presumed bool
	// Reason says why the folder has its role, as in "has a backend block" or "called by envs/prod".
	Reason string
	// HasLock says that there is a lock at LockPath, or a link in its place.
	HasLock bool
	// LockDir is set if the root's lock lies in another folder, from which a wrapper copies it.
	// LockUsers lists all roots, selected or not, to which a wrapper hands the lock at LockPath.
	LockDir   string
	LockUsers []string
	// HasUnknownLockUsers says that a stack which could not be read may copy that lock too.
	HasUnknownLockUsers bool
	// ReplacedLock is a lock in the root's folder, over which the wrapper copies another.
	ReplacedLock string
	// ReplacesLock says that the lock is copied over another, in this root or in one of LockUsers.
	ReplacesLock bool
	// NoNewLock is set if there is no safe place to create the root's lock. It says what the user can do.
	NoNewLock string
	// SeedLock is a lock elsewhere whose versions a new lock starts from: a
	// Terraspace build's or shared one, or one shipped in a Terragrunt source.
	SeedLock string
	// SeedServes says that the wrapper hands SeedLock to the engine, even in a clean
	// checkout, when the root has no lock of its own.
	SeedServes bool
	// Module says how to read the root's requirements.
	Module module.Root
	// Reads lists the files outside Module's folders that shaped the root, such
	// as Terragrunt includes.
	Reads []string
}

// LockPath returns where the root's lock lies, or would lie.
func (r Root) LockPath() string { return path.Join(cmp.Or(r.LockDir, r.Path), lockfile.Name) }

// IsJudged reports whether someone runs init in the folder: it is a root, or has both configuration and a lock.
func (r Root) IsJudged() bool {
	isModule := r.Role == Called || r.Role == Uncalled
	return r.Role == IsRoot || isModule && r.HasLock
}

// IsLibrary reports whether the folder may hold configuration that no root of this repository brings to an engine.
func (r Root) IsLibrary() bool { return (r.Role == Uncalled || r.Role == Supply) && !r.HasLock }

// HasTree reports whether the folder's modules can be read by themselves.
func (r Root) HasTree() bool { return r.Role != Unconfigured && (r.Role != Supply || !r.HasLock) }

// IsCertain reports whether the folder is a root beyond doubt.
func (r Root) IsCertain() bool { return r.Role == IsRoot && !r.Probable }

// Folder is a folder that is not a root.
type Folder struct {
	Root
	// DeadPins is the position of required_providers in a folder with no resources
	// or module calls that no root of the repository calls, links to or is built from.
	DeadPins syntax.Pos
}
