package report

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/syntax"
)

func sarifRunOf(t *testing.T, r Report) sarifRun {
	t.Helper()
	var out bytes.Buffer
	if err := SARIF(&out, r, "1.2.3"); err != nil {
		t.Fatal(err)
	}
	var log sarifLog
	if err := json.Unmarshal(out.Bytes(), &log); err != nil || len(log.Runs) != 1 || log.Version != "2.1.0" {
		t.Fatalf("%v in %s", err, out.Bytes())
	}
	return log.Runs[0]
}

func TestSARIFHasWhatCodeScanningDemands(t *testing.T) {
	r := threeCauses(1)
	r.Findings[0].Pos = syntax.Pos{File: "a:b c/é#.tf"}
	r.Findings[0].Message, r.Findings[0].Existing = "[x](1) {0}", true
	r.Findings = append(r.Findings, rules.Finding{Rule: rules.Unchecked.ID, Severity: rules.Error, Message: "no answer", Roots: []string{"clean"}})
	run := sarifRunOf(t, r)
	for _, rule := range run.Tool.Driver.Rules {
		if rule.ShortDescription.Text == "" || len(rule.Help.Text) <= len(rule.FullDescription.Text)+1 {
			t.Errorf("incomplete rule %+v", rule)
		}
	}
	var got [][3]string
	for _, result := range run.Results {
		place := result.Locations[0].Physical
		got = append(got, [3]string{result.Level, place.Artifact.URI, result.BaselineState})
		if place.Region.StartLine < 1 {
			t.Errorf("no line in %+v", result)
		}
	}
	want := [][3]string{
		{"error", "clean/.terraform.lock.hcl", "new"}, {"error", "envs/prod-0/.terraform.lock.hcl", "new"},
		{"warning", "modules/net/versions.tf", "new"}, {"note", "a%3Ab%20c/%C3%A9%23.tf", "unchanged"},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	wantInOrder(t, run.Results[3].Message.Text, `\[x\](1) {{0}}`)
	if sarifRunOf(t, Report{}).Results == nil {
		t.Error("a clean run has null for its results, which would close no alert")
	}
}

func TestFingerprintsAreDistinctAndSurviveAMove(t *testing.T) {
	fingerprints := func(r Report) (all []string) {
		for _, result := range sarifRunOf(t, r).Results {
			all = append(all, result.Fingerprints.Primary)
		}
		return all
	}
	r := threeCauses(3)
	before := fingerprints(r)
	for i := range r.Findings {
		r.Findings[i].Pos.Line += 10
		r.Findings[i].Message += ", reworded"
	}
	if after := fingerprints(r); !slices.Equal(before, after) {
		t.Errorf("before %q, after %q", before, after)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(before))); len(distinct) != len(r.Findings) {
		t.Errorf("%d fingerprints for %d findings", len(distinct), len(r.Findings))
	}
}
