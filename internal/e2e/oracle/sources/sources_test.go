package sources

import (
	"cmp"
	"flag"
	"slices"
	"sync"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
)

var (
	count     = flag.Int("sources", 24, "how many sources to generate")
	seed      = flag.Uint64("seed", 1, "the seed of the generator")
	binary    = flag.String("binary", "", "a built lock-guard to test in place of this code")
	batchSize = flag.Int("batch", 50, "how many sources share one start of a program")
	memoDir   = flag.String("memo", "", "an existing folder that keeps the tools' answers; empty it when the hosts or a tool change")
)

// reading is what lock-guard makes of a source. With none of the three, it has found nothing to say.
type reading struct {
	mark            string
	invalid, unread bool
	said            string
}

// versionFiles tell lock-guard which tool runs.
var versionFiles = map[tool]testkit.Files{
	terraform:    {".terraform-version": "1.15.5\n"},
	oldTerraform: {".terraform-version": "1.9.8\n"},
	openTofu:     {".opentofu-version": "1.11.5\n"},
}

// read checks a repository that has a root for each source.
func (h hosts) read(t *testing.T, batch []source) []reading {
	w := h.InFolder(t, versionFiles[batch[0].tool])
	w.Binary = *binary
	for i, s := range batch {
		if s.tool == terragrunt {
			w.Write(testkit.Files{nameOf(i) + "/terragrunt.hcl": h.block(s, "")})
		} else {
			w.Write(testkit.Files{nameOf(i) + "/main.tf": testkit.Root() + h.block(s, "m")})
		}
	}
	args := []string{"check"}
	if batch[0].tool == openTofu {
		args = append(args, "--engine", "opentofu")
	}
	report := w.JSON(args...)
	readings := make([]reading, len(batch))
	for i := range readings {
		r := &readings[i]
		for _, f := range report.Findings {
			if slices.Contains(f.Roots, nameOf(i)) {
				r.invalid, r.unread = r.invalid || f.Rule == "invalid-config", r.unread || f.Rule == "unread-module"
				r.mark = cmp.Or(r.mark, markIn(f.Message))
				r.said = cmp.Or(r.said, f.Message)
			}
		}
	}
	return readings
}

// outcome is how a reading compares with what a tool has installed.
type outcome string

const (
	bothRead          outcome = "installed and read"
	bothRefuse        outcome = "refused and invalid"
	installedUnread   outcome = "installed but unread"
	refusedUnread     outcome = "refused but unread"
	refusedButClean   outcome = "refused but clean"
	installedButError outcome = "installed but an error"
	otherFiles        outcome = "installed, but other files were read"
)

func (r reading) against(installed string) outcome {
	switch refused := installed == ""; {
	case r.invalid && refused:
		return bothRefuse
	case r.invalid:
		return installedButError
	case r.unread && refused:
		return refusedUnread
	case r.unread:
		return installedUnread
	case refused:
		return refusedButClean
	case r.mark != installed:
		return otherFiles
	}
	return bothRead
}

func (o outcome) suits(s source) bool {
	isUnread := o == installedUnread || o == refusedUnread
	return o == bothRead || o == bothRefuse || isUnread && !s.certain
}

// compare returns the outcome of each source, and fails the test for those that do not suit.
func compare(t *testing.T, sources []source) map[source]outcome {
	h := newHosts(t)
	var mu sync.Mutex
	outcomes := map[source]outcome{}
	installers := map[tool]installer{}
	for _, name := range allTools {
		installers[name] = h.installer(t, name)
	}
	t.Run("by", func(t *testing.T) {
		for name, in := range installers {
			own := slices.DeleteFunc(slices.Clone(sources), func(s source) bool { return s.tool != name })
			for batch := range slices.Chunk(own, *batchSize) {
				t.Run(string(name), func(t *testing.T) {
					t.Parallel()
					found := in.compare(t, batch)
					mu.Lock()
					defer mu.Unlock()
					for i, s := range batch {
						outcomes[s] = found[i]
					}
				})
			}
		}
	})
	return outcomes
}

func (in installer) compare(t *testing.T, batch []source) (outcomes []outcome) {
	installed := in.install(t, batch)
	for i, r := range in.read(t, batch) {
		found := r.against(installed[i])
		if !found.suits(batch[i]) {
			t.Errorf("%s: %s; the tool has %q, and lock-guard says: %s", found, batch[i], installed[i], r.said)
		}
		outcomes = append(outcomes, found)
	}
	return outcomes
}

func TestGeneratedSources(t *testing.T) {
	tally := map[outcome]int{}
	for _, found := range compare(t, generate(*seed, *count)) {
		tally[found]++
	}
	for _, found := range []outcome{bothRead, bothRefuse, installedUnread, refusedUnread, refusedButClean, installedButError, otherFiles} {
		t.Logf("%5d %s", tally[found], found)
	}
	if tally[bothRead] < *count/5 {
		t.Errorf("only %d of %d sources were installed and read: the hosts do not serve them", tally[bothRead], *count)
	}
}
