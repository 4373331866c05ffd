package cli

import (
	"io"
	"os"

	"golang.org/x/term"

	"github.com/org/lock-guard/internal/report"
)

// terminalWidth returns the width of the terminal that w is, if it is one that takes escape sequences.
func (c *cli) terminalWidth(w io.Writer) (int, bool) {
	file, isFile := w.(*os.File)
	if !isFile || c.Env["TERM"] == "dumb" || !term.IsTerminal(int(file.Fd())) {
		return 0, false
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		const usualWidth = 80
		return usualWidth, true
	}
	return width, true
}

func (c *cli) style() report.Style {
	_, isTerminal := c.terminalWidth(c.Stdout)
	return report.Style{Colour: isTerminal && c.Env["NO_COLOR"] == "", Location: c.location}
}
