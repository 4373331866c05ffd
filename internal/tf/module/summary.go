package module

import (
	"context"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Summary returns what a folder's own files show. It fetches nothing.
func (l *Loader) Summary(dir string, engine provider.Engine) Summary {
	w := l.newWalk(Root{Dir: dir, Engine: engine})
	w.lenient = true
	built := w.assemble(context.Background())
	root := w.rootInstance(built)
	summary := Summary{
		Stack:       built.module.stack,
		ModuleCalls: len(built.module.calls) > 0,
		LocalCalls:  root.localFolders(built.module.calls, built.bases),
		SyntaxOf:    built.module.syntaxOf(),
		Broken:      w.findFolder(l.repository, dir).err != nil,
	}
	summary.Placeholders = slices.ContainsFunc(built.module.calls, func(c *call) bool {
		return strings.Contains(c.source.text, "{{") || c.version != nil && strings.Contains(c.version.text, "{{")
	})
	for _, f := range built.module.files {
		summary.add(f.doc)
	}
	for _, e := range built.module.entries {
		summary.ProviderNames = append(summary.ProviderNames, e.name)
	}
	for _, u := range built.module.implied {
		summary.ProviderNames = append(summary.ProviderNames, u.name)
	}
	var runs []*call
	for _, f := range built.tests {
		runs = append(runs, f.doc.declarations().calls...)
	}
	summary.TestCalls = root.localFolders(runs, built.bases)
	return summary
}

func (s *Summary) add(doc *document) {
	declared := doc.declarations()
	s.Backend = s.Backend || declared.backend || declared.broken && doc.showsBackend()
	s.ConfiguredProvider = s.ConfiguredProvider || declared.configuredProvider
	s.Resources = s.Resources || len(declared.resources) > 0
	s.Broken = s.Broken || declared.broken
	for _, block := range declared.requirementBlocks {
		if s.RequiredProviders.IsZero() && len(block.entries) > 0 {
			s.RequiredProviders = doc.at(block.line).pos
		}
		s.ConfigurationAliases = s.ConfigurationAliases || slices.ContainsFunc(block.entries, func(e *entry) bool { return len(e.aliases) > 0 })
	}
}

// localFolders returns, sorted, the existing folders that local calls lead to.
func (in *instance) localFolders(calls []*call, bases []location) []string {
	var dirs []string
	for _, c := range calls {
		source, problem := in.text(c.source, "")
		if problem != nil || !isLocal(source) {
			continue
		}
		if found, problem := in.walk.locateLocal(bases, pendingCall{source: RemoteSource{Text: source}}); problem == nil {
			dirs = append(dirs, found.dir)
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
