package pulls

import (
	"fmt"
	"strings"
	"testing"
)

// The properties of a repair.
const (
	keepsSteps  = "1, no step breaks"
	keepsMajor  = "2, no major is crossed"
	keepsHashes = "3, no hash is lost"
	keepsWord   = "4, the dry run, the report and the files agree"
	settles     = "5, a second fix changes nothing"
)

const changesFile = "a file changes"

// TestARepairDoesNoHarm holds fix to the five properties, under any options and in any network.
func TestARepairDoesNoHarm(t *testing.T) {
	repositories := publishRepositories(t)
	o, outcomes := newOracle(t, repositories), newTally()
	t.Cleanup(func() {
		t.Logf("\n%s; %s", outcomes, o.effort())
		// In a short range, chance may leave little to repair.
		if outcomes.checked >= 64 && outcomes.expected[changesFile] < outcomes.checked/4 {
			t.Error("too few of the repairs change a file")
		}
	})
	pullsToRepair.forEach(t, repositories, func(t *testing.T, c *checkout, p pull) {
		r := c.repair(t, p, generateRequest(o.hosts.registry, *seed, p))
		v := &verdict{}
		r.judgeRuns(t, v)
		folders := o.repairedFolders(t, r)
		for _, f := range folders {
			f.judgeSteps(t, v)
			f.judgeMajors(t, v, folders)
			f.judgeWindows(v)
		}
		r.judgeHashes(o.hosts.registry, v)

		outcomes.count(p, v.situations, v.kinds...)
		if len(v.kinds) > 0 {
			t.Errorf("%s\n%s%s", strings.Join(v.accounts[:min(len(v.accounts), 6)], "\n"), describe(t, p), r)
		}
	})
}

// verdict is what the properties say of one repair.
type verdict struct {
	// situations show in the tally how often each property had something to judge.
	situations      []string
	kinds, accounts []string
}

func (v *verdict) meets(situation string) { v.situations = append(v.situations, situation) }

// breaks records a harm. Its kind is the same in all repairs, and its account is this one's.
func (v *verdict) breaks(property, kind, account string) {
	kind = "property " + property + ": " + kind
	v.kinds, v.accounts = append(v.kinds, kind), append(v.accounts, kind+"\n  "+account)
}

func (r repair) String() string {
	text := fmt.Sprintf("lock-guard %s\nchanged %v: %s", r.request, r.changed(), r.first.report)
	if *single >= 0 {
		text += fmt.Sprintf("\nwhat fix wrote:\n%s", r.first.files.changesFrom(r.found))
	}
	return text
}
