package discover

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/toolchain"
)

// Basis is the kind of evidence that has decided a root's engine. A higher one outranks the lower ones.
type Basis int

// The kinds of evidence.
const (
	// Guessed: nothing names an engine.
	Guessed Basis = iota
	// Undecided: nothing names one, and the root's wrapper takes whichever is installed on a machine that we cannot see.
	Undecided
	// ByNeighbours: other folders' locks, a folder's name, or the workflows.
	ByNeighbours
	// BySign: a file that is about this folder, such as a version file.
	BySign
	// ByLock: the folder's lock.
	ByLock
	// BySyntax: only one engine accepts the folder's files.
	BySyntax
	// ByCommand: the user or a wrapper says which binary runs.
	ByCommand
)

// engineFacts is what the choice of a folder's engine rests on.
type engineFacts struct {
	// lockHeader is the engine that the header of the folder's lock names.
	lockHeader provider.Engine
	setup      *toolchain.Setup
	basis      Basis
}

// evidence names the engine of a folder, or none.
type evidence struct {
	basis Basis
	names func(*folder) provider.Engine
}

// engineChooser determines each folder's engine. What holds for a whole subtree is worked out once.
type engineChooser struct {
	*repository
	// tofuMajority is, for each folder, the number of OpenTofu's locks below it minus Terraform's.
	tofuMajority map[string]int
	deletedLock  func(name string) []byte
	onPath       map[provider.Engine]bool
	// evidence comes with the strongest first.
	evidence []evidence
}

func newEngineChooser(ctx context.Context, r *repository, request Request) *engineChooser {
	c := &engineChooser{repository: r, tofuMajority: map[string]int{}, deletedLock: request.DeletedLock, onPath: request.OnPath}
	c.evidence = []evidence{
		{ByCommand, func(f *folder) provider.Engine { return f.policy.Engine }},
		{ByCommand, c.byWrapper},
		{BySyntax, c.bySyntax},
		{ByLock, func(f *folder) provider.Engine { return f.lockEngine }},
		{BySign, c.byTofuFile(hasNoTwin)},
		{BySign, byPins(toolchain.VersionFile)},
		{BySign, byPins(toolchain.Atlantis)},
		{BySign, c.byTofuFile(func(*folder, string) bool { return true })},
		{BySign, c.byDeletedLock},
		{BySign, c.bySeedLock},
		{ByNeighbours, c.byOtherLocks},
		{ByNeighbours, byFolderName},
		{ByNeighbours, byPins(toolchain.Workflow)},
	}
	loader, setups := module.NewLoader(module.Config{Files: r.files}), toolchain.NewFinder(r.files, r.listed)
	for _, f := range r.folders {
		f.setup = setups.For(f.path)
		if f.lockHeader != "" && f.lockHeader != f.lockEngine && ctx.Err() == nil && headerExplainsLock(ctx, f, loader) {
			f.lockEngine = f.lockHeader
		}
		for above := range treefs.Upwards(f.path) {
			switch f.lockEngine {
			case provider.OpenTofu:
				c.tofuMajority[above]++
			case provider.Terraform:
				c.tofuMajority[above]--
			}
		}
	}
	return c
}

// choose takes the first evidence that points to one engine.
func (c *engineChooser) choose(f *folder) {
	for _, each := range c.evidence {
		f.engine, f.basis = each.names(f), each.basis
		if f.engine != "" {
			return
		}
	}
	f.engine, f.basis = c.guess(f)
}

// guess goes by what is installed. Terragrunt and Terraspace run tofu wherever they find it.
func (c *engineChooser) guess(f *folder) (provider.Engine, Basis) {
	_, isTerraspace := c.terraspaceStack(f.path)
	prefersTofu := f.unit != nil || isTerraspace
	switch {
	case c.onPath == nil && prefersTofu:
		return provider.Terraform, Undecided
	case c.onPath[provider.OpenTofu] && (prefersTofu || !c.onPath[provider.Terraform]):
		return provider.OpenTofu, Guessed
	}
	return provider.Terraform, Guessed
}

// Reconsidered returns the root with the engine that its modules show, once they are read.
// Discovery fetches no source, and does not parse every folder.
func (r Root) Reconsidered(tree module.Tree) Root {
	if tree.SyntaxOf != "" && r.Basis < BySyntax {
		return r.withEngine(tree.SyntaxOf, BySyntax)
	}
	if tree.Shipped == nil || r.Basis >= BySign {
		return r
	}
	shipped := cmp.Or(scanLock(tree.Shipped.Content))
	if shipped == "" {
		return r
	}
	return r.withEngine(shipped, BySign)
}

func (r Root) withEngine(engine provider.Engine, basis Basis) Root {
	r.Engine, r.Basis = engine, basis
	r.Module.Engine, r.Module.EngineGuessed = engine, basis <= Undecided
	r.Module.EnginePins = r.Setup.Governing(engine)
	return r
}

func (c *engineChooser) byWrapper(f *folder) provider.Engine {
	if f.unit != nil {
		return f.unit.Engine
	}
	return c.atmosEngine(f)
}

// withSource returns a folder and, for a unit, the folder of the repository that it is built from.
func (c *engineChooser) withSource(f *folder) []*folder {
	source := c.unitSource(f)
	if source == nil {
		return []*folder{f}
	}
	return []*folder{f, source}
}

// bySyntax knows that only Terraform has stacks, and that it finds nothing in a folder of .tofu files.
func (c *engineChooser) bySyntax(f *folder) provider.Engine {
	var files mentions
	var written provider.Engine
	for _, each := range c.withSource(f) {
		written = cmp.Or(written, each.summary.SyntaxOf)
		for _, name := range each.configs {
			if module.IsStackFile(name) && each == f {
				return provider.Terraform
			}
			files.tofu, files.terraform = files.tofu || isTofuFile(name), files.terraform || !isTofuFile(name)
		}
	}
	hasRemoteFiles := f.unit != nil && f.unit.HasSource && c.unitSource(f) == nil
	if files.engine() == provider.OpenTofu && !hasRemoteFiles {
		return provider.OpenTofu
	}
	return written
}

func isTofuFile(name string) bool {
	return strings.HasSuffix(name, ".tofu") || strings.HasSuffix(name, ".tofu.json")
}

// hasNoTwin reports whether a .tofu file is more than OpenTofu's version of a file that Terraform reads.
func hasNoTwin(f *folder, name string) bool {
	at := strings.LastIndex(name, ".tofu")
	return !slices.Contains(f.configs, name[:at]+".tf"+name[at+len(".tofu"):])
}

func (c *engineChooser) byTofuFile(counts func(f *folder, name string) bool) func(*folder) provider.Engine {
	return func(f *folder) provider.Engine {
		for _, each := range c.withSource(f) {
			if slices.ContainsFunc(each.configs, func(name string) bool { return isTofuFile(name) && counts(each, name) }) {
				return provider.OpenTofu
			}
		}
		return ""
	}
}

func byPins(place toolchain.Place) func(*folder) provider.Engine {
	return func(f *folder) provider.Engine { return f.setup.Names(place) }
}

func (c *engineChooser) bySeedLock(f *folder) provider.Engine {
	if f.seedLock == "" {
		return ""
	}
	return cmp.Or(scanLock(c.content(f.seedLock)))
}

func (c *engineChooser) byDeletedLock(f *folder) provider.Engine {
	if c.deletedLock == nil || f.hasLock {
		return ""
	}
	return cmp.Or(scanLock(c.deletedLock(path.Join(f.path, lockfile.Name))))
}

// byOtherLocks follows the majority of the nearest locks that have one.
func (c *engineChooser) byOtherLocks(f *folder) provider.Engine {
	for above := range treefs.Upwards(f.path) {
		if majority := c.tofuMajority[above]; majority > 0 {
			return provider.OpenTofu
		} else if majority < 0 {
			return provider.Terraform
		}
	}
	return ""
}

// byFolderName ignores "terraform", a name that users of either engine give their folders.
func byFolderName(f *folder) provider.Engine {
	if _, found := f.isUnder("opentofu", "tofu"); found {
		return provider.OpenTofu
	}
	return ""
}
