// Package progress shows package downloads while a run waits for them.
package progress

import (
	"fmt"
	"io"
	"sync"

	"github.com/org/lock-guard/internal/remote/registry"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/provider"
)

type download struct {
	release  provider.ReleaseID
	platform provider.Platform
}

// Display shows downloads: on a terminal in one line that it rewrites, elsewhere in a line for each release.
type Display struct {
	out   io.Writer
	width int

	mutex     sync.Mutex
	downloads map[download]registry.Progress
	begun     map[provider.ReleaseID]bool
	closed    bool
}

// New returns a display on out. The width is that of the terminal, or 0 if out is none.
func New(out io.Writer, width int) *Display {
	return &Display{out: out, width: width, downloads: map[download]registry.Progress{}, begun: map[provider.ReleaseID]bool{}}
}

const clearLine = "\r\x1b[K"

// Update may be called concurrently.
func (p *Display) Update(news registry.Progress) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	begun := p.begun[news.Release]
	p.begun[news.Release], p.downloads[download{news.Release, news.Platform}] = true, news
	switch {
	case p.closed:
	case p.width > 0:
		line := []rune(safetext.Inert(p.summary(news.Release)))
		fmt.Fprint(p.out, clearLine, string(line[:min(len(line), p.width-1)]))
	case !begun:
		fmt.Fprintln(p.out, safetext.Inert("downloading "+news.Release.String()))
	}
}

func (p *Display) summary(latest provider.ReleaseID) string {
	const megabyte = 1_000_000
	var finished int
	var done, total int64
	for _, d := range p.downloads {
		done, total = done+d.Done, total+max(d.Total, d.Done)
		if d.Finished {
			finished++
		}
	}
	return fmt.Sprintf("hashed %d of %d packages, %d of %d MB: %s", finished, len(p.downloads), done/megabyte, total/megabyte, latest)
}

// Close takes the line off the terminal before the report is printed.
func (p *Display) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.width > 0 && len(p.downloads) > 0 {
		fmt.Fprint(p.out, clearLine)
	}
	p.closed = true
}
