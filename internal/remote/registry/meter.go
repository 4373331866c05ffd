package registry

import (
	"io"
	"sync"

	"github.com/org/lock-guard/internal/tf/provider"
)

// Progress tells how far one package's download is. Each download reports its
// start, every further MiB, and its end, whether it succeeded or not.
type Progress struct {
	Release  provider.ReleaseID
	Platform provider.Platform
	// Done and Total are bytes. Total is zero if the host did not say.
	Done, Total int64
	Finished    bool
}

type progress struct {
	mu     sync.Mutex
	report func(Progress)
}

func (p *progress) notify(state Progress) {
	if p.report != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.report(state)
	}
}

// meter reports on the bytes that are read through it.
type meter struct {
	reader   io.Reader
	progress *progress
	state    Progress
}

func (p *progress) start(key packageKey, reader io.Reader, size int64) *meter {
	m := &meter{reader: reader, progress: p, state: Progress{Release: key.id, Platform: key.platform, Total: max(size, 0)}}
	p.notify(m.state)
	return m
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.reader.Read(p)
	before := m.state.Done
	if m.state.Done += int64(n); m.state.Done>>20 != before>>20 {
		m.progress.notify(m.state)
	}
	return n, err
}

func (m *meter) finish() {
	m.state.Finished = true
	m.progress.notify(m.state)
}
