package module

import (
	"context"
	"io/fs"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty/function"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Config says what a Loader may read.
type Config struct {
	// Files is the repository, from its top. Its links are followed only if it is an fs.ReadLinkFS.
	Files fs.FS
	// Fetcher may be nil; remote modules are then unread.
	Fetcher Fetcher
	// Sums asks the Fetcher for the sum of each package that can be locked.
	Sums bool
	// Identify parses a remote source. If it is nil, trees list no Remotes.
	Identify func(RemoteSource, provider.Engine) Origin
	// Forbids reports whether a root may not use a package, which is then not fetched. It may be nil.
	Forbids func(rootDir string, origin Origin) bool
	// Ignored reports whether git ignores a file, which need not exist. What is absent but ignored
	// is unread, since a build may supply it. It is called concurrently, and may be nil.
	Ignored func(path string) bool
	// Private reports whether a file is untracked and ignored. Nothing in it is then shown. It is called concurrently, and may be nil.
	Private func(path string) bool
	// Env is the environment, of which the TF_VAR_ variables count.
	Env map[string]string
	// Secret names the variables of the environment that are set, but could be
	// secrets. What depends on one is unread, so its value reaches no host or message.
	Secret map[string]bool
}

// Loader reads modules, each only once. It is safe for concurrent use, and
// does not notice changes to files that it has read.
type Loader struct {
	config            Config
	repository        *sourceTree
	packages          memo.Map[packageKey, *sourceTree]
	origins           memo.Map[originKey, Origin]
	targets           memo.Shared[Target]
	callees           memo.Shared[called]
	engineConstraints memo.Map[string, EngineRequirement]
	library           memo.Lazy[map[string]function.Function]
}

// NewLoader returns a Loader that has read nothing yet.
func NewLoader(config Config) *Loader {
	return &Loader{config: config, repository: &sourceTree{files: config.Files, ignored: config.Ignored}}
}

// Reuse makes l take from other each file of the repository that is the same for both, so that
// it is parsed once. It must be called before l reads anything.
func (l *Loader) Reuse(other *Loader, same func(name string) bool) {
	l.repository.twin, l.repository.same = other.repository, same
}

func (l *Loader) functions() map[string]function.Function { return l.library.Get(eval.Functions) }

// Tree returns what a root requires. Whatever goes wrong is listed in the Tree.
func (l *Loader) Tree(ctx context.Context, root Root) Tree {
	if ctx.Err() != nil {
		return cutShort(root)
	}
	var built assembly
	w := l.walkWhole(root, func(w *walk) {
		w.budget.Done = ctx.Done()
		built = w.assemble(ctx)
		w.run(ctx, built)
	})
	tree := Tree{
		Requirements: slices.Clone(w.requirements),
		Engine:       slices.Clip(w.engineRequirements),
		Remotes:      w.allRemotes(),
		Problems:     sortedProblems(slices.Concat(w.root.Problems, w.problems)),
		Unread:       SortedUnread(slices.Concat(w.root.Unread, w.unread)),
		Reads:        slices.Sorted(maps.Keys(w.reads)),
		Anchor:       built.anchor,
		Shipped:      built.shipped,
		Alias:        w.alias,

		Plugins:            built.plugins,
		UnreadPlugins:      built.unreadPlugins,
		HasRequiredVersion: w.stack || !w.root.EngineConstraint.Pos.IsZero(),
		SyntaxOf:           built.module.syntaxOf(),
		Empty:              len(built.module.files) == 0,
	}
	for _, f := range built.module.files {
		tree.HasRequiredVersion = tree.HasRequiredVersion || f.doc.declarations().constrainsEngine
	}
	return tree
}

// cutShort is the tree of a root that the run did not reach.
func cutShort(root Root) Tree {
	anchor := syntax.Pos{File: root.Dir}
	problem := syntax.Problem{Pos: anchor, Message: "the root was not read: " + eval.CutShort, Blocker: eval.CutShort}
	stopped := Unread{Problem: problem, Kind: UnreadSource, Outage: true}
	return Tree{Anchor: anchor, Problems: slices.Clone(root.Problems), Unread: []Unread{stopped}, HasRequiredVersion: true}
}

func sortedProblems(problems []syntax.Problem) []syntax.Problem {
	slices.SortFunc(problems, syntax.Problem.Compare)
	return slices.Compact(problems)
}
