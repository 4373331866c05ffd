package set

import (
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// Engine returns the want that moves a root's engine, with its constraints and its pins. Where a file pins it,
// only those of its other pins follow that have kept in step with that file.
func (wr Writer) Engine(root survey.Root, v provider.Version) Want {
	want := Want{Root: root.Path, Source: change.EngineSource(root.Engine), To: v.String(), Target: permit.Target{Version: v}}
	admits := func(term string) bool {
		parsed, err := toolchain.ParseConstraint(term)
		return err == nil && parsed.Allows(v)
	}
	for _, need := range root.EngineRefusers(v) {
		if need.Remote != "" || need.ImpliedBy != "" {
			continue
		}
		search := wr.search(root, need.Pos, "", "required_version", "terraform_version_constraint", "opentofu")
		search.Is = func(value string) bool {
			return strings.Join(strings.Fields(pin.Unescaped(value)), " ") == need.Constraint.String()
		}
		want.add(wr.admit(search, v, admits))
	}
	own := root.Pins()
	for _, each := range own {
		want.From = each.Version.String()
		want.add(wr.movePin(each, v))
	}
	for _, each := range root.OtherPins() {
		splices, problem := wr.movePin(each, v)
		switch {
		case len(own) == 0:
			want.From = each.Version.String()
			want.add(splices, problem)
		case slices.ContainsFunc(own, func(file toolchain.Pin) bool { return file.Version == each.Version }):
			want.extras = append(want.extras, splices...)
		}
	}
	return want
}

func (wr Writer) movePin(old toolchain.Pin, v provider.Version) ([]pin.Splice, *syntax.Problem) {
	if old.Version == v {
		return nil, nil
	}
	value, problem := wr.OnLine(old.Pos, "", old.Version.String())
	if problem != nil {
		return nil, problem
	}
	return wr.Splices(value, pin.Replacement{End: len(value.Text), Text: v.String()})
}
