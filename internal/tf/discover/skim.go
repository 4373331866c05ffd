package discover

import (
	"context"
	"slices"

	"github.com/sourcegraph/conc/iter"
)

// summarize parses each folder, but for those of no concern to the request whose text shows that they
// are roots by their lock and change no other folder's role. In a large repository that is nearly all.
func (r *repository) summarize(ctx context.Context, summaries Summarizer, request Request) error {
	err := r.eachFolder(ctx, func(f *folder) {
		if len(f.configs) == 0 {
			return
		}
		_, isComponent := r.atmosProjectOf(f.path)
		if f.hasLock && !isComponent && (!f.selected || request.Unchanged != nil && request.Unchanged(f.path)) {
			if skim, ok := summaries.Skim(f.path); ok && !skim.MayHaveAliases {
				f.skimmed, f.mayCall = true, skim.MayCall
				return
			}
		}
		f.parse(summaries)
	})
	// The first round parses one likely caller of each module. The second makes up for those that turn out not to call it.
	for _, trusting := range []bool{true, false} {
		if err == nil {
			needed := r.neededCallers(trusting)
			err = r.eachFolder(ctx, func(f *folder) {
				if needed[f] {
					f.parse(summaries)
				}
			})
		}
	}
	return err
}

func (f *folder) parse(summaries Summarizer) {
	f.summary, f.skimmed, f.mayCall = summaries.Summary(f.path, f.engine), false, nil
}

// neededCallers returns the skimmed folders whose calls may bear on a role. Those of the others tell nothing new:
// nothing calls such a folder, and each module that it may call is called by an earlier folder that nothing calls.
// If trusting is set, a returned folder is taken to call all that it may.
func (r *repository) neededCallers(trusting bool) map[*folder]bool {
	called := map[string]bool{}
	for _, f := range r.folders {
		for _, dir := range slices.Concat(f.mayCall, f.summary.LocalCalls) {
			called[dir] = true
		}
	}
	needed, settled := map[*folder]bool{}, map[string]bool{}
	for _, f := range r.folders {
		calls := f.summary.LocalCalls
		if f.skimmed && (called[f.path] || slices.ContainsFunc(f.mayCall, func(dir string) bool { return !settled[dir] })) {
			if needed[f] = true; trusting {
				calls = f.mayCall
			}
		}
		for _, dir := range calls {
			settled[dir] = settled[dir] || !called[f.path]
		}
	}
	return needed
}

// Explained returns the layout with a Reason for each root that lacks one, since Request.Unchanged spared it from being parsed.
func (l Layout) Explained(ctx context.Context, summaries Summarizer) Layout {
	l.Roots = slices.Clone(l.Roots)
	iter.ForEach(l.Roots, func(root *Root) {
		if root.Reason != "" {
			return
		}
		if root.Reason = hasLock; ctx.Err() == nil && summaries.Summary(root.Path, root.Engine).Backend {
			root.Reason = hasBackend
		}
	})
	return l
}
