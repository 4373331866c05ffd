package discover

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/provider"
)

// engineChooser determines each folder's engine. What holds for a whole subtree is worked out once.
type engineChooser struct {
	*repository
	// tofuMajority is, for each folder, the number of OpenTofu's locks below it minus Terraform's.
	tofuMajority map[string]int
	versioned    map[string]versionFiles
	installed    *mentions
}

func newEngineChooser(r *repository) *engineChooser {
	c := &engineChooser{repository: r, tofuMajority: map[string]int{}, versioned: map[string]versionFiles{}}
	for _, f := range r.folders {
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
	for _, evidence := range []func(*folder) provider.Engine{
		func(f *folder) provider.Engine { return f.policy.Engine },
		func(f *folder) provider.Engine { return f.lockEngine },
		c.byTofuFiles, c.byWrapper, c.byVersionFiles, c.bySeedLock, c.byOtherLocks, byFolderName, c.byWorkflows,
	} {
		if f.engine = evidence(f); f.engine != "" {
			return
		}
	}
	f.engine = provider.Terraform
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
	project, _ := c.atmosProjectOf(f.path)
	return project.engine
}

func (c *engineChooser) bySeedLock(f *folder) provider.Engine {
	if f.seedLock == "" {
		return ""
	}
	byHosts, byHeader := scanLock(c.content(f.seedLock))
	if byHosts != "" {
		return byHosts
	}
	return byHeader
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

func (r *repository) readLockEngine(f *folder) {
	if !f.hasLock {
		return
	}
	byHosts, byHeader := scanLock(r.content(path.Join(f.path, lockfile.Name)))
	f.lockEngine = byHosts
	// An engine writes the other's host where the configuration spells it out.
	if byHosts == "" || byHeader == byHosts.Other() && r.namesHost(f, byHosts) {
		f.lockEngine = byHeader
	}
}

func (r *repository) namesHost(f *folder, engine provider.Engine) bool {
	return slices.ContainsFunc(f.configs, func(name string) bool {
		return bytes.Contains(r.content(path.Join(f.path, name)), []byte(`"`+engine.DefaultHost()+"/"))
	})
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
