package discover

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// engineFacts is what the choice of a folder's engine rests on.
type engineFacts struct {
	// lockHeader is the engine that the header of the folder's lock names.
	lockHeader provider.Engine
	// engineGuessed says that nothing names an engine, so that the folder has the default.
	engineGuessed bool
}

// engineChooser determines each folder's engine. What holds for a whole subtree is worked out once.
type engineChooser struct {
	*repository
	// tofuMajority is, for each folder, the number of OpenTofu's locks below it minus Terraform's.
	tofuMajority map[string]int
	versioned    map[string]versionFiles
	installed    *mentions
	deletedLock  func(name string) []byte
}

func newEngineChooser(ctx context.Context, r *repository, request Request) *engineChooser {
	c := &engineChooser{repository: r, tofuMajority: map[string]int{}, versioned: map[string]versionFiles{}, deletedLock: request.DeletedLock}
	loader := module.NewLoader(module.Config{Files: r.files})
	for _, f := range r.folders {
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
	f.engineGuessed = false
	for _, evidence := range []func(*folder) provider.Engine{
		func(f *folder) provider.Engine { return f.policy.Engine },
		func(f *folder) provider.Engine { return f.lockEngine },
		byStackFiles, c.byTofuFiles, c.byWrapper, c.byVersionFiles, c.byDeletedLock, c.bySeedLock, c.byOtherLocks, byFolderName, c.byWorkflows,
	} {
		if f.engine = evidence(f); f.engine != "" {
			return
		}
	}
	f.engine, f.engineGuessed = provider.Terraform, true
}

// byStackFiles knows that only Terraform has stacks.
func byStackFiles(f *folder) provider.Engine {
	if slices.ContainsFunc(f.configs, module.IsStackFile) {
		return provider.Terraform
	}
	return ""
}

func (c *engineChooser) byTofuFiles(f *folder) provider.Engine {
	if source := c.unitSource(f); f.hasTofuFiles() || source != nil && source.hasTofuFiles() {
		return provider.OpenTofu
	}
	return ""
}

func (f *folder) hasTofuFiles() bool {
	return slices.ContainsFunc(f.configs, func(name string) bool {
		return strings.HasSuffix(name, ".tofu") || strings.HasSuffix(name, ".tofu.json")
	})
}

func (c *engineChooser) byWrapper(f *folder) provider.Engine {
	if f.unit != nil {
		return f.unit.Engine
	}
	return c.atmosEngine(f)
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

// byWorkflows goes by the setup action, if the workflows use only one engine's.
func (c *engineChooser) byWorkflows(*folder) provider.Engine {
	if c.installed == nil {
		c.installed = &mentions{}
		for _, name := range c.below(".github/workflows") {
			src := c.content(name)
			c.installed.tofu = c.installed.tofu || bytes.Contains(src, []byte("opentofu/setup-opentofu@"))
			c.installed.terraform = c.installed.terraform || bytes.Contains(src, []byte("hashicorp/setup-terraform@"))
		}
	}
	return c.installed.engine()
}

func (r *repository) readLockEngine(f *folder, request Request) {
	if !f.hasLock {
		return
	}
	read := r.content
	if request.ReadLock != nil {
		read = request.ReadLock
	}
	var byHosts provider.Engine
	byHosts, f.lockHeader = scanLock(read(path.Join(f.path, lockfile.Name)))
	f.lockEngine = cmp.Or(byHosts, f.lockHeader)
}

// headerExplainsLock reports whether the engine of a lock's header could have written entries
// only for the other's host. It does so where every module spells that host out.
func headerExplainsLock(ctx context.Context, f *folder, loader *module.Loader) bool {
	root := module.Root{Dir: f.path}
	if f.unit != nil {
		root = f.unit.Root
	}
	root.Engine = f.lockHeader
	tree := loader.Tree(ctx, root)
	requires := func(engine provider.Engine) bool {
		return slices.ContainsFunc(tree.Requirements, func(r module.Requirement) bool { return r.Address.Host == engine.DefaultHost() })
	}
	// If no module that we can read needs either host, a remote one is the cause of the entries.
	return requires(f.lockEngine) || len(tree.Unread) > 0 && !requires(f.lockHeader)
}

// scanLock finds a lock's engine by its hosts and by its header. It goes line
// by line, so that a lock with conflict markers or other damage still gives one.
func scanLock(src []byte) (byHosts, byHeader provider.Engine) {
	var hosts, headers mentions
	for line := range bytes.Lines(bytes.TrimPrefix(src, []byte("\uFEFF"))) {
		line = bytes.TrimSpace(line)
		if address, isBlock := bytes.CutPrefix(line, []byte("provider")); isBlock {
			address = bytes.ToLower(bytes.TrimLeft(address, " \t\""))
			hosts.tofu = hosts.tofu || bytes.HasPrefix(address, []byte(provider.OpenTofuHost+"/"))
			hosts.terraform = hosts.terraform || bytes.HasPrefix(address, []byte(provider.TerraformHost+"/"))
		} else if bytes.HasPrefix(line, []byte("#")) {
			headers.tofu = headers.tofu || bytes.Contains(line, []byte(`"tofu init"`))
			headers.terraform = headers.terraform || bytes.Contains(line, []byte(`"terraform init"`))
		}
	}
	return hosts.engine(), headers.engine()
}

// mentions says which engines some evidence names.
type mentions struct{ terraform, tofu bool }

// engine is the one that is named alone, or empty.
func (m mentions) engine() provider.Engine {
	switch {
	case m.terraform == m.tofu:
		return ""
	case m.tofu:
		return provider.OpenTofu
	}
	return provider.Terraform
}
