package pipeline

import (
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/analysis/rules"
)

func TestExitCode(t *testing.T) {
	broken := rules.Finding{Rule: rules.MissingLock.ID, Severity: rules.Error}
	old := rules.Finding{Rule: rules.MissingLock.ID, Severity: rules.Error, Existing: true}
	advice := rules.Finding{Rule: rules.DeadPin.ID, Severity: rules.Warning}
	outage := rules.Finding{Rule: rules.Unchecked.ID, Severity: rules.Error}
	for i, c := range []struct {
		findings []rules.Finding
		failOn   rules.Severity
		want     ExitCode
	}{
		{[]rules.Finding{old, advice}, rules.Error, Pass},
		{[]rules.Finding{advice}, rules.Warning, Findings},
		{[]rules.Finding{broken, outage}, rules.Off, Pass},
		{[]rules.Finding{outage, advice}, rules.Error, Unfinished},
		{[]rules.Finding{outage, broken}, rules.Error, Findings},
		{[]rules.Finding{broken, outage}, rules.Error, Findings},
	} {
		// The base's threshold has no say in these rules.
		for _, baseFailOn := range []rules.Severity{rules.Off, rules.Notice, rules.Error} {
			if got := exitCodeFor(c.findings, c.failOn, baseFailOn); got != c.want {
				t.Errorf("case %d, with %s at the base: exit %d, want %d", i, baseFailOn, got, c.want)
			}
		}
	}
}

func TestTheBasesThresholdHoldsOnlyForALoosenedPolicy(t *testing.T) {
	loosened := rules.Finding{Rule: rules.LoosenedPolicy.ID, Severity: rules.Warning}
	advice := rules.Finding{Rule: rules.DeadPin.ID, Severity: rules.Warning}
	for i, c := range []struct {
		finding            rules.Finding
		failOn, baseFailOn rules.Severity
		want               ExitCode
	}{
		{loosened, rules.Off, rules.Warning, Findings},
		{loosened, rules.Error, rules.Warning, Findings},
		{loosened, rules.Warning, rules.Off, Findings},
		{loosened, rules.Off, rules.Error, Pass},
		{advice, rules.Error, rules.Warning, Pass},
	} {
		if got := exitCodeFor([]rules.Finding{c.finding}, c.failOn, c.baseFailOn); got != c.want {
			t.Errorf("case %d: exit %d, want %d", i, got, c.want)
		}
	}
}

func TestHelpersAndLocalRepositoriesNeedATrustedMachine(t *testing.T) {
	for _, trusted := range []bool{false, true} {
		s := &Session{config: Config{TrustMachine: trusted}}
		if helper, local := s.registryConfig(nil, nil).AllowHelper, s.fetcherConfig(nil, nil).AllowLocal; helper != trusted || local != trusted {
			t.Errorf("with TrustMachine %t, AllowHelper is %t and AllowLocal %t", trusted, helper, local)
		}
	}
}

func TestWhichFoldersAChangedFileTouches(t *testing.T) {
	for file, want := range map[string][]string{
		"envs/prod/main.tf":        {"envs/prod"},
		"envs/prod/terragrunt.hcl": {"envs/prod"},
		"envs/prod/README.md":      nil,
		"envs/main.tf":             nil,
		"envs":                     {"envs/prod", "envs/test"},
	} {
		c := view{}.index([]string{file})
		if got := slices.DeleteFunc([]string{"envs/prod", "envs/test", "other"}, func(dir string) bool { return !c.touches(dir) }); !slices.Equal(got, want) || c.everything {
			t.Errorf("%s touches %q, want %q", file, got, want)
		}
	}
}
