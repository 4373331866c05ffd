package pipeline

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/repo"
	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// settings are the options with the configuration file beneath them.
type settings struct {
	options.Options
	// files are the configuration file's path in the repository, and that of its target if it is a link.
	files []string
	// sums says that the modules' packages are hashed.
	sums bool
	// file is the name of the file that was read, if there was one.
	file string
}

// settingsOf reads the configuration file from the snapshot or, if the user named one elsewhere, from there.
func (s *Session) settingsOf(snapshot *repo.Snapshot) (settings, error) {
	read := settings{Options: s.config.Options}
	read.Policy.Today = time.Now().UTC()
	name, inside := options.FileName, true
	if read.Config != "" {
		name = s.config.osPath(read.Config)
		if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil && contains(s.repo.Top(), dir) {
			dir, _ = repo.RelativeTo(s.repo.Top(), dir)
			name = path.Join(dir, filepath.Base(name))
		} else {
			inside = false
		}
	}
	var src []byte
	var err error
	if inside {
		target, _ := treefs.Resolve(snapshot, name)
		read.files = []string{name, target}
		src, err = syntax.ReadFile(snapshot, name)
	} else {
		src, err = syntax.ReadFile(os.DirFS(filepath.Dir(name)), filepath.Base(name))
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && read.Config == "":
		return read, nil
	case err != nil:
		return read, usagef("%s: the configuration file cannot be read: %w", name, errors.Unwrap(err))
	}
	read.file = name
	if read.Options, err = read.WithFile(name, src); err != nil {
		return read, &UsageError{err}
	}
	return read, nil
}
