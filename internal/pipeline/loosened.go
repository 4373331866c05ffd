package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/org/lock-guard/internal/safetext"
)

// compareSettings finds out how the change relaxes the configuration file.
func (b *baseline) compareSettings(ctx context.Context) {
	head, session := b.view.settings, b.view.session
	b.Policy, b.failOn = head.Policy, head.FailOn
	if !slices.ContainsFunc(head.files, func(name string) bool { return b.files.edited[name] }) {
		return
	}
	base, err := session.settingsOf(b.view.snapshot)
	if err != nil {
		if base = (settings{Options: session.config.Options}); !errors.Is(err, fs.ErrNotExist) {
			b.settingsErr = err
		}
	}
	b.Policy, b.failOn, b.SettingsFile = base.Policy, base.FailOn, head.files[0]
	// The same files under both settings show what the settings alone take out of the check.
	own := b.view
	own.settings = base
	before, _ := own.layout(ctx, nil)
	roles := rolesOf(b.layout)
	var kept, dropped []string
	for _, root := range before.Roots {
		if now := roles[root.Path]; now.root && (root.Probable || !now.probable) {
			kept = append(kept, root.Path)
		} else {
			dropped = append(dropped, root.Path)
		}
	}
	for _, folder := range before.Others {
		if folder.HasLock {
			kept = append(kept, folder.Path)
		}
	}
	b.Loosened = head.LooserThan(base.Options, kept)
	if len(dropped) > 0 {
		b.Loosened = append(b.Loosened, "these roots are no longer checked as roots: "+safetext.List(dropped, 10))
	}
}
