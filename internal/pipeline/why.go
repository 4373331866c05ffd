package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/set"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/remote/modfetch"
	"github.com/org/lock-guard/internal/report"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Why finds the roots that have a provider, module or engine. The name may be spelt as in a source argument. It reads
// modules, but asks no registry about providers.
func (s *Session) Why(ctx context.Context, name string) (report.Why, verdict.ExitCode, error) {
	ctx, cancel := s.withTimeout(ctx)
	defer cancel()
	asked, err := options.ParseName(name)
	if err != nil {
		// A branch is a version too, here.
		at := strings.LastIndex(name, "@")
		asked = permit.Name{Text: name[:at], Version: name[at+1:]}
	}
	read, err := s.readOnly(ctx, nil)
	if err != nil {
		return report.Why{}, verdict.Usage, err
	}
	named, known := parseDependencyName(asked), map[string]bool{}
	answer := report.Why{Uses: change.UsesOf(read.facts.Locks, func(source change.Source) bool {
		known[source.Short()] = true
		return named.names(source)
	})}
	versions := versionsOf(answer.Uses)
	answer.Uses = slices.DeleteFunc(answer.Uses, func(use change.Use) bool {
		return asked.Version != "" && len(set.Fitting([]string{use.Version}, asked.Version, "")) == 0
	})
	for _, group := range read.facts.Locks {
		for root := range group.CountedRoots() {
			if !root.Complete() || !group.Lock.Readable() {
				answer.Unread = append(answer.Unread, root.Path)
			}
		}
	}
	slices.Sort(answer.Unread)
	switch {
	case context.Cause(ctx) != nil:
		return answer, verdict.Unfinished, nil
	case len(answer.Uses) > 0:
		return answer, verdict.Pass, nil
	}
	name = safetext.Code(name)
	subject := "no root"
	if len(answer.Unread) > 0 {
		subject = "not every root could be read, and nothing that was read"
	}
	if len(versions) > 0 {
		return answer, verdict.Usage, usagef("%s has %s; the versions in use are %s", subject, name, safetext.List(versions, 10))
	}
	return answer, verdict.Usage, usagef("%s has %s%s", subject, name, nearestName(safetext.Code(asked.Text), slices.Sorted(maps.Keys(known))))
}

func versionsOf(uses []change.Use) (versions []string) {
	for _, use := range uses {
		versions = append(versions, cmp.Or(use.Version, "none"))
	}
	slices.SortFunc(versions, change.CompareVersions)
	return slices.Compact(versions)
}

// moduleName is a module that the user names, spelt as in a source argument.
type moduleName struct {
	module.Origin
	// masked is how it is known where only a remote module or an ignored file calls it.
	masked module.Origin
}

func parseModuleName(name string) moduleName {
	return moduleName{
		Origin: modfetch.Identify(module.RemoteSource{Text: name}, provider.Terraform),
		masked: modfetch.Identify(module.RemoteSource{Text: name, Foreign: true}, provider.Terraform),
	}
}

func (n moduleName) names(source change.Source) bool {
	return source == change.ModuleSource(n.Origin) || source == change.ModuleSource(n.masked)
}
