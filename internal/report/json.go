package report

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
)

// jsonSchema is raised only for a change that could break a reader. Adding a field is none.
const jsonSchema = 1

type jsonRoot struct {
	Path     string          `json:"path"`
	Engine   provider.Engine `json:"engine"`
	Kind     discover.Kind   `json:"kind"`
	Probable bool            `json:"probable"`
	Lock     string          `json:"lock"`
	Reason   string          `json:"reason"`
}

type jsonFinding struct {
	Rule      rules.ID    `json:"rule"`
	Severity  string      `json:"severity"`
	Message   string      `json:"message"`
	Details   []string    `json:"details"`
	Roots     []string    `json:"roots"`
	File      string      `json:"file"`
	Line      int         `json:"line"`
	Related   []jsonPlace `json:"related"`
	Provider  string      `json:"provider"`
	Version   string      `json:"version"`
	Platforms []string    `json:"platforms"`
	Fixable   bool        `json:"fixable"`
	Existing  bool        `json:"existing"`
}

type jsonPlace struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

type jsonFolder struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

type jsonCoverage struct {
	Root      string            `json:"root"`
	Provider  string            `json:"provider"`
	Version   string            `json:"version"`
	Platforms map[string]string `json:"platforms"`
	*jsonNewest
}

type jsonNewest struct {
	NewestAllowed string `json:"newest_allowed"`
	Newest        string `json:"newest"`
	// Unknown is why Newest is unknown, or empty.
	Unknown string `json:"newest_unknown"`
}

type jsonCompleteness struct {
	Complete   bool     `json:"complete"`
	Incomplete []string `json:"incomplete"`
}

func completenessJSON(r Report) jsonCompleteness {
	return jsonCompleteness{r.Gaps.Complete(), append([]string{}, r.Gaps.Lines()...)}
}

type jsonChange struct {
	Dependencies []jsonDependency `json:"dependencies"`
	MaxBump      provider.Step    `json:"max_bump"`
	jsonCompleteness
}

type jsonDependency struct {
	Kind    change.Kind   `json:"kind"`
	Address string        `json:"address"`
	Change  change.Type   `json:"change"`
	From    string        `json:"from"`
	To      string        `json:"to"`
	Bump    provider.Step `json:"bump"`
	Roots   []string      `json:"roots"`
}

func changeJSON(r Report) jsonChange {
	return jsonChange{
		Dependencies: each(r.Dependencies, func(d change.Dependency) jsonDependency {
			return jsonDependency{d.Source.Kind, d.Source.String(), d.Type, d.From, d.To, d.Step, d.Roots}
		}),
		MaxBump: r.MaxStep(), jsonCompleteness: completenessJSON(r),
	}
}

// DependenciesJSON writes only what the change does to the dependencies.
func DependenciesJSON(w io.Writer, r Report) error {
	return writeJSON(w, struct {
		Schema int `json:"schema"`
		jsonChange
	}{jsonSchema, changeJSON(r)})
}

// DependencyList returns the report's dependencies as a JSON array on one line.
func DependencyList(r Report) string {
	// Strings and lists of them always encode.
	list, _ := json.Marshal(changeJSON(r).Dependencies)
	return string(list)
}

// JSON writes the report for programs.
func JSON(w io.Writer, r Report) error {
	roots := r.Roots
	if !r.DryRun {
		roots = withCreatedLocks(roots, r.Changes)
	}
	return writeJSON(w, struct {
		Schema   int           `json:"schema"`
		Roots    []jsonRoot    `json:"roots"`
		Findings []jsonFinding `json:"findings"`
		Changed  []string      `json:"changed"`
		Notes    []string      `json:"notes"`
		Held     []jsonHeld    `json:"held"`
		jsonChange
		SafeToMerge bool     `json:"safe_to_merge"`
		Review      []string `json:"review"`
	}{
		jsonSchema, each(roots, rootJSON), each(r.shown(), findingJSON),
		each(r.Changes, func(c plan.Change) string { return c.Path }), append([]string{}, r.Notes...), each(r.Held, heldJSON), changeJSON(r),
		r.SafeToMerge(), append([]string{}, r.Review()...),
	})
}

// RootsJSON writes the roots and, if all, the other folders.
func RootsJSON(w io.Writer, layout discover.Layout, all bool) error {
	document := struct {
		Schema int          `json:"schema"`
		Roots  []jsonRoot   `json:"roots"`
		Others []jsonFolder `json:"others,omitzero"`
		Notes  []string     `json:"notes"`
	}{Schema: jsonSchema, Roots: each(layout.Roots, rootJSON), Notes: append([]string{}, layout.Notes...)}
	if all {
		document.Others = each(layout.Others, func(f discover.Folder) jsonFolder { return jsonFolder{f.Path, f.Reason} })
	}
	return writeJSON(w, document)
}

// StatusJSON writes which platforms each entry covers and, if that was asked for, what is outdated.
func StatusJSON(w io.Writer, r Report) error {
	type jsonModule struct {
		Root    string `json:"root"`
		Address string `json:"address"`
		Version string `json:"version"`
		jsonNewest
	}
	document := struct {
		Schema   int            `json:"schema"`
		Roots    []jsonRoot     `json:"roots"`
		Coverage []jsonCoverage `json:"coverage"`
		Modules  []jsonModule   `json:"modules,omitzero"`
		Notes    []string       `json:"notes"`
		jsonCompleteness
	}{
		Schema: jsonSchema, Roots: each(r.Roots, rootJSON), Coverage: each(r.Coverage, r.coverageJSON),
		Notes: append([]string{}, r.Notes...), jsonCompleteness: completenessJSON(r),
	}
	if r.showsNewest() {
		document.Modules = each(r.Modules, func(m ModuleStatus) jsonModule {
			return jsonModule{m.Root, m.Source.String(), m.Version, jsonNewest{m.Allowed, m.Newest, m.Cause}}
		})
	}
	return writeJSON(w, document)
}

// RulesJSON writes the rules, and the page of the manual if they are just one.
func RulesJSON(w io.Writer, all []rules.Rule, page string) error {
	type jsonRule struct {
		ID       rules.ID     `json:"id"`
		Severity string       `json:"severity"`
		Fix      rules.Repair `json:"fix"`
		Summary  string       `json:"summary"`
		Page     string       `json:"page,omitempty"`
	}
	return writeJSON(w, struct {
		Schema int        `json:"schema"`
		Rules  []jsonRule `json:"rules"`
	}{jsonSchema, each(all, func(r rules.Rule) jsonRule {
		if r.MayBeTampering() {
			// A program may want to tell these from what a person simply edits.
			r.Repair = "never"
		}
		return jsonRule{r.ID, r.Severity.String(), r.Repair, r.Summary, page}
	})})
}

func withCreatedLocks(roots []discover.Root, changes []plan.Change) []discover.Root {
	changed := map[string]bool{}
	for _, file := range changes {
		changed[file.Path] = true
	}
	return each(roots, func(root discover.Root) discover.Root {
		root.HasLock = root.HasLock || changed[root.LockPath()]
		return root
	})
}

func rootJSON(root discover.Root) jsonRoot {
	converted := jsonRoot{Path: root.Path, Engine: root.Engine, Kind: root.Kind, Probable: root.Probable, Reason: root.Reason}
	if root.HasLock {
		converted.Lock = root.LockPath()
	}
	return converted
}

func findingJSON(f rules.Finding) jsonFinding {
	return jsonFinding{
		Rule: f.Rule, Severity: f.Severity.String(), Message: f.Message, Details: append([]string{}, f.Details...),
		Roots: append([]string{}, f.Roots...), File: f.Pos.File, Line: f.Pos.Line,
		Related:  each(f.Related, func(r rules.Related) jsonPlace { return jsonPlace{r.Pos.File, r.Pos.Line, r.Message} }),
		Provider: f.Provider.String(), Version: f.Version.String(), Platforms: provider.PlatformNames(f.Platforms),
		Fixable: f.Fixable, Existing: f.Existing,
	}
}

func (r Report) coverageJSON(c audit.Coverage) jsonCoverage {
	converted := jsonCoverage{Root: c.Root, Provider: c.Provider.String(), Version: c.Version.String(), Platforms: map[string]string{}}
	if r.showsNewest() {
		converted.jsonNewest = &jsonNewest{c.NewestAllowed.String(), c.Newest.String(), r.Facts.Audits.WhyNoNewest(c.Provider)}
	}
	for platform, mark := range c.Marks {
		converted.Platforms[platform.String()] = mark.String()
	}
	return converted
}

// each converts the items of a list. The result is never nil, so never null in JSON.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func writeJSON[T any](w io.Writer, document T) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return err
	}
	// A runner obeys "##[" anywhere in a line of its log. In JSON it can stand only in a string.
	_, err := w.Write(bytes.ReplaceAll(out.Bytes(), []byte("##["), []byte(`##\u005b`)))
	return err
}
