package report

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/safetext"
)

// maxFindingLines is what the findings may take of a report that reads at a glance.
const maxFindingLines = 100

// room is how much of each rule's findings is shown: its first causes, and the first places of each.
type room struct{ causes, places int }

// rooms runs from the whole report to the shortest.
var rooms = []room{{math.MaxInt, math.MaxInt}, {math.MaxInt, 10}, {10, 5}, {5, 4}, {3, 3}, {2, 2}, {1, 2}, {1, 1}}

// forRule gives errors more room than advice, and an alarm all that it needs.
func (r room) forRule(f rules.Finding) room {
	switch {
	case f.IsAlarm():
		return room{math.MaxInt, max(r.places, 10)}
	case f.Severity == rules.Error && r.places < 10:
		return room{r.causes, 2 * r.places}
	}
	return r
}

// writeFindings gives each cause a block, in the most room that fits. Of the base's findings it shows only the alarms.
func (s Style) writeFindings(out io.Writer, r Report) {
	findings, firstExisting := r.ranked()
	fresh, existing := findings[:firstExisting:firstExisting], findings[firstExisting:]
	isAlarm := func(f rules.Finding) bool { return f.IsAlarm() }
	groups := slices.Concat(groupByRule(fresh), groupByRule(slices.DeleteFunc(slices.Clone(existing), func(f rules.Finding) bool { return !isAlarm(f) })))
	causes := each(groups, byCause)
	var text bytes.Buffer
	isWhole := true
	for _, room := range rooms {
		text.Reset()
		for _, ofRule := range causes {
			s.writeRule(&text, ofRule, room.forRule(ofRule[0].Finding))
		}
		if s.Whole || bytes.Count(text.Bytes(), []byte("\n")) <= maxFindingLines {
			break
		}
		isWhole = false
	}
	_, _ = text.WriteTo(out) // The caller's Flush reports a failure.
	if !isWhole {
		fmt.Fprintln(out, s.paint(faint, "note:"), "this report is shortened; a PATH narrows it, and `--format json` has every finding")
	}
	s.writeExisting(out, slices.DeleteFunc(existing, isAlarm))
}

// writeRule writes a block for each cause that has room, and a line for each of the next few.
func (s Style) writeRule(out io.Writer, causes []cause, room room) {
	shown := min(len(causes), room.causes)
	for i, c := range causes[:shown] {
		s.writeCause(out, c, room.places)
		if rest := causes[shown:]; i == shown-1 && len(rest) > 0 {
			s.writeOthers(out, rest, room.places)
		}
		fmt.Fprintln(out)
	}
}

func (s Style) writeOthers(out io.Writer, causes []cause, limit int) {
	count := 0
	for _, c := range causes {
		count += c.count
	}
	fmt.Fprintf(out, "  %s of this rule:\n", english.Plural(count, "more finding", ""))
	s.writePlaces(out, each(causes, func(c cause) rules.Related { return rules.Related{Pos: c.Pos, Message: c.Message} }), limit)
}

func (s Style) writePlaces(out io.Writer, places []rules.Related, limit int) {
	if len(places)-1 <= limit {
		limit = len(places)
	}
	for _, place := range places[:limit] {
		fmt.Fprintf(out, "    %s\n", safetext.Inert(strings.TrimPrefix(s.pos(place.Pos).String()+": "+place.Message, ": ")))
	}
	if more := len(places) - limit; more > 0 {
		fmt.Fprintf(out, "    and %s more\n", thousands(more))
	}
}

func (s Style) writeCause(out io.Writer, c cause, places int) {
	f := c.Finding
	f.Pos, f.Roots = s.pos(f.Pos), s.paths(f.Roots)
	if !f.Pos.IsZero() {
		fmt.Fprint(out, s.paint(bold, f.Pos.String()+":"), " ")
	}
	label := s.paint(colourOf(f.Severity), f.Severity.String()+":")
	if f.Existing {
		label = s.paint(faint, "existing "+f.Severity.String()+":")
	}
	fmt.Fprintf(out, "%s %s %s\n", label, safetext.Inert(f.Message), s.paint(faint, "["+string(f.Rule)+"]"))
	if f.Quote != "" && len(c.variants) == 0 {
		fmt.Fprintf(out, "  %s %s\n", s.paint(faint, strconv.Itoa(f.Pos.Line)+" |"), safetext.Inert(f.Quote))
	}
	s.writePlaces(out, c.places(), places)
	named := rootsNamed
	if f.Severity == rules.Error && places == math.MaxInt {
		named = len(f.Roots)
	}
	for _, line := range explain(f, named) {
		fmt.Fprintf(out, "    %s\n", safetext.Inert(line))
	}
}

// writeExisting counts, by rule, the findings that a change is not to blame for.
func (s Style) writeExisting(out io.Writer, findings []rules.Finding) {
	if len(findings) == 0 {
		return
	}
	counts := each(groupByRule(findings), func(group []rules.Finding) string {
		return fmt.Sprintf("%s (%s)", group[0].Rule, english.Plural(len(group), group[0].Severity.String(), ""))
	})
	fmt.Fprintln(out, s.paint(faint, "existing:"), strings.Join(counts, ", ")+"; a check of the whole repository lists them")
}
