package survey

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"path"
	"sync"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// LockFiles reads and parses each lock of a repository once. It is safe for concurrent use.
type LockFiles struct {
	files fs.FS
	// listed returns the paths of the repository's locks.
	listed func() []string
	byName memo.Map[string, lockFile]
	// byContent holds each distinct content by its SHA-256: many roots have the same.
	byContent memo.Map[[sha256.Size]byte, *lockContent]

	twin *LockFiles
	same func(name string) bool
}

// lockFile is a lock that is not parsed yet. Its content is nil if it cannot be read.
type lockFile struct {
	Lock
	content *lockContent
}

type lockContent struct {
	bytes  []byte
	parsed memo.Lazy[lockfile.File]
}

// NewLockFiles returns the LockFiles of a repository. Links to locks are sought among the listed files.
func NewLockFiles(files fs.FS, listed []string) *LockFiles {
	return &LockFiles{files: files, listed: sync.OnceValue(func() (locks []string) {
		for _, name := range listed {
			if path.Base(name) == lockfile.Name {
				locks = append(locks, name)
			}
		}
		return locks
	})}
}

// Reuse makes l take from other each lock that is the same for both. It must be called before l reads anything.
func (l *LockFiles) Reuse(other *LockFiles, same func(name string) bool) {
	l.twin, l.same = other, same
}

// Content returns a lock's bytes, or nil if it cannot be read. The caller must not change them.
func (l *LockFiles) Content(name string) []byte { return l.file(name).Content }

// Lock returns a lock. One that is absent is unreadable.
func (l *LockFiles) Lock(name string) Lock {
	file := l.file(name)
	if file.content != nil {
		file.File = file.content.parsed.Get(func() lockfile.File { return lockfile.Parse(file.Content) })
	}
	return file.Lock
}

func (l *LockFiles) file(name string) lockFile {
	return l.byName.Get(name, func() lockFile {
		lock := Lock{Path: name, Kind: Committed}
		target, err := treefs.Resolve(l.files, name)
		switch {
		case err != nil:
			cause := errors.Unwrap(err).Error()
			if errors.Is(err, fs.ErrNotExist) {
				cause, lock.linksTo = "its target does not exist", treefs.BrokenEnd(l.files, name)
			}
			if errors.Is(err, treefs.ErrOutsideSparse) {
				lock.Kind = LeftOut
			}
			lock.Problems = []lockfile.Problem{{Message: "it is a link that cannot be followed: " + cause}}
			return lockFile{Lock: lock}
		case target != name:
			return l.file(target)
		case l.twin != nil && l.same(name):
			return l.twin.file(name)
		}
		src, err := syntax.ReadFile(l.files, name)
		if err != nil {
			lock.Problems = []lockfile.Problem{{Message: "it cannot be read: " + errors.Unwrap(err).Error()}}
			return lockFile{Lock: lock}
		}
		// An empty lock exists, which a nil Content would deny.
		content := l.byContent.Get(sha256.Sum256(src), func() *lockContent { return &lockContent{bytes: append([]byte{}, src...)} })
		lock.Content = content.bytes
		return lockFile{lock, content}
	})
}
