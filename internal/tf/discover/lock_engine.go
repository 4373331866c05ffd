package discover

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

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
