package report

import "strings"

// mdSection is a table and what surrounds it. All its text is already Markdown.
type mdSection struct {
	heading string
	// fold is the label, in HTML, behind which the section is hidden. Without one it is open.
	fold string
	// head is the table's first two lines.
	head string
	rows []string
	// keepRows exempts a table of bounded length from shortening.
	keepRows bool
	// cutLast makes a table keep rowsPerRow rows for each row of another.
	cutLast bool
	legend  string
	inner   []mdSection
}

const rowsPerRow = 20

func (s mdSection) render(rows int) string {
	shown := rows
	if s.keepRows {
		shown = len(s.rows)
	} else if s.cutLast {
		shown = min(rows, len(s.rows)) * rowsPerRow
	}
	table := firstRows(s.rows, shown)
	if shown > 0 && len(s.rows) > 0 {
		table = s.head + table
	}
	blocks := []string{table, s.legend}
	for _, inner := range s.inner {
		blocks = append(blocks, inner.render(rows))
	}
	body := joinBlocks(blocks...)
	if s.fold != "" {
		body = mdFold(s.fold, body)
	}
	if s.heading != "" {
		body = joinBlocks("### "+s.heading, body)
	}
	return body
}

// foldIfLong hides the section behind label unless it can be read at a glance.
func (s mdSection) foldIfLong(label string) mdSection {
	if len(s.rows) > rowsAtAGlance {
		s.fold = label
	}
	return s
}

func firstRows(rows []string, limit int) string {
	if len(rows) <= limit {
		return strings.Join(rows, "")
	}
	return strings.Join(rows[:limit], "") + "\n_" + thousands(len(rows)-limit) + " more left out for lack of room._"
}

func mdFold(label, body string) string {
	return joinBlocks("<details><summary>"+label+"</summary>", body, "</details>")
}

func joinBlocks(blocks ...string) string {
	var kept []string
	for _, block := range blocks {
		if block = strings.Trim(block, "\n"); block != "" {
			kept = append(kept, block)
		}
	}
	return strings.Join(kept, "\n\n")
}
