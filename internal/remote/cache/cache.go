// Package cache keeps verified registry answers and modules on disk between runs.
// A cache can only save work: an entry that is damaged, misplaced or of another
// format is a miss, and a folder that cannot be written does not fail the run.
package cache

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// format names the layout of entries. Each format has a folder of its own.
const format = "v1"

const maxEntryBytes = 64 << 20

// Kind is a family of entries and the name of their folder. It ends in a number,
// as in "release-1", which its user raises when the value's meaning changes.
type Kind string

// Store is a cache folder, which concurrent runs may share. A nil Store holds nothing.
type Store struct {
	dir string

	// ownOnly says that Get ignores the folder, and gives only what this process has put.
	ownOnly bool
	*shared
}

// shared is what a Store has in common with its view from OwnOnly.
type shared struct {
	mu       sync.Mutex
	writeErr error
	// own holds the heading of each entry that this process has put, by its file's name.
	own map[string]string
}

// Open returns the store in dir, which is created by the first Put. An empty dir gives a nil Store.
// The store tells what private modules a user has, so Open closes it to others. It deletes the unsafe kinds.
func Open(dir string, unsafe ...Kind) *Store {
	if dir == "" {
		return nil
	}
	s := &Store{dir: filepath.Join(dir, format), shared: &shared{own: map[string]string{}}}
	if info, err := os.Stat(s.dir); err != nil || !info.IsDir() {
		return s
	}
	// Some mounted file systems have no modes to set.
	_ = os.Chmod(s.dir, 0o700)
	for _, kind := range unsafe {
		s.writeErr = cmp.Or(s.writeErr, os.RemoveAll(filepath.Join(s.dir, string(kind))))
	}
	return s
}

// OwnOnly returns a view of the store that holds only what this process puts in either. Nobody can have planted that.
func (s *Store) OwnOnly() *Store {
	if s == nil {
		return nil
	}
	return &Store{dir: s.dir, ownOnly: true, shared: s.shared}
}

func (s *Store) accepts(name, head string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.ownOnly || s.own[name] == head
}

// Get returns the value that was put under kind and key.
func Get[T any](s *Store, kind Kind, key string) (value T, found bool) {
	value, _, found = GetDated[T](s, kind, key)
	return value, found
}

// Has reports whether a file is there for kind and key, without reading it. Get may still miss.
func Has(s *Store, kind Kind, key string) bool {
	if s == nil {
		return false
	}
	_, err := os.Lstat(s.path(kind, key))
	return err == nil
}

// GetDated is Get, and also returns when the value was put, by its file's time.
func GetDated[T any](s *Store, kind Kind, key string) (value T, put time.Time, found bool) {
	if s == nil {
		return value, time.Time{}, false
	}
	name := s.path(kind, key)
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEntryBytes {
		return value, time.Time{}, false
	}
	entry, err := os.ReadFile(name)
	if err != nil {
		return value, time.Time{}, false
	}
	head, payload, _ := bytes.Cut(entry, []byte("\n"))
	var decoded T
	if !s.accepts(name, string(head)) || string(head) != heading(kind, key, payload) || json.Unmarshal(payload, &decoded) != nil {
		return value, time.Time{}, false
	}
	return decoded, info.ModTime(), true
}

// Put stores value as JSON. The key is stored only as a hash.
func Put[T any](s *Store, kind Kind, key string, value T) {
	if s == nil {
		return
	}
	payload, err := json.Marshal(value)
	name, head := s.path(kind, key), heading(kind, key, payload)
	if err == nil && len(payload) < maxEntryBytes {
		err = s.write(name, append([]byte(head+"\n"), payload...))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.own[name] = head
	if s.writeErr == nil {
		s.writeErr = err
	}
}

// WriteError returns the first failure to store an entry, which is worth a note to the user.
func (s *Store) WriteError() error {
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.writeErr
}

func (s *Store) path(kind Kind, key string) string {
	name := sha256.Sum256([]byte(key))
	return filepath.Join(s.dir, string(kind), hex.EncodeToString(name[:]))
}

// heading is an entry's first line. Its checksum binds the payload to its kind and key.
func heading(kind Kind, key string, payload []byte) string {
	digest := sha256.New()
	fmt.Fprintf(digest, "%q %q\n", kind, key)
	digest.Write(payload)
	return fmt.Sprintf("lock-guard cache %s %x", format, digest.Sum(nil))
}
