package report

import (
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/org/lock-guard/internal/analysis/rules"
)

// Markdown writes the whole report as GitHub-flavoured Markdown.
func Markdown(w io.Writer, r Report) error {
	_, err := io.WriteString(w, Page{}.Render(r))
	return err
}

// Page is the Markdown report for a place on GitHub: a summary, a comment or a
// pull request's description.
type Page struct {
	// Limit is the most bytes that the place takes; 0 is none. A page that would
	// be longer loses rows from the ends of its tables, and says so.
	Limit int
	// Remarks say what was done about the findings. They follow the verdict.
	Remarks []Remark
	// BlobURL is the address of the judged commit's files. With it, places are links.
	BlobURL string
	// Patch is a repair that could not be applied. It is shown whole or not at all.
	Patch string
	// Proposal says that the page describes a pull request with the changes. They then come first, and are cut last.
	Proposal bool
	// RunURL is the run that made the page, which has whatever is left out.
	RunURL string
}

// Remark is a sentence or two of plain text, which a link may follow.
type Remark struct {
	Text       string
	Label, URL string
}

const (
	pageTitle = "## lock-guard"
	// A table of more rows than this is folded away.
	rowsAtAGlance = 15
	// A patch is dropped before tables get shorter than this.
	rowsBeforePatch = 10
)

// Render returns the page for r.
func (p Page) Render(r Report) string {
	doc := p.compose(r)
	fits := func(text string) bool { return p.Limit == 0 || len(text) <= p.Limit }
	if whole := doc.render(math.MaxInt); fits(whole) {
		return whole
	}
	if p.Proposal && r.MinSeverity < rules.Warning {
		r.MinSeverity = rules.Warning
		return p.Render(r)
	}
	if !fits(doc.render(rowsBeforePatch)) && p.Patch != "" {
		doc.patch = "The patch is too long to show here."
	}
	tooMany := sort.Search(p.Limit, func(rows int) bool { return !fits(doc.render(rows)) })
	if tooMany > 0 {
		return doc.render(tooMany - 1)
	}
	return doc.verdict + "\n"
}

// Failure returns the page for a run that came to no verdict.
func Failure(cause string) string {
	return joinBlocks(pageTitle, severityIcon(rules.Error)+" **Nothing was checked.**", mdProse(cause)) + "\n"
}

// mdDocument is a page with all its text escaped, ready to be rendered at any length.
type mdDocument struct {
	verdict string
	// next says what to do: what to run or repair, and whether the change is safe to merge.
	next []string
	// dependencies follows the verdict.
	dependencies mdSection
	// intro holds blocks, and notes the items of a list.
	intro, notes  []string
	command       string
	sections      []mdSection
	patch, footer string
}

func (p Page) compose(r Report) mdDocument {
	line := headlineOf(r)
	icon := severityIcon(line.worst)
	if line.inDoubt {
		icon = "❔"
	}
	doc := mdDocument{verdict: fmt.Sprintf("%s **%s**%s", icon, line.lead, line.rest), dependencies: dependencySection(r, true), notes: mdNotes(r)}
	doc.dependencies.cutLast = true
	doc.next = p.next(r)
	for _, remark := range p.Remarks {
		doc.intro = append(doc.intro, strings.TrimSpace(mdProse(remark.Text)+" "+mdLink(mdProse(remark.Label), remark.URL)))
	}
	ranked, firstExisting := r.ranked()
	fresh, existing := ranked[:firstExisting:firstExisting], ranked[firstExisting:]
	doc.command = repairAdvice(r.FixCommand, fresh, existing)
	findings, changes := p.newFindings(fresh, len(existing) > 0), changeSections(r)
	doc.sections = slices.Concat(p.moveSections(r), findings, changes, coverageSections(r.Coverage), p.existingFindings(existing))
	if p.Proposal {
		doc.verdict, doc.sections = proposalVerdict(r), slices.Concat(changes, p.moveSections(r), findings)
		for i := range changes {
			doc.sections[i].cutLast = true
		}
	}
	if p.Patch != "" {
		doc.patch = mdPatch(p.Patch)
	}
	if p.RunURL != "" {
		doc.footer = "<sub>From " + mdLink("this run", p.RunURL) + ", whose log has the whole report.</sub>"
	}
	return doc
}

func (p Page) next(r Report) (blocks []string) {
	proved, further := r.nextSteps()
	steps := mdProse(strings.TrimSpace(proved + " " + strings.Join(further, " ")))
	if fresh := r.NewFindings(); steps == "" && len(fresh) > 0 && fresh[0].Severity == rules.Error {
		steps = "Start with " + ruleLink(fresh[0].Rule)
		if fresh[0].Pos.File != "" {
			steps += " at " + p.place(fresh[0].Pos)
		}
		steps += "; the findings below say what to change."
	}
	if steps != "" && !p.Proposal {
		blocks = append(blocks, strings.TrimSpace("**Next:** "+steps+" "+mdProse(r.platformsHint())))
	}
	if lead, reasons := mergeLine(r); lead != "" {
		if title := MovesTitle(r.Summary); title != "" && r.SafeToMerge() {
			reasons = "this would " + title + ". " + strings.ToUpper(reasons[:1]) + reasons[1:]
		}
		blocks = append(blocks, "**"+lead+"** "+mdProse(reasons))
	}
	return blocks
}

func (d mdDocument) render(rows int) string {
	blocks := slices.Concat([]string{pageTitle, d.verdict}, d.next, []string{d.dependencies.render(rows)}, d.intro)
	blocks = append(blocks, firstRows(d.notes, rows), d.command, d.patch)
	for _, section := range d.sections {
		blocks = append(blocks, section.render(rows))
	}
	return joinBlocks(append(blocks, d.footer)...) + "\n"
}

// proposalVerdict says what a pull request changes. What it leaves is not its fault, and gets no red mark.
func proposalVerdict(r Report) string {
	text := "**Changes " + english.Plural(len(r.Changes), "file", "") + ".**"
	if counts, _ := r.Tally().counts(); len(counts) > 0 {
		text += " Left for a person to repair: " + strings.Join(counts, ", ") + "."
	}
	if missed := r.missed(); missed > 0 {
		text += " " + english.Plural(missed, "root", "") + " did not reach the named version."
	}
	return text + r.caveats()
}

func repairAdvice(command string, fresh, existing []rules.Finding) string {
	var repaired []string
	if n := countFixable(fresh); n > 0 && len(existing) > 0 {
		repaired = append(repaired, english.Plural(n, "new finding", ""))
	} else if n > 0 {
		repaired = append(repaired, english.Plural(n, "finding", ""))
	}
	// No host was asked about what a change leaves alone, so nothing proves that fix repairs it.
	mayBeFixable := func(f rules.Finding) bool { return !f.Fixable && f.Rule.Rule().Repair == rules.ByFix }
	if slices.ContainsFunc(existing, mayBeFixable) {
		repaired = append(repaired, "what can be repaired of the existing findings")
	} else if n := countFixable(existing); n > 0 {
		repaired = append(repaired, english.Plural(n, "existing finding", ""))
	}
	if command == "" || len(repaired) == 0 {
		return ""
	}
	return joinBlocks("To repair "+strings.Join(repaired, " and ")+", run this and commit the result:", mdBlock("sh", command), "<sub>"+mdLink("How to install lock-guard", manualURL+"install.md")+"</sub>")
}

func countFixable(findings []rules.Finding) (n int) {
	for _, f := range findings {
		if f.Fixable {
			n++
		}
	}
	return n
}

func severityIcon(severity rules.Severity) string {
	return [...]string{rules.Off: "✅", rules.Notice: "ℹ️", rules.Warning: "⚠️", rules.Error: "❌"}[severity]
}

func mdNotes(r Report) (items []string) {
	for _, cause := range r.Gaps.Lines() {
		items = append(items, "- **Incomplete:** "+mdProse(cause)+"\n")
	}
	for _, note := range r.Notes {
		items = append(items, "- "+mdProse(note)+"\n")
	}
	return items
}
