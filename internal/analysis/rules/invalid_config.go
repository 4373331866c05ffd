package rules

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/mirror"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// InvalidConfig is the rule invalid-config.
var InvalidConfig = Rule{
	ID: "invalid-config", Severity: Error, Repair: ByHand,
	Summary: "The engine would refuse the configuration.",
	all:     invalidConfig,
}

// invalidConfig gives an error only where something shows that an engine is run. Any other
// folder may be a template or a snippet, which was never meant to be initialised as it is.
func invalidConfig(r Input) (findings []Finding) {
	for _, group := range r.Locks {
		for _, root := range group.Roots {
			for _, f := range slices.Concat(problemsOf(root), invalidEngineNeeds(root), refusedByTerragrunt(root, group)) {
				f.Roots = []string{root.Path}
				if root.Probable || root.Presumed {
					f.Severity = Notice
				}
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func problemsOf(root survey.Root) (findings []Finding) {
	seen := map[string]int{}
	for _, problem := range root.Tree.Problems {
		f := Finding{Pos: problem.Pos, Message: problem.Message, Details: lines(problem.Hint), Subject: problem.Pos.File + " " + withoutNumbers(problem.Message)}
		f.Effect.Identity = root.IdentityOf(problem)
		// A problem stays the same when its file is renamed, but one more of its kind is new.
		seen[f.Effect.Identity[0]]++
		f.Effect.Identity[0] += fmt.Sprint(" #", seen[f.Effect.Identity[0]])
		findings = append(findings, f.failing(Init))
	}
	return findings
}

func invalidEngineNeeds(root survey.Root) (findings []Finding) {
	for _, need := range root.EngineNeeds() {
		if need.Constraint == nil {
			findings = append(findings, Finding{
				Pos: need.Pos, Subject: "engine " + need.Invalid, Message: "the constraint on the engine's version is invalid: " + need.Invalid,
				Details: append(requiredIn(need.Remote, need.Chain), `init fails; write a plain string such as "~> 1.9"`),
			}.failing(Init))
		}
	}
	return findings
}

// refusedByTerragrunt finds what keeps a unit from working although all of it could be read.
func refusedByTerragrunt(root survey.Root, group survey.LockGroup) (findings []Finding) {
	if root.Kind != discover.Terragrunt {
		return nil
	}
	if root.Tree.Empty && root.Complete() {
		findings = append(findings, Finding{
			// It may be a unit that is never run.
			Severity: Notice, Pos: root.Tree.Anchor, Subject: "empty",
			Message: "this unit has no Terraform files, so Terragrunt refuses to run it", Details: []string{"give it a source, or delete it"},
		}.failing(Init))
	}
	for _, absent := range root.Module.Absent {
		f := Finding{Severity: Notice, Pos: absent.Pos, Subject: absent.Message, Message: absent.Message, Details: lines(absent.Hint)}
		findings = append(findings, f.failing(Init))
	}
	for _, p := range group.Providers {
		f := Finding{Provider: p.Address, Subject: "unpacked"}
		for _, pkg := range root.AlteredPackages(p.Address, group.Platforms) {
			if pkg.Version == p.Entry.Version {
				f.Pos, f.Platforms = syntax.Pos{File: pkg.Path}, append(f.Platforms, pkg.Platform)
			}
		}
		if len(f.Platforms) > 0 && p.Needed() && slices.ContainsFunc(p.Entry.Hashes, isKnownScheme) {
			slices.SortFunc(f.Platforms, provider.Platform.Compare)
			f.Message = fmt.Sprintf("%s has %s unpacked, and Terragrunt adds a manifest to each folder that it copies", mirror.PluginDir, p.Release())
			f.Details = []string{"the copy then matches no locked hash, and init fails; commit the zips instead"}
			f.Effect.Fails = []Failure{{Step: Init, Platforms: f.Platforms}}
			findings = append(findings, f)
		}
	}
	return findings
}
