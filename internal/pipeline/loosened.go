package pipeline

import (
	"cmp"
	"context"
	"slices"

	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
)

// relaxed is how a change loosens the configuration file.
type relaxed struct {
	ways []string
	// dropped are the folders that the change both touches and takes out of the check.
	dropped discover.Layout
}

// relaxedBy holds the head's settings against the base's. layout is the head's under its own.
func (b *before) relaxedBy(ctx context.Context, head view, layout discover.Layout) (r relaxed) {
	if head.settings.former == nil {
		return r
	}
	basePaths := map[string]string{}
	for from, to := range b.renamed {
		basePaths[to] = from
	}
	// The head's files under the base's settings show what the settings alone take out of the check.
	unrelaxed := head
	unrelaxed.settings.Options = head.settings.former.SeenAs(func(dir string) string { return cmp.Or(basePaths[dir], dir) })
	before, _ := unrelaxed.layout(ctx, nil)
	roles := rolesOf(layout)
	var checked, dropped, switched []string
	for _, root := range before.Roots {
		now, exists := roles[root.Path]
		switch {
		case !exists || now.isLessThan(root):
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
	r.ways = head.settings.LooserThan(unrelaxed.settings.Options, checked)
	if len(dropped) > 0 {
		r.ways = append(r.ways, "these roots are no longer checked as roots: "+safetext.List(dropped, 10))
	}
	if len(switched) > 0 {
		r.ways = append(r.ways, "these roots are now checked for the other engine: "+safetext.List(switched, 10))
	}
	r.dropped = head.droppedFrom(ctx, before, layout, b.files)
	return r
}

// withDropped returns the base's layout with the dropped folders as its own settings show them. The head's hide them there too.
func (b *before) withDropped(ctx context.Context) discover.Layout {
	dropped := rolesOf(b.relaxed.dropped)
	if len(dropped) == 0 {
		return b.layout
	}
	unrelaxed := b.view
	unrelaxed.settings.Options = b.view.settings.former.Options
	// It fails only if there are no folders, or the run is cut short.
	layout, _ := unrelaxed.layout(ctx, nil)
	return merge(only(layout, func(dir string) bool {
		_, isDropped := dropped[b.headPath(dir)]
		return isDropped
	}), b.layout)
}

// droppedFrom returns the folders that a change touches, and that one layout judges but a later one does not.
func (v view) droppedFrom(ctx context.Context, earlier, later discover.Layout, changed changedFiles) discover.Layout {
	isJudged := map[string]bool{}
	for _, folder := range later.Folders() {
		isJudged[folder.Path] = folder.IsJudged()
	}
	dropped := slices.DeleteFunc(earlier.Folders(), func(folder discover.Root) bool { return !folder.IsJudged() || isJudged[folder.Path] })
	reached := v.reached(ctx, dropped, changed)
	return only(earlier, func(dir string) bool { return reached[dir] })
}
