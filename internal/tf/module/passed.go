package module

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// passedProviders is the providers argument of a module block.
type passedProviders struct {
	pairs []passedPair
	// unknown says that the argument was not understood, so that nothing follows from it.
	unknown bool
}

// passedPair names one configuration on each side of a call, as aws or aws.west.
type passedPair struct {
	inChild, inCaller string
	position          position
}

func (r reader) readPassed(attribute syntax.Attribute) passedProviders {
	tree, _ := attribute.Value.Parse()
	object, ok := tree.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return passedProviders{unknown: true}
	}
	var passed passedProviders
	for _, item := range object.Items {
		pair := passedPair{configurationName(item.KeyExpr), configurationName(item.ValueExpr), r.doc.at(item.KeyExpr.Range().Start.Line)}
		if pair.inChild == "" || pair.inCaller == "" {
			return passedProviders{unknown: true}
		}
		passed.pairs = append(passed.pairs, pair)
	}
	return passed
}

// configurationName returns the name in a reference to a provider's configuration, bare or quoted, or "".
func configurationName(tree hclsyntax.Expression) string {
	if key, ok := tree.(*hclsyntax.ObjectConsKeyExpr); ok {
		tree = key.Wrapped
	}
	if value, ok := eval.Literal(tree); ok && value.Type() == cty.String {
		return strings.Join(referenceNames(syntax.Expr{Text: value.AsString()}), ".")
	}
	return strings.Join(namesIn(tree), ".")
}

// aliasNames returns the names in a configuration_aliases argument.
func aliasNames(tree hclsyntax.Expression) []string {
	var names []string
	if list, ok := tree.(*hclsyntax.TupleConsExpr); ok {
		for _, element := range list.Exprs {
			if name := configurationName(element); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}

// checkPassed returns what init would refuse in the providers that a call passes to its module.
func (p pendingCall) checkPassed(child *module) []moduleProblem {
	caller := p.caller.module
	if p.kind != moduleCall || p.test || p.passed.unknown || caller.partial || child.partial {
		return nil
	}
	var problems []moduleProblem
	for _, e := range child.entries {
		for _, alias := range e.aliases {
			isPassed := slices.ContainsFunc(p.passed.pairs, func(pair passedPair) bool { return pair.inChild == alias })
			// The trimmed form of a remote module does not show whether a block is empty, so any block counts.
			if !isPassed && !child.hasProviderBlock(alias) {
				problems = append(problems, invalid(p.block, "%s is not passed the provider configuration %s, which it requires", p.what, alias).
					withHint("add it to the call's providers"))
			}
		}
	}
	for _, pair := range p.passed.pairs {
		if given, wanted, differ := pair.mismatch(caller, child); differ {
			problems = append(problems, invalid(pair.position, "%s is passed %s as %s, which is %s there", p.what, given.Short(), pair.inChild, wanted.Short()).
				withHint("give the provider the same source in the required_providers of both modules"))
		}
	}
	return problems
}

// mismatch reports whether init is sure to refuse the pair for naming two providers.
func (pair passedPair) mismatch(caller, child *module) (given, wanted provider.Address, differ bool) {
	childName, _, aliased := strings.Cut(pair.inChild, ".")
	callerName, _, _ := strings.Cut(pair.inCaller, ".")
	// If the caller declares the child's name too, the engines compare that entry, whatever is passed.
	if caller.entry(pair.inChild) != nil {
		callerName = childName
	}
	// Most sources are spelt alike, and parsing an address is slow.
	if a, b := caller.entry(callerName), child.entry(childName); a != nil && b != nil && a.source.set && a.source.text == b.source.text {
		return given, wanted, false
	}
	given, wanted = caller.addressOf(callerName), child.addressOf(childName)
	// The two public hosts count as one, or a wrong choice of engine would make an error.
	if given.IsZero() || wanted.IsZero() || given.AnyPublic() == wanted.AnyPublic() {
		return given, wanted, false
	}
	if e := child.entry(childName); e != nil && (!aliased || slices.Contains(e.aliases, pair.inChild)) || len(caller.calls) == 1 {
		return given, wanted, true
	}
	// Otherwise the engines may take the name's provider from any module that the caller calls.
	// That cannot save a provider outside the default namespace, unless the child has a block for it.
	return given, wanted, given.Namespace != provider.DefaultNamespace && !child.hasProviderBlock(pair.inChild)
}

func (m *module) entry(name string) *entry {
	if i := slices.IndexFunc(m.entries, func(e *entry) bool { return e.name == name }); i >= 0 {
		return m.entries[i]
	}
	return nil
}

// addressOf returns the provider that a local name stands for. It is zero if that is computed, invalid or built in.
func (m *module) addressOf(name string) provider.Address {
	var address provider.Address
	switch e := m.entry(name); {
	case e == nil || !e.source.set && !e.malformed:
		address, _ = impliedAddress(name, m.engine, position{})
	case e.source.expr == nil && !e.malformed:
		address, _ = declaredAddress(e, m.engine, fixedText)
	}
	if address.IsBuiltIn() {
		return provider.Address{}
	}
	return address
}

func (m *module) hasProviderBlock(configuration string) bool {
	name, alias, _ := strings.Cut(configuration, ".")
	return slices.ContainsFunc(m.files, func(f file) bool {
		return slices.ContainsFunc(f.doc.declarations().providers, func(b providerBlock) bool { return b.name == name && b.alias == alias })
	})
}
