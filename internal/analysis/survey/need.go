package survey

import (
	"fmt"
	"slices"

	"github.com/org/lock-guard/internal/tf/lockfile"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Need is all that some roots ask of one provider.
type Need struct {
	Address     provider.Address
	Constraints provider.Constraints
	// Requirements come with those of a root's own module first.
	Requirements []*module.Requirement
	Roots        []string
}

// Needs pools the root's own requirements by provider.
func (r Root) Needs() []Need { return needsOf(r) }

// Need returns what the group's roots ask of a provider.
func (g LockGroup) Need(address provider.Address) (Need, bool) {
	i, found := findNeed(g.Needs, address)
	if !found {
		return Need{}, false
	}
	return g.Needs[i], true
}

// holdToLimit gives up on a tree that needs more providers than a lock may keep, each of which would be looked up.
func (r *Root) holdToLimit() {
	addresses := map[provider.Address]bool{}
	for _, requirement := range r.Tree.Requirements {
		addresses[requirement.Address] = true
	}
	if len(addresses) > lockfile.MaxEntries {
		r.Tree.Requirements = nil
		r.Unchecked = append(r.Unchecked, syntax.Problem{
			Pos: r.Tree.Anchor, Message: fmt.Sprintf("this root needs over %d providers, which is more than lock-guard looks up", lockfile.MaxEntries),
			Hint: "split it into several roots",
		})
	}
}

// Refusers returns each requirement that turns a version away, once. If the constraints
// do not allow the version and there is none, it is a prerelease that none names.
func (n Need) Refusers(v provider.Version) (refusers []*module.Requirement) {
	type line struct {
		pos    syntax.Pos
		remote string
	}
	seen := map[line]bool{}
	for _, r := range n.Requirements {
		if !r.Constraints.Admits(v) && !seen[line{r.Pos, r.Remote}] {
			seen[line{r.Pos, r.Remote}] = true
			refusers = append(refusers, r)
		}
	}
	return refusers
}

// Holds names each line that turns a version away.
func (n Need) Holds(v provider.Version) (holds []Hold) {
	for _, requirement := range n.Refusers(v) {
		hold := Asking(requirement.Pos, requirement.Remote, requirement.Constraints)
		hold.Refuses = v
		holds = append(holds, hold)
	}
	if holds == nil {
		return []Hold{{Pos: n.Requirements[0].Pos, Reason: fmt.Sprintf("%s is a prerelease, which a constraint must name exactly", v)}}
	}
	return holds
}

// Asking returns the hold of a constraint. remote is its place in a remote module, if it has one.
func Asking(pos syntax.Pos, remote string, constraint fmt.Stringer) Hold {
	if remote != "" {
		return Hold{Pos: pos, Reason: fmt.Sprintf("this line brings in %s, which asks for %q", remote, constraint)}
	}
	return Hold{Pos: pos, Reason: fmt.Sprintf("this line asks for %q", constraint)}
}

func findNeed(needs []Need, address provider.Address) (int, bool) {
	return slices.BinarySearchFunc(needs, address, func(n Need, a provider.Address) int { return n.Address.Compare(a) })
}

func needsOf(roots ...Root) []Need {
	var needs []Need
	for _, root := range roots {
		// A file that was not read may declare the name under another address.
		impliedIsDoubtful := len(root.Tree.Problems) > 0 || len(root.Module.Unread) > 0 && !root.AssumedComplete
		for at := range root.Tree.Requirements {
			requirement := &root.Tree.Requirements[at]
			if requirement.ImpliedBy != "" && impliedIsDoubtful {
				continue
			}
			i, found := findNeed(needs, requirement.Address)
			if !found {
				needs = slices.Insert(needs, i, Need{Address: requirement.Address})
			}
			need := &needs[i]
			need.Constraints = need.Constraints.Pool(requirement.Constraints)
			need.Requirements = append(need.Requirements, requirement)
			if len(need.Roots) == 0 || need.Roots[len(need.Roots)-1] != root.Path {
				need.Roots = append(need.Roots, root.Path)
			}
		}
	}
	return needs
}

// Namesake returns the declaration, among needs, of the provider that a requirement probably means, or nil.
func Namesake(needs []Need, meant *module.Requirement) *module.Requirement {
	for _, need := range needs {
		i := slices.IndexFunc(need.Requirements, func(other *module.Requirement) bool {
			return other.Address != meant.Address && other.ImpliedBy == "" && (other.Name == meant.Name || other.Address.Type == meant.Address.Type)
		})
		if i >= 0 {
			return need.Requirements[i]
		}
	}
	return nil
}

// MistakenFor returns a caller's declaration of the provider that was probably meant where this one is only implied, or nil.
func (n Need) MistakenFor(needs []Need) *module.Requirement {
	if len(n.Requirements) == 0 || slices.ContainsFunc(n.Requirements, func(r *module.Requirement) bool { return r.ImpliedBy == "" }) {
		return nil
	}
	implied := n.Requirements[0]
	meant := Namesake(needs, implied)
	if meant == nil || len(meant.Chain) >= len(implied.Chain) || meant.Address.AnyPublic() == n.Address.AnyPublic() {
		return nil
	}
	return meant
}

// OwnConstraints pools what the repository's files ask of a provider for the root, without its remote modules.
func (r Root) OwnConstraints(address provider.Address) (pooled provider.Constraints) {
	for _, requirement := range r.Tree.Requirements {
		if requirement.Address == address && requirement.Remote == "" {
			pooled = pooled.Pool(requirement.Constraints)
		}
	}
	return pooled
}
