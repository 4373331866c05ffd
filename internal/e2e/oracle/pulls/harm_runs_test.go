package pulls

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

const wrongUsage = 2

// judgeRuns holds the three runs against each other. It needs no engine.
func (r repair) judgeRuns(t *testing.T, v *verdict) {
	changed, isRefused := r.changed(), r.first.Code == wrongUsage
	switch {
	case r.request.contradictsItself():
		v.meets("the options contradict each other")
	case isRefused:
		v.meets("the request is refused")
	case len(changed) > 0:
		v.meets(changesFile)
	}

	switch {
	case r.request.contradictsItself() && !isRefused:
		v.breaks(keepsWord, "options that contradict each other are taken", r.request.String())
	case isRefused && len(changed) > 0:
		v.breaks(keepsWord, "a refused fix writes", fmt.Sprint(changed))
	case !isRefused && !r.first.printed:
		v.breaks(keepsWord, "there is no report", r.first.Output)
	case !slices.Equal(slices.Sorted(slices.Values(r.first.ChangedFiles)), changed):
		v.breaks(keepsWord, "the report lists other files", fmt.Sprint(r.first.ChangedFiles))
	}
	r.judgeDryRun(t, v)

	again := r.second.files.changesFrom(r.first.files)
	if len(again) > 0 {
		v.breaks(settles, "it writes", fmt.Sprintf("the first left:\n%s\nthe second:\n%s", r.first.files.changesFrom(r.found), again))
	}
}

func (r repair) judgeDryRun(t *testing.T, v *verdict) {
	if !maps.Equal(r.dry.files, r.found) {
		v.breaks(keepsWord, "the dry run writes", r.dry.files.changesFrom(r.found).String())
		return
	}
	if r.dry.Code != r.first.Code {
		v.breaks(keepsWord, "the dry run has another exit code", fmt.Sprintf("exit %d\n%s", r.dry.Code, r.dry.Output))
	}
	patched, refusal := applyPatch(t, r.found, r.dry.Stdout)
	// Of a file that git ignores, the patch has only the name.
	differing := only(patched.changesFrom(r.first.files).names(), func(name string) bool {
		isIgnored := r.ignored.has(name) && !r.head.has(name)
		return !isIgnored || !strings.Contains(r.dry.Stdout, "# "+name+" changes too")
	})
	switch {
	case refusal != "":
		v.breaks(keepsWord, "git refuses the patch", refusal+r.dry.Stdout)
	case len(differing) > 0:
		v.breaks(keepsWord, "the patch gives other files", fmt.Sprintf("%v differ after:\n%s", differing, r.dry.Output))
	}
}

// applyPatch returns the patched tree, or what git has against the patch.
func applyPatch(t *testing.T, content tree, patch string) (patched tree, refusal string) {
	if !strings.Contains(patch, "\n@@ ") {
		return content, ""
	}
	folder := onDisk(t, content)
	apply := folder.Command("apply")
	apply.Stdin = strings.NewReader(patch)
	if output, err := apply.CombinedOutput(); err != nil {
		return nil, fmt.Sprintf("%v: %s", err, output)
	}
	return readTree(t, folder.Dir), ""
}
