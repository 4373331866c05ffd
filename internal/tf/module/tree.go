package module

import (
	"slices"

	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Tree is what a root's modules require. Every Pos in it is a line of the
// repository: for something inside a remote module, that of the call through
// which the tree leaves the repository.
type Tree struct {
	// Requirements come with the root module's first, in a stable order. The
	// built-in provider is left out.
	Requirements []Requirement
	// Engine is what the modules and the wrapper ask of the engine's version, in the same order.
	Engine []EngineRequirement
	// Remotes are the calls of remote packages, the nearest first.
	Remotes []Remote
	// Problems are what the engine would refuse.
	Problems []syntax.Problem
	// Unread is what could not be read, though the engine may well read it.
	Unread []Unread
	// Plugins are the provider packages in terraform.d/plugins of the remote source or template that the root is built from.
	Plugins []Plugin
	// UnreadPlugins says why there may be more. It is apart from Unread, since no user can vouch for those.
	UnreadPlugins []syntax.Problem
	// Reads lists, sorted, the repository's folders whose files bear on the
	// tree (also absent ones that a call names), and the files and links
	// elsewhere through which it was reached.
	Reads []string
	// Anchor is a line of the root's own configuration, for findings about the
	// root as a whole: its terraform block, or else its first block.
	Anchor syntax.Pos
	// HasRequiredVersion says that the root module or its wrapper constrains the engine, or that it is a stack, which cannot.
	HasRequiredVersion bool
	// SyntaxOf is as in the Summary of the root module.
	SyntaxOf provider.Engine
	// Empty says that the root module has no file.
	Empty bool
	// Shipped is the lock in the remote package that the root is built from, if that has one.
	Shipped *ShippedLock
	Alias   provider.Alias
}

// Complete reports whether every requirement of the root is known, and every provider package of its source.
func (t Tree) Complete() bool {
	isForbidden := slices.ContainsFunc(t.Remotes, func(r Remote) bool { return r.Forbidden })
	return len(t.Problems)+len(t.Unread)+len(t.UnreadPlugins) == 0 && !isForbidden
}

// Requirement is one module's need of one provider. A module has one for each
// declaration and each versioned provider block, and one for the first use of
// each name that it does not declare.
type Requirement struct {
	*Declaration
	// Pos is the line of the version if there is one, else of the entry or block.
	Pos syntax.Pos
	// Chain is a shortest series of calls from the root to the module; empty in the root module.
	Chain []Call
}

// Declaration is the part of a Requirement that the roots which call a module share. Never change it.
type Declaration struct {
	Address provider.Address
	// Constraints is empty in the modules of a stack, since Terraform does not hold a stack's lock to theirs.
	Constraints provider.Constraints
	// Name is the provider's local name in the module.
	Name string
	// ImpliedBy is the block that implies an undeclared provider, such as
	// `resource "ibm_x"`. It is empty for a declared one.
	ImpliedBy string
	// Remote is the file and line inside a remote package, with the package's
	// name. It is empty for a module of the repository.
	Remote string
}

// Asking returns a copy with other constraints.
func (d Declaration) Asking(constraints provider.Constraints) *Declaration {
	d.Constraints = constraints
	return &d
}

// Call is one module block, the module of a test's run block, or a stack's component or embedded stack.
type Call struct {
	Name string
	// Source is as written, without any credentials.
	Source string
	// Version is the version that was selected for a registry module.
	Version string
	Pos     syntax.Pos
}

// Summary is what one folder's own files show, for distinguishing roots from modules.
type Summary struct {
	// Stack says that the folder is a Terraform Stack. Its components and embedded stacks count as module blocks.
	Stack bool
	// Backend says that there is a backend or cloud block, even if its file does not parse.
	Backend bool
	// ConfiguredProvider says that a provider block sets more than an alias.
	ConfiguredProvider   bool
	ConfigurationAliases bool
	// Resources says that there is a resource, data, ephemeral or action block.
	Resources bool
	// ModuleCalls says that there is a module block, local or not.
	ModuleCalls bool
	// LocalCalls are the link-free folders that module blocks call, and
	// TestCalls those that the run blocks of its tests call.
	LocalCalls []string
	TestCalls  []string
	// ProviderNames are the local names that the folder declares or uses.
	ProviderNames []string
	// RequiredProviders is where a non-empty required_providers block starts.
	RequiredProviders syntax.Pos
	// SyntaxOf is the only engine that accepts the files which both read, if there is just one.
	SyntaxOf provider.Engine
	// Placeholders says that a module's source is yet to be filled in by a template.
	Placeholders bool
	// Broken says that a file does not parse, so that the rest may be partial.
	Broken bool
}
