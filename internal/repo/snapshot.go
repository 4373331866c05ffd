package repo

import (
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// ErrSubmoduleAbsent is no fs.ErrNotExist: the content is unknown, not absent.
var ErrSubmoduleAbsent = errors.New("it is in a git submodule that is not checked out; run `git submodule update --init`, or set `submodules: true` on the checkout step")

const (
	lockName = ".terraform.lock.hcl"
	stackDir = ".terragrunt-stack"
)

// Snapshot is the working tree or a commit as a file system rooted at the top. It implements
// fs.ReadFileFS, fs.ReadDirFS, fs.StatFS and fs.ReadLinkFS and is safe for concurrent use.
//
// It follows links, but never out of the top or into .git. The files of a submodule that is
// checked out can be read, though Files leaves them out: they belong to another repository.
// A working snapshot remembers which paths exist, so take a new one after writing.
type Snapshot struct {
	*treefs.FS
	repo *Repo
	// commit is empty for the working tree.
	commit CommitID
	files  []string
	// tracked is the index, or the commit's tree.
	tracked git.Entries
	// untracked are the working tree's new files that are not ignored.
	untracked []string
	// modified are the working tree's files that differ from the index.
	modified []string
	leftOut  []string
	// blobs is nil for the working tree.
	blobs *blobs
	// overlaid are the files that With has put in, and added those of them that were not there. Both are sorted.
	overlaid, added []string
	// ignoresAs is the snapshot that With has started from, if that has the same ignore files.
	ignoresAs *Snapshot

	// private holds the answers of IsPrivate.
	private memo.Map[string, bool]
	// ignoring guards ignores, which is nil until the first question.
	ignoring sync.Mutex
	ignores  *ignores
}

// IsSparse reports whether a sparse checkout leaves out some of the tracked files.
func (s *Snapshot) IsSparse() bool { return len(s.leftOut) > 0 }

// LeftOut lists those files. The caller must not change the slice.
func (s *Snapshot) LeftOut() []string { return s.leftOut }

// Files lists in order what git tracks or would track and is there, and any lock beside such a
// file even if it is ignored. Of tools' caches it lists little but the tracked locks.
// The caller must not change the slice.
func (s *Snapshot) Files() []string { return s.files }

// Tracked reports whether the index, or the commit, has the path, or With has added it.
func (s *Snapshot) Tracked(name string) bool {
	_, isTracked := slices.BinarySearch(s.tracked.Paths, name)
	_, isAdded := slices.BinarySearch(s.added, name)
	return isTracked || isAdded
}

// cacheDirs are the folders that tools fill with copies of modules.
var cacheDirs = []string{".terraform", ".terragrunt-cache", stackDir, ".terraspace-cache", ".external_modules", ".infracost", "node_modules"}

// IsCacheDir reports whether tools fill a folder of this name with copies of modules.
func IsCacheDir(name string) bool { return slices.Contains(cacheDirs, name) }

// listable sorts names, and drops the leftovers of a killed write and what lies in caches. Only tracked
// files of a cache come here. Its locks stay, and so does what a Terragrunt stack is generated over.
func listable(names []string) []string {
	lastDir, inCache := "", false
	names = slices.DeleteFunc(names, func(name string) bool {
		dir, base := path.Split(name)
		if dir != lastDir {
			lastDir, inCache = dir, slices.ContainsFunc(strings.Split(dir, "/"), func(element string) bool { return IsCacheDir(element) && element != stackDir })
		}
		return inCache && base != lockName || isTempFile(base)
	})
	slices.Sort(names)
	return slices.Compact(names)
}
