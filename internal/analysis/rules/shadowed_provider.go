package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// ShadowedProvider is the rule shadowed-provider.
var ShadowedProvider = Rule{
	ID: "shadowed-provider", Severity: Error, Repair: ByHand,
	Summary:  "A package in a root's terraform.d/plugins replaces a published provider, and is not the signed one.",
	Kind:     Alarm,
	provider: shadowedProvider,
}

func shadowedProvider(s subject) (findings []Finding) {
	release := s.Published
	for _, root := range s.Group.Roots {
		for _, pkg := range root.LocalPackages {
			if s.IsLocal || pkg.Address != s.Address || pkg.Version != s.Version {
				continue
			}
			f := Finding{
				Roots: []string{root.Path}, Provider: s.Address, Version: s.Version, Platforms: []provider.Platform{pkg.Platform},
				Pos: s.finding().Pos, Subject: string(pkg.H1), Related: []Related{{Pos: syntax.Pos{File: pkg.Path}, Message: "is " + string(pkg.H1)}},
				Effect: Effect{Trust: OneFalse, Identity: []string{fmt.Sprintln(s.Version, pkg.H1, s.Provider.Entry.Hashes)}},
			}
			if s.Needed() {
				// An old package that comes into use is a new threat.
				f.Effect.Identity = append(f.Effect.Identity, "in use")
			}
			if !pkg.ShippedBy.IsZero() {
				f.Related = []Related{{Pos: pkg.ShippedBy, Message: "brings in " + pkg.Path + ", which is " + string(pkg.H1)}}
			}
			switch signed, published := release.Packages[pkg.Platform]; {
			case published && signed.H1 != "" && signed.H1 != pkg.H1:
				f.Details = []string{"the signed package is " + string(signed.H1)}
			case release.Known() && !published, s.isAbsent():
				f.Details = []string{"the registry has no such package"}
			default:
				continue
			}
			f.Message = fmt.Sprintf("%s replaces %s for %s with a package that nobody signed", mirror.PluginDir, s.Release(), pkg.Platform)
			f.Details = append(f.Details, "init installs it in place of the registry's; find out who put it there, and delete it")
			findings = append(findings, f)
		}
	}
	return findings
}
