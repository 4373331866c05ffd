package sumfile

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
)

// Most dot files, such as .github, mean nothing to an engine. It drops them all when it copies a package for a second
// call, so they have a sum of their own. That covers those which an engine can load. It is stored in repositories,
// so what it covers may change only with the format.

// IsDot reports whether a path is or lies in a file or folder whose name starts with a dot.
func IsDot(name string) bool { return strings.HasPrefix(name, ".") || strings.Contains(name, "/.") }

// isConfig reports whether an engine or Terragrunt may read a file as configuration.
func isConfig(name string) bool {
	base := strings.TrimSuffix(path.Base(name), ".json")
	return base == ".terraform.lock.hcl" || !IsDot(base) && slices.Contains([]string{".tf", ".tofu", ".hcl"}, path.Ext(base))
}

// endsName reports whether a character ends a name in a path, which may be a link's target or lie in a string.
func endsName(r rune) bool { return r <= ' ' || r == '/' || r == '\\' || r == '"' || r == '\'' }

const (
	// maxTextBytes bounds what is searched of one file.
	maxTextBytes = 16 << 20
	// maxLinkBytes is the longest target that a link can have.
	maxLinkBytes = 4096
)

// mayBeLink goes by the content, since git may write a link as a file that holds its target.
func mayBeLink(content []byte) bool {
	return len(content) <= maxLinkBytes && !bytes.Contains(content, []byte("\n"))
}

// dotSearch follows the names in a package's configuration and links, as far as they lead.
type dotSearch struct {
	files Files
	// having lists the files by each element of their paths. It leaves out git's own.
	having map[string][]string
	// named holds the dot names that count, and linked all the names in links.
	named, linked map[string]bool
	searched      map[string]bool
	pending       []string
}

func newDotSearch(files Files) *dotSearch {
	s := &dotSearch{files: files, having: map[string][]string{}, named: map[string]bool{}, linked: map[string]bool{}, searched: map[string]bool{}}
	for name := range files {
		elements := strings.Split(name, "/")
		if slices.Contains(elements, ".git") {
			continue
		}
		for _, element := range elements {
			s.having[element] = append(s.having[element], name)
			s.named[element] = s.named[element] || IsDot(element) && isConfig(name)
		}
		s.pending = append(s.pending, name)
	}
	return s
}

// read takes in the names of one file's content.
func (s *dotSearch) read(content []byte) {
	isLink := mayBeLink(content)
	for field := range bytes.FieldsFuncSeq(content, endsName) {
		if field[0] != '.' && !isLink {
			continue
		}
		name := string(field)
		if isNew := IsDot(name) && !s.named[name] || isLink && !s.linked[name]; isNew && len(s.having[name]) > 0 {
			s.named[name], s.linked[name] = IsDot(name), s.linked[name] || isLink
			s.pending = append(s.pending, s.having[name]...)
		}
	}
}

// loadable returns the dot files of which every dot name leads to configuration, or is written in
// configuration, a link, a file that a link names, or another of these dot files.
func (s *dotSearch) loadable() (dots []string, err error) {
	isUnnamed := func(element string) bool { return IsDot(element) && !s.named[element] }
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		name := s.pending[0]
		isReached := IsDot(name) || isConfig(name) || s.linked[path.Base(name)]
		if s.searched[name] || !isReached || slices.ContainsFunc(strings.Split(name, "/"), isUnnamed) {
			continue
		}
		s.searched[name] = true
		if IsDot(name) {
			dots = append(dots, name)
		}
		content, err := s.files.start(name)
		if err != nil {
			return nil, err
		}
		s.read(content)
	}
	return dots, nil
}

func (files Files) start(name string) ([]byte, error) {
	content, err := files[name]()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(content, maxTextBytes))
}

// watchingLinks returns the files so that each one that may be a link is read by the search too, once it is closed.
// The search then need not open every file again.
func (s *dotSearch) watchingLinks() Files {
	watched := make(Files, len(s.files))
	for name, open := range s.files {
		watched[name] = func() (io.ReadCloser, error) {
			content, err := open()
			return &linkWatcher{ReadCloser: content, search: s}, err
		}
	}
	return watched
}

type linkWatcher struct {
	io.ReadCloser
	search *dotSearch
	start  []byte
}

func (w *linkWatcher) Read(p []byte) (int, error) {
	count, err := w.ReadCloser.Read(p)
	w.start = append(w.start, p[:min(count, maxLinkBytes+1-len(w.start))]...)
	return count, err
}

func (w *linkWatcher) Close() error {
	if mayBeLink(w.start) {
		w.search.read(w.start)
	}
	return w.ReadCloser.Close()
}
