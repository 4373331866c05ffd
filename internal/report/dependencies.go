package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// dependencyRow is one row of the table: the moves of one dependency to one version.
type dependencyRow struct {
	// Dependency is the riskiest of them, with the roots of all.
	change.Dependency
	from []string
	// staying says how many other roots keep another version.
	staying string
}

// dependencyRows leaves out the changes of hashes alone, which hashesLine sums up.
func dependencyRows(s change.Summary) (rows []dependencyRow) {
	places, behind := map[change.Move]int{}, leftBehind(s)
	for _, d := range s.Dependencies {
		if d.Type == change.Hashes && !d.NewContent {
			continue
		}
		key := d.Move
		key.From, key.Step = "", ""
		i, seen := places[key]
		if !seen {
			i, places[key] = len(rows), len(rows)
			rows = append(rows, dependencyRow{Dependency: d, staying: behind[d.Source].beside(d.Step)})
			rows[i].Roots = nil
		}
		rows[i].Step = change.LargerStep(rows[i].Step, d.Step)
		rows[i].Narrowing = rows[i].Narrowing.With(d.Narrowing)
		rows[i].Roots, rows[i].from = append(rows[i].Roots, d.Roots...), append(rows[i].from, d.From)
	}
	for i, row := range rows {
		slices.Sort(row.Roots)
		rows[i].Roots = slices.Compact(row.Roots)
		slices.SortFunc(row.from, change.CompareVersions)
	}
	return rows
}

// stayers are the roots that lock a provider at a version that the change moves nothing to.
type stayers struct {
	roots int
	// versions and majors are sorted.
	versions, majors []string
}

func leftBehind(s change.Summary) map[change.Source]stayers {
	targets := map[change.Move]bool{}
	for _, d := range s.Dependencies {
		if d.Type != change.Hashes {
			targets[change.Move{Source: d.Source, To: d.To}] = true
		}
	}
	behind := map[change.Source]stayers{}
	for source, locked := range s.Locked {
		var left stayers
		for _, version := range slices.SortedFunc(maps.Keys(locked), provider.Version.Compare) {
			if locked[version] > 0 && !targets[change.Move{Source: source, To: version.String()}] {
				left.roots += locked[version]
				left.versions, left.majors = append(left.versions, version.String()), append(left.majors, fmt.Sprint(version.Major(), ".x"))
			}
		}
		left.majors = slices.Compact(left.majors)
		behind[source] = left
	}
	return behind
}

// beside words them for the row of a move by step.
func (s stayers) beside(step provider.Step) string {
	if step == "" || s.roots == 0 {
		return ""
	}
	versions := s.versions
	// Across a major, that is what matters about the others. Within one, their versions do.
	if step == provider.MajorStep && len(versions) > 1 {
		versions = s.majors
	}
	return english.Plural(s.roots, "other stays", "others stay") + " on " + safetext.List(versions, 3)
}

// describe words the move. show and showNew format the old versions and the new one.
func (row dependencyRow) describe(show, showNew func(string) string) string {
	from := safetext.List(each(row.from, func(text string) string { return show(shortRef(text)) }), 3)
	text := from + " → " + showNew(shortRef(row.To))
	switch {
	case row.Type == change.Added && row.To != "":
		text = "added at " + showNew(shortRef(row.To))
	case row.Type == change.Added && row.Source.Kind == change.ProviderKind:
		text = "added, not locked"
	case row.Type == change.Added:
		text = "added, not pinned"
	case row.StillNeeded && row.Source.Kind == change.EngineKind:
		text = "no longer pinned, was " + from
	case row.StillNeeded:
		text = "no longer locked, was " + from
	case row.Type == change.Removed && slices.Contains(row.from, ""):
		text = "removed"
	case row.Type == change.Removed:
		text = "removed, was " + from
	case row.Type == change.Hashes:
		text = strings.TrimSpace(showNew(row.To) + " replaced")
	}
	if row.Source.Kind != change.ProviderKind {
		return string(row.Source.Kind) + " " + text
	}
	return text
}

func shortRef(text string) string {
	if commit.MatchString(text) {
		return text[:12]
	}
	return cmp.Or(text, "no ref")
}

var commit = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

func (row dependencyRow) step() string {
	switch row.Type {
	case change.Downgraded:
		return string(row.Step) + " downgrade"
	case change.Repointed:
		return "repointed"
	}
	return string(row.Step)
}

func (row dependencyRow) isLarge() bool {
	return row.Step == provider.MajorStep || row.Type == change.Downgraded || row.Type == change.Repointed
}

// alarm is what the reviewer must not miss.
func (row dependencyRow) alarm() string {
	var alarms []string
	if row.NewPublisher {
		alarms = append(alarms, "NEW PUBLISHER")
	}
	if row.Lookalike.Meant != "" {
		alarms = append(alarms, "looks like "+row.Lookalike.Meant)
	}
	if row.NewContent && row.Source.Kind == change.ModuleKind {
		alarms = append(alarms, "CONTENT CHANGED")
	} else if row.NewContent {
		alarms = append(alarms, "PACKAGE CHANGED in "+mirror.PluginDir)
	}
	return strings.Join(alarms, ", ")
}

func (row dependencyRow) context() string {
	if len(row.Through) > 0 {
		return "through " + safetext.List(each(row.Through, func(name string) string { return "module." + name }), 3)
	}
	return cmp.Or(row.staying, narrowingText(row.Narrowing))
}

// narrowingText is as in "drops 2 variables and 1 output, requires 1 more".
func narrowingText(narrowing module.Narrowing) string {
	var dropped, parts []string
	variables, outputs, required := narrowing.Count(module.UnknownVariable), narrowing.Count(module.UnknownOutput), narrowing.Count(module.MissingVariable)
	if variables > 0 {
		dropped = append(dropped, english.Plural(variables, "variable", ""))
	}
	if outputs > 0 {
		dropped = append(dropped, english.Plural(outputs, "output", ""))
	}
	if len(dropped) > 0 {
		parts = append(parts, "drops "+strings.Join(dropped, " and "))
	}
	switch {
	case required > 0 && variables > 0:
		parts = append(parts, fmt.Sprintf("requires %d more", required))
	case required > 0:
		parts = append(parts, "requires "+english.Plural(required, "more variable", ""))
	}
	return strings.Join(parts, ", ")
}

// releaseURL returns the page of the new version on its public registry, if there is one.
func (row dependencyRow) releaseURL() string {
	engine, public := provider.EngineOfHost(svchost.Hostname(row.Source.Host))
	kind, name := string(row.Source.Kind), pathAsURI(row.Source.Path)
	switch _, err := provider.ParseVersion(row.To); {
	case !public, err != nil, row.NewContent:
		return ""
	case engine == provider.OpenTofu:
		return "https://search.opentofu.org/" + kind + "/" + name + "/v" + row.To
	}
	return "https://registry.terraform.io/" + kind + "s/" + name + "/" + row.To
}

// hashesLine sums up the hashes. Without verified, no attempt was made to verify them.
func hashesLine(s change.Summary, verified bool) string {
	var parts []string
	switch {
	case s.HashOnlyLocks > 0 && s.RemovedHashes == 0:
		parts = append(parts, english.Plural(s.HashOnlyLocks, "lock gains", "locks gain")+" hashes only")
	case s.HashOnlyLocks > 0:
		parts = append(parts, english.Plural(s.HashOnlyLocks, "lock changes", "locks change")+" in hashes only")
	}
	if s.RemovedHashes > 0 {
		parts = append(parts, english.Plural(s.RemovedHashes, "hash is", "hashes are")+" removed")
	}
	added := english.Plural(s.AddedHashes, "added hash is", "added hashes are")
	switch unverified := s.AddedHashes - s.VerifiedHashes; {
	case s.AddedHashes == 0:
	case !verified:
		parts = append(parts, english.Plural(s.AddedHashes, "hash is", "hashes are")+" added, which `lock-guard check --since` verifies")
	case unverified > 0:
		parts = append(parts, thousands(unverified)+" of "+added+" NOT verified")
	case s.AddedHashes == 1:
		parts = append(parts, "the added hash is verified")
	default:
		parts = append(parts, "all "+added+" verified")
	}
	if len(parts) == 0 {
		return ""
	}
	line := strings.Join(parts, "; ") + "."
	return strings.ToUpper(line[:1]) + line[1:]
}

// closingLine ends the table, or stands for an empty one.
func closingLine(r Report, verified bool) string {
	if r.Compared() && len(r.Dependencies)+len(r.Asks) == 0 {
		return "No change to providers or modules was found."
	}
	return hashesLine(r.Summary, verified)
}

// asks returns the constraints that a change moves without their locks. A fix's own pins are told with its files.
func (r Report) asks() []change.Ask {
	if !r.Compared() {
		return nil
	}
	return r.Asks
}

func describeAsk(ask change.Ask, show func(string) string) string {
	named := func(constraint string) string {
		if constraint == "" {
			return "any version"
		}
		return show(constraint)
	}
	return "asks for " + named(ask.To) + ", was " + named(ask.From)
}

func askNote(ask change.Ask) string {
	switch {
	case ask.Locked == "":
		return "not locked"
	case ask.Fits:
		return "the lock stays at " + ask.Locked
	}
	return "the lock has " + ask.Locked + ", which does not fit"
}
