package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	projectURL  = "https://github.com/org/lock-guard"
	// Code scanning rejects a run with more results, or a result with more locations.
	maxSARIFResults   = 25000
	maxSARIFLocations = 100
)

// SARIF writes the findings as a SARIF 2.1.0 log that code scanning accepts.
// version is lock-guard's own.
func SARIF(w io.Writer, r Report, version string) error {
	run := sarifRun{
		Tool:        sarifTool{Driver: sarifDriver{Name: "lock-guard", Version: version, InformationURI: projectURL}},
		Results:     sarifResults(r),
		Invocations: []sarifInvocation{{ExecutionSuccessful: !r.Gaps.MayPass()}},
	}
	for _, rule := range rules.All() {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, describeRule(rule))
	}
	notes := slices.Concat(r.Gaps.Lines(), r.Notes)
	if extra := len(run.Results) - maxSARIFResults; extra > 0 {
		run.Results = run.Results[:maxSARIFResults]
		notes = append(notes, "left out, as code scanning takes no more: "+english.Plural(extra, "finding", ""))
	}
	for _, note := range notes {
		invocation := &run.Invocations[0]
		invocation.Notifications = append(invocation.Notifications, sarifNotification{Level: "note", Message: sarifText(note)})
	}
	return writeJSON(w, sarifLog{Schema: sarifSchema, Version: "2.1.0", Runs: []sarifRun{run}})
}

func describeRule(rule rules.Rule) sarifRule {
	remedy := map[rules.Repair]string{
		rules.ByFix:           "`lock-guard fix` repairs it.",
		rules.WhenUnambiguous: "`lock-guard fix` repairs it where the intent is clear.",
		rules.ByPrune:         "`lock-guard fix --prune` repairs it.",
		rules.ByPin:           "`lock-guard fix --pin` repairs it.",
		rules.ByPinModules:    "`lock-guard fix --pin-modules` repairs it for a registry module.",
		rules.ByHand:          "The finding says what to change.",
	}[rule.Repair]
	if rule.MayBeTampering() {
		remedy = "Find the cause before you change the lock: `lock-guard fix` leaves it alone."
	}
	return sarifRule{
		ID:               rule.ID,
		ShortDescription: sarifText(strings.TrimSuffix(rule.Summary, ".")),
		FullDescription:  sarifText(rule.Summary),
		Help:             sarifText(rule.Summary + " " + remedy),
		HelpURI:          ruleURL(rule.ID),
		Configuration:    sarifConfiguration{Level: sarifLevel(rule.Severity)},
	}
}

func sarifResults(r Report) []sarifResult {
	findings, firstExisting := r.ranked()
	results := []sarifResult{}
	seen, places := map[string]int{}, rootPlacesOf(r)
	for _, f := range findings {
		place := sarifPlace(f, places)
		identity := fingerprintOf(f)
		seen[identity]++
		result := sarifResult{
			RuleID:       f.Rule,
			Level:        sarifLevel(f.Severity),
			Message:      sarifText(append([]string{f.Message}, Explanation(f)...)...),
			Locations:    []sarifLocation{{Physical: sarifPhysicalAt(place)}},
			Fingerprints: sarifFingerprints{Primary: fmt.Sprintf("%s:%d", identity, seen[identity])},
		}
		if f.Existing {
			result.BaselineState = "unchanged"
		} else if firstExisting < len(findings) {
			result.BaselineState = "new"
		}
		for _, related := range f.Related {
			if related.Pos.File != "" && len(result.Related) < maxSARIFLocations {
				result.Related = append(result.Related, sarifLocation{
					ID: len(result.Related) + 1, Physical: sarifPhysicalAt(related.Pos), Message: new(sarifText(related.Message)),
				})
			}
		}
		results = append(results, result)
	}
	return results
}

// sarifPlace falls back on a folder, since code scanning demands a location.
func sarifPlace(f rules.Finding, places rootPlaces) syntax.Pos {
	folder := "."
	if len(f.Roots) > 0 {
		folder = f.Roots[0]
	}
	return cmp.Or(places.of(f), syntax.Pos{File: folder})
}

func sarifPhysicalAt(pos syntax.Pos) sarifPhysical {
	return sarifPhysical{
		Artifact: sarifArtifact{URI: pathAsURI(pos.File), BaseID: "%SRCROOT%"},
		Region:   sarifRegion{StartLine: max(pos.Line, 1)},
	}
}

// sarifText escapes what SARIF reads as a link or a placeholder even in plain text.
func sarifText(lines ...string) sarifMessage {
	escaper := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	escaped := make([]string, len(lines))
	for i, line := range lines {
		escaped[i] = escaper.Replace(safetext.Visible(line))
	}
	return sarifMessage{Text: strings.Join(escaped, "\n")}
}

func sarifLevel(severity rules.Severity) string {
	if severity == rules.Notice {
		return "note"
	}
	return severity.String()
}
