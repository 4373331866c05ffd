package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
)

func (b *baseline) editsSettings() bool {
	return slices.ContainsFunc(b.view.settings.files, func(name string) bool { return b.files.edited[name] })
}

// compareSettings finds out how the change relaxes the configuration file.
func (b *baseline) compareSettings(ctx context.Context, head view, layout discover.Layout) {
	b.Policy, b.failOn = head.settings.Policy, head.settings.FailOn
	if !b.editsSettings() {
		return
	}
	base, err := head.session.settingsOf(b.view.snapshot)
	if err != nil {
		if base = (settings{Options: head.session.config.Options}); !errors.Is(err, fs.ErrNotExist) {
			b.settingsErr = err
		}
	}
	b.Policy, b.failOn, b.SettingsFile = base.Policy, base.FailOn, head.settings.files[0]

	// The head's files under the base's settings show what the settings alone take out of the check.
	base.Options = base.SeenAs(b.basePath)
	unrelaxed := head
	unrelaxed.settings = base
	before, _ := unrelaxed.layout(ctx, nil)
	roles := rolesOf(layout)
	var checked, dropped, switched []string
	for _, root := range before.Roots {
		switch now := roles[root.Path]; {
		case !now.root || now.probable && !root.Probable:
			dropped = append(dropped, root.Path)
		case now.engine != root.Engine:
			switched = append(switched, root.Path)
		default:
			checked = append(checked, root.Path)
		}
	}
	for _, folder := range before.Others {
		if folder.HasLock {
			checked = append(checked, folder.Path)
		}
	}
	b.Loosened = head.settings.LooserThan(base.Options, checked)
	if len(dropped) > 0 {
		b.Loosened = append(b.Loosened, "these roots are no longer checked as roots: "+safetext.List(dropped, 10))
	}
	if len(switched) > 0 {
		b.Loosened = append(b.Loosened, "these roots are now checked for the other engine: "+safetext.List(switched, 10))
	}
}
