package repo

import (
	"errors"
	"sync"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/repo/treefs"
)

// blobs reads the files of one commit.
type blobs struct {
	repo    *Repo
	store   *git.Store
	reader  *git.Objects
	entries git.Entries

	sizes memo.Map[git.ObjectID, int64]
	// ahead holds, by its id, the content that came with a size and has yet to be asked for.
	ahead sync.Map

	// fetches counts the fetches for each kind of file. It is nil in a submodule, whose files are never fetched.
	// The repository's fetching guards it and failed.
	fetches map[fileKind]int
	failed  error
}

// size returns zero for a file that cannot be read. Git gives the size with the content, which is nearly always wanted next.
func (b *blobs) size(entry git.Entry) int64 {
	const longestAhead = 1 << 20
	return b.sizes.Get(entry.ID, func() int64 {
		content, size, err := b.read(entry, longestAhead)
		if err == nil && size <= longestAhead {
			b.ahead.Store(entry.ID, content)
		}
		return size
	})
}

func (b *blobs) content(entry git.Entry) ([]byte, error) {
	if content, found := b.ahead.LoadAndDelete(entry.ID); found {
		return content.([]byte), nil
	}
	content, _, err := b.read(entry, treefs.MaxFileSize)
	return content, err
}

func (b *blobs) read(entry git.Entry, limit int64) (content []byte, size int64, err error) {
	content, size, err = b.reader.ReadUpTo(entry.ID, limit)
	if errors.Is(err, git.ErrMissingObject) {
		if err := b.fetchAround(entry); err != nil {
			return nil, 0, err
		}
		content, size, err = b.reader.ReadUpTo(entry.ID, limit)
	}
	if err != nil {
		b.repo.fetching.Lock()
		defer b.repo.fetching.Unlock()
		b.failed = err
	}
	return content, size, err
}

// Err returns the error if git or a fetch failed while the snapshot was read. What was concluded from it is then not to be trusted.
func (s *Snapshot) Err() error {
	if s == nil || s.blobs == nil {
		return nil
	}
	s.repo.fetching.Lock()
	defer s.repo.fetching.Unlock()
	return s.blobs.failed
}
