package verdict_test

import (
	"testing"

	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/analysis/plan"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/analysis/verdict"
	"github.com/org/lock-guard/internal/tf/provider"
)

func TestExitCode(t *testing.T) {
	type (
		v        = verdict.Verdict
		findings = []rules.Finding
		setbacks = []verdict.Setback
	)
	var (
		broken   = rules.Finding{Rule: rules.MissingLock.ID, Severity: rules.Error}
		old      = rules.Finding{Rule: rules.MissingLock.ID, Severity: rules.Error, Existing: true}
		advice   = rules.Finding{Rule: rules.DeadPin.ID, Severity: rules.Warning}
		outage   = rules.Finding{Rule: rules.Unchecked.ID, Severity: rules.Error}
		forged   = rules.Finding{Rule: rules.UnknownHash.ID, Severity: rules.Error}
		loosened = rules.Finding{Rule: rules.LoosenedPolicy.ID, Severity: rules.Warning}
		cutShort = gap.List{{Kind: gap.CutShort}}
	)
	asked, _ := provider.ParseVersion("2.0.0")
	held := func(asked provider.Version, unanswered bool) []plan.Held {
		return []plan.Held{{Stay: plan.Stay{Asked: asked.String(), Hold: survey.Hold{Unanswered: unanswered}}}}
	}
	for name, c := range map[string]struct {
		verdict v
		want    verdict.ExitCode
	}{
		"nothing":                             {v{FailOn: rules.Notice}, verdict.Pass},
		"old debt and advice":                 {v{Findings: findings{old, advice}, FailOn: rules.Error}, verdict.Pass},
		"advice at fail-on warning":           {v{Findings: findings{advice}, FailOn: rules.Warning}, verdict.Findings},
		"errors at fail-on never":             {v{Findings: findings{broken, outage}, AlarmsFailOn: rules.Error}, verdict.Pass},
		"only an outage":                      {v{Findings: findings{outage, advice}, FailOn: rules.Error}, verdict.Unfinished},
		"an error after an outage":            {v{Findings: findings{outage, broken}, FailOn: rules.Error}, verdict.Findings},
		"an error before an outage":           {v{Findings: findings{broken, outage}, FailOn: rules.Error}, verdict.Findings},
		"an alarm that the base fails on":     {v{Findings: findings{forged}, AlarmsFailOn: rules.Error}, verdict.Findings},
		"an alarm that neither side fails on": {v{Findings: findings{forged}}, verdict.Pass},
		"a loosening that the base fails on":  {v{Findings: findings{loosened}, FailOn: rules.Error, AlarmsFailOn: rules.Warning}, verdict.Findings},
		"advice that only the base fails on":  {v{Findings: findings{advice}, FailOn: rules.Error, AlarmsFailOn: rules.Warning}, verdict.Pass},
		"a gap alone":                         {v{Gaps: gap.List{{Kind: gap.UnreadSource}}, FailOn: rules.Notice}, verdict.Pass},
		"cut short, with an error":            {v{Gaps: cutShort, Findings: findings{broken}, FailOn: rules.Error}, verdict.Unfinished},
		"cut short at fail-on never":          {v{Gaps: cutShort}, verdict.Unfinished},
		"a named version that is held":        {v{Held: held(asked, false)}, verdict.Findings},
		"a named version in an outage":        {v{Held: held(asked, true)}, verdict.Unfinished},
		"an upgrade that is held":             {v{Held: held(provider.Version{}, false)}, verdict.Pass},
		"a setback alone":                     {v{Setbacks: setbacks{{Code: verdict.Unfinished}}}, verdict.Unfinished},
		"a setback beside an error":           {v{Setbacks: setbacks{{Code: verdict.Unfinished}}, Findings: findings{broken}, FailOn: rules.Error}, verdict.Findings},
		"a decisive setback beside an error": {
			v{Setbacks: setbacks{{Code: verdict.Unfinished, Decisive: true}}, Findings: findings{broken}, FailOn: rules.Error}, verdict.Unfinished,
		},
	} {
		if got := c.verdict.Code(); got != c.want {
			t.Errorf("%s: exit %d, want %d", name, got, c.want)
		}
	}
}
