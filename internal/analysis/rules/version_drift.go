package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// VersionDrift is the rule version-drift.
var VersionDrift = Rule{
	ID: "version-drift", Severity: Notice, Repair: ByHand,
	Summary: "Roots lock different major versions of one provider.",
	all:     versionDrift,
}

// major is the roots that lock one major version of a provider.
type major struct {
	roots []string
	// first is the entry of the first of them; checked roots come before the others.
	first   syntax.Pos
	checked bool
	release provider.ReleaseID
}

// versionDrift gives one finding for each provider, on the checked lock that is furthest behind.
func versionDrift(r Input) []Finding {
	majors := map[provider.Address]map[uint64]major{}
	for i, group := range slices.Concat(r.Locks, r.Unaffected) {
		var roots []string
		for root := range group.CountedRoots() {
			roots = append(roots, root.Path)
		}
		for _, entry := range group.Lock.Entries {
			_, needed := group.Need(entry.Address)
			isUnused := !needed && group.KnowsAllNeeds()
			if len(roots) == 0 || entry.Conflicted || isUnused {
				continue
			}
			address := entry.Address.AnyPublic()
			if majors[address] == nil {
				majors[address] = map[uint64]major{}
			}
			m := majors[address][entry.Version.Major()]
			if len(m.roots) == 0 {
				m = major{first: group.Lock.At(entry.Line), checked: i < len(r.Locks), release: entry.Release()}
			}
			m.roots = append(m.roots, roots...)
			majors[address][entry.Version.Major()] = m
		}
	}
	var findings []Finding
	for _, byNumber := range majors {
		if f, drifts := driftFinding(byNumber); drifts {
			findings = append(findings, f)
		}
	}
	return findings
}

func driftFinding(byNumber map[uint64]major) (f Finding, drifts bool) {
	var spread []string
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		m := byNumber[number]
		f.Roots = append(f.Roots, m.roots...)
		spread = append(spread, fmt.Sprintf("%d.x in %s", number, english.Plural(len(m.roots), "root", "")))
		if m.checked && f.Pos.IsZero() {
			f.Pos, f.Provider, f.Version = m.first, m.release.Address, m.release.Version
		} else {
			f.Related = append(f.Related, Related{Pos: m.first, Message: "locks " + m.release.Version.String()})
		}
	}
	f.Message = fmt.Sprintf("%s is locked at different major versions: %s", f.Provider.Short(), strings.Join(spread, ", "))
	f.Details = []string{"a module that works in one root may fail in another"}
	return f, len(byNumber) > 1 && !f.Pos.IsZero()
}
