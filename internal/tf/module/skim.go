package module

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
)

// Skim is what a search of a folder's text shows, at a fraction of the cost of parsing it.
type Skim struct {
	// MayCall holds every folder that the folder's module blocks call. It may hold others, as from a comment.
	MayCall []string
	// MayHaveAliases is false only if the folder has no configuration_aliases.
	MayHaveAliases bool
	hasTests       bool
}

// Skim returns false for a folder that must be parsed to know what it calls: one with tests, links,
// JSON or a stack, or with a source that is no plain string or leads to no folder.
func (l *Loader) Skim(dir string) (Skim, bool) {
	skim := l.repository.skim(dir)
	if skim == nil || skim.hasTests {
		return Skim{}, false
	}
	return *skim, true
}

// Reach returns, without parsing, folders that include all the Reads of a root's Tree. It returns false if it cannot tell.
func (l *Loader) Reach(root Root) ([]string, bool) {
	layers := []string{root.Dir}
	if root.Source != nil && root.Source.Dir != "" {
		layers = append(layers, root.Source.Dir)
	}
	if root.Template != nil || root.Templated || len(root.Shared)+len(root.Merged) > 0 || slices.ContainsFunc(root.Generated, Generated.mayCallLocally) {
		return nil, false
	}
	for _, dir := range layers {
		skim, isSkimmed := l.Skim(dir)
		// A unit's own calls are also tried from its source.
		isMoved := len(layers) > 1 && dir == root.Dir && len(skim.MayCall) > 0
		// Packages are sought by the providers that the root needs.
		if !isSkimmed || isMoved || l.repository.folder(dir).hasPlugins {
			return nil, false
		}
	}
	reached := map[string]bool{}
	for pending := layers; len(pending) > 0; pending = pending[1:] {
		if dir := pending[0]; !reached[dir] {
			skim := l.repository.skim(dir)
			if skim == nil {
				return nil, false
			}
			reached[dir], pending = true, append(pending, skim.MayCall...)
		}
	}
	return slices.Sorted(maps.Keys(reached)), true
}

func (g Generated) mayCallLocally() bool {
	text := skimText(g.Content)
	return !text.plain || len(text.localSources) > 0 || parseFileName(g.Name).json || bytes.Contains(g.Content, []byte(Top))
}

// skim returns nil if the folder's text does not tell what it calls as a module.
func (p *sourceTree) skim(dir string) *Skim {
	return p.skims.Get(dir, func() *Skim {
		if found := p.resolveFolder(dir); found.err != nil || len(found.links) > 0 {
			return nil
		}
		folder := p.folder(dir)
		skim := &Skim{hasTests: folder.hasTests}
		for _, f := range folder.files {
			if len(f.links) > 0 || f.doc.kind == stackFile {
				return nil
			}
			if skim.hasTests = skim.hasTests || f.doc.kind == testFile; f.doc.kind != configFile {
				continue
			}
			text := f.doc.skim()
			if !text.plain {
				return nil
			}
			skim.MayHaveAliases = skim.MayHaveAliases || text.aliases
			for _, source := range text.localSources {
				called := p.resolveFolder(path.Join(dir, source))
				if called.err != nil || len(called.links) > 0 {
					return nil
				}
				skim.MayCall = append(skim.MayCall, called.path)
			}
		}
		return skim
	})
}

// skimmedText is what a search of one file shows.
type skimmedText struct {
	// plain says that every argument named source is a plain string, and localSources holds those that are local.
	plain        bool
	localSources []string
	aliases      bool
}

func (d *document) skim() skimmedText {
	return d.skimmed.Get(func() skimmedText {
		if d.json {
			return skimmedText{}
		}
		src, err := d.read()
		if err != nil {
			return skimmedText{}
		}
		return skimText(src)
	})
}

// skimText looks at each word "source", wherever it stands. So it finds too much, and never too little.
func skimText(src []byte) skimmedText {
	const word = "source"
	text := skimmedText{plain: true, aliases: bytes.Contains(src, []byte("configuration_aliases"))}
	for {
		before, after, found := bytes.Cut(src, []byte(word))
		if !found {
			return text
		}
		src = after
		if n := len(before); n > 0 && (before[n-1] == '_' || 'a' <= before[n-1] && before[n-1] <= 'z') {
			continue
		}
		after = bytes.TrimLeft(after, " \t")
		if bytes.HasPrefix(after, []byte("/*")) {
			return skimmedText{}
		}
		if value, assigned := bytes.CutPrefix(after, []byte("=")); assigned {
			source, plain := plainString(value)
			if !plain {
				return skimmedText{}
			}
			if isLocal(source) {
				text.localSources = append(text.localSources, source)
			}
		}
	}
}

// plainString reads an expression that is one string with no escape or template.
func plainString(src []byte) (string, bool) {
	src, quoted := bytes.CutPrefix(bytes.TrimLeft(src, " \t"), []byte(`"`))
	end := bytes.IndexFunc(src, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\$%`, r) })
	if !quoted || end < 0 || src[end] != '"' {
		return "", false
	}
	rest := bytes.TrimLeft(src[end+1:], " \t")
	ends := len(rest) == 0 || strings.IndexByte("\r\n,}#", rest[0]) >= 0 || bytes.HasPrefix(rest, []byte("//"))
	return string(src[:end]), ends
}
