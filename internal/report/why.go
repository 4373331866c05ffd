package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// Why tells which roots have a dependency, and why.
type Why struct {
	Uses []change.Use
	// Unread are the roots that were not read completely, and may have more.
	Unread []string
}

// WhyText writes a block for each set of roots that are alike, and a count of the roots at each version.
func WhyText(w io.Writer, answer Why, style Style) error {
	out := bufio.NewWriter(w)
	roots := map[string]int{}
	for _, alike := range alikeUses(answer.Uses) {
		use := alike[0]
		version := cmp.Or(use.Version, map[change.Kind]string{change.ProviderKind: "no locked version", change.ModuleKind: "no ref", change.EngineKind: "no pinned version"}[use.Source.Kind])
		roots[version] += len(alike)
		fmt.Fprintf(out, "%s has %s at %s\n", style.paint(bold, style.Path(use.Root)), safetext.Inert(use.Source.Short()), safetext.Inert(version))
		for _, pin := range use.Pins {
			fmt.Fprintf(out, "    %s: pins %s\n", safetext.Inert(style.pos(pin.Pos).String()), pin.Version)
		}
		for _, demand := range use.Demands {
			demand.Pos = style.pos(demand.Pos)
			fmt.Fprintf(out, "    %s\n", safetext.Inert(demandLine(use.Source.Kind, demand)))
		}
		if len(use.Demands) == 0 && use.Source.Kind == change.ProviderKind {
			fmt.Fprintln(out, "    it is locked, but nothing that was read needs it")
		}
		if others := each(alike[1:], func(use change.Use) string { return style.Path(use.Root) }); len(others) > 0 {
			fmt.Fprintf(out, "    the same in %s: %s\n", english.Plural(len(others), "more root", ""), safetext.Inert(strings.Join(others, ", ")))
		}
		fmt.Fprintln(out)
	}
	if len(answer.Unread) > 0 {
		fmt.Fprintln(out, style.paint(yellow, "incomplete:"), safetext.Inert("these roots were not read completely, and `lock-guard check` says why: "+safetext.List(style.paths(answer.Unread), rootsNamed)))
	}
	counts := each(slices.SortedFunc(maps.Keys(roots), change.CompareVersions), func(version string) string {
		return english.Plural(roots[version], "root", "") + " at " + version
	})
	fmt.Fprintln(out, safetext.Inert(cmp.Or(strings.Join(counts, ", "), "No root"))+".")
	return out.Flush()
}

// alikeUses groups the uses that have one version for the same reasons, wherever in their own folders those are written.
func alikeUses(uses []change.Use) (groups [][]change.Use) {
	places := map[string]int{}
	for _, use := range uses {
		var reasons []string
		outside := func(file string) string {
			if path.Dir(file) == use.Root {
				return ""
			}
			return file
		}
		for _, pin := range use.Pins {
			reasons = append(reasons, fmt.Sprintln(pin.Version, outside(pin.Pos.File)))
		}
		for _, demand := range use.Demands {
			reasons = append(reasons, fmt.Sprintln(demand.Constraint, demand.Remote, outside(demand.Pos.File)))
		}
		slices.Sort(reasons)
		key := fmt.Sprintln(use.Source, use.Version, slices.Compact(reasons))
		i, seen := places[key]
		if !seen {
			i, places[key], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], use)
	}
	return groups
}

func demandLine(kind change.Kind, demand change.Demand) string {
	line := fmt.Sprintf("%s: asks for %q", demand.Pos, demand.Constraint)
	switch {
	case demand.Constraint != "":
	case kind == change.ModuleKind:
		line = demand.Pos.String() + ": calls it"
	default:
		line = demand.Pos.String() + ": takes any version"
	}
	if demand.Remote != "" {
		line += " in " + demand.Remote
	}
	if len(demand.Chain) > 0 {
		line += ", through " + rules.Chain(demand.Chain)
	}
	return line
}

// WhyJSON is WhyText for programs.
func WhyJSON(w io.Writer, answer Why) error {
	type jsonDemand struct {
		Constraint string   `json:"constraint"`
		File       string   `json:"file"`
		Line       int      `json:"line"`
		Remote     string   `json:"remote"`
		Chain      []string `json:"chain"`
	}
	type jsonPin struct {
		Version string `json:"version"`
		File    string `json:"file"`
		Line    int    `json:"line"`
	}
	type jsonUse struct {
		Root        string       `json:"root"`
		Kind        change.Kind  `json:"kind"`
		Address     string       `json:"address"`
		Version     string       `json:"version"`
		Constraints []jsonDemand `json:"constraints"`
		Pins        []jsonPin    `json:"pins,omitempty"`
	}
	uses := each(answer.Uses, func(use change.Use) jsonUse {
		return jsonUse{use.Root, use.Source.Kind, use.Source.String(), use.Version, each(use.Demands, func(d change.Demand) jsonDemand {
			return jsonDemand{d.Constraint, d.Pos.File, d.Pos.Line, d.Remote, each(d.Chain, func(call module.Call) string { return "module." + call.Name })}
		}), each(use.Pins, func(pin toolchain.Pin) jsonPin { return jsonPin{pin.Version.String(), pin.Pos.File, pin.Pos.Line} })}
	})
	return writeJSON(w, struct {
		Schema int       `json:"schema"`
		Uses   []jsonUse `json:"uses"`
		Unread []string  `json:"unread"`
	}{jsonSchema, uses, append([]string{}, answer.Unread...)})
}
