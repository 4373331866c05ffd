package module

import (
	"slices"
	"strconv"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/org/lock-guard/internal/tf/provider"
)

// need is a Requirement without the calls that lead to it.
type need struct {
	Declaration
	position position
}

// needs are what one module requires by itself.
type needs struct {
	list     []need
	problems []moduleProblem
	// addresses has a key for each local name. The zero Address is one that could not be determined.
	addresses map[string]provider.Address
}

// resolver gives the text of a setting. what names the setting in a problem's message.
type resolver func(s setting, what string) (string, *moduleProblem)

// fixedText is the resolver for settings that hold no expression.
func fixedText(s setting, what string) (string, *moduleProblem) {
	if isUnknown(s.text) {
		return "", new(unknownUntilRun(s.position, what))
	}
	return s.text, nil
}

func (m *module) hasDynamicEntries() bool { return slices.ContainsFunc(m.entries, (*entry).isDynamic) }

// needs returns the module's own requirements, without the addresses of its names.
// Unless an entry is dynamic, they are the same for every caller, and resolve is not used.
func (m *module) needs(resolve resolver) needs {
	if m.hasDynamicEntries() {
		return m.computeNeeds(resolve)
	}
	return m.fixedNeeds.Get(func() needs {
		computed := m.computeNeeds(fixedText)
		return needs{list: slices.Clone(computed.list), problems: computed.problems}
	})
}

func (m *module) computeNeeds(resolve resolver) needs {
	n := needs{addresses: make(map[string]provider.Address, len(m.entries)+len(m.implied))}
	for _, e := range m.entries {
		n.addEntry(e, m.engine, resolve)
		if address := n.addresses[e.name]; address.IsBuiltIn() && address != provider.BuiltIn() {
			n.problems = append(n.problems, invalid(e.source.position, "there is no built-in provider %q", address.Type).withHint("fix the source"))
		}
	}
	for _, u := range m.implied {
		n.addUse(u, m.engine)
	}
	for _, block := range m.versioned {
		n.addVersion(block)
	}
	return n
}

// checkEntry returns what is wrong with an entry that holds no expression.
func checkEntry(e *entry, engine provider.Engine) []moduleProblem {
	n := needs{addresses: map[string]provider.Address{}}
	n.addEntry(e, engine, fixedText)
	return slices.DeleteFunc(n.problems, func(f moduleProblem) bool { return f.unread })
}

func (n *needs) addEntry(e *entry, engine provider.Engine, resolve resolver) {
	n.addresses[e.name] = provider.Address{}
	address, problem := impliedAddress(e.name, engine, e.position)
	if (problem == nil || e.inStack) && e.source.set {
		address, problem = declaredAddress(e, engine, resolve)
	}
	if problem != nil {
		n.problems = append(n.problems, *problem)
	}
	if problem != nil || e.malformed {
		return
	}
	n.addresses[e.name] = address
	n.add(need{Declaration{Address: address, Name: e.name}, e.position}, e.version, resolve)
}

func (n *needs) addUse(u use, engine provider.Engine) {
	address, problem := impliedAddress(u.name, engine, u.position)
	if n.addresses[u.name] = address; problem != nil {
		n.problems = append(n.problems, *problem)
		return
	}
	n.add(need{Declaration{Address: address, Name: u.name, ImpliedBy: u.block}, u.position}, setting{}, nil)
}

// addVersion adds the version of a provider block whose name is accounted for.
func (n *needs) addVersion(block providerBlock) {
	if address := n.addresses[block.name]; !address.IsZero() {
		n.add(need{Declaration: Declaration{Address: address, Name: block.name}}, block.version, fixedText)
	}
}

// addTestProvider adds a test file's provider block, which only OpenTofu takes into account.
func (n *needs) addTestProvider(block providerBlock, doc *document, engine provider.Engine) {
	if engine != provider.OpenTofu {
		if block.version.set {
			n.problems = append(n.problems, invalid(block.version.position, "Terraform takes no version in a test's provider block").withHint("move it to required_providers"))
		}
		return
	}
	if _, known := n.addresses[block.name]; !known {
		n.addUse(use{name: block.name, block: "provider " + strconv.Quote(block.name), position: doc.at(block.line)}, engine)
	}
	if block.version.set {
		n.addVersion(block)
	}
}

// add keeps a need even if its version is invalid, since the provider is still required.
func (n *needs) add(next need, version setting, resolve resolver) {
	if version.set {
		next.position = version.position
		text, problem := resolve(version, "the version of provider "+strconv.Quote(next.Name))
		if problem == nil {
			next.Constraints, problem = parseConstraints(text, next)
			problem = version.withoutValue(problem)
		}
		if problem != nil {
			n.problems = append(n.problems, *problem)
		}
	}
	if next.position.pkg != "" {
		next.Remote = next.position.String()
	}
	if !next.Address.IsBuiltIn() {
		n.list = append(n.list, next)
	}
}

func parseConstraints(text string, of need) (provider.Constraints, *moduleProblem) {
	// The limit is far above real use, and bounds the time that the library's slow parser takes.
	const maxLength = 4096
	if of.Address.IsBuiltIn() {
		return provider.Constraints{}, new(invalid(of.position, "the built-in provider has no versions").withHint("remove the version"))
	}
	if len(text) > maxLength {
		return provider.Constraints{}, new(unread(of.position, "the version constraint is longer than the limit of %d bytes", maxLength))
	}
	constraints, err := provider.ParseConstraints(text)
	if err != nil {
		return provider.Constraints{}, new(invalid(of.position, "%v", err))
	}
	return constraints, nil
}

func declaredAddress(e *entry, engine provider.Engine, resolve resolver) (provider.Address, *moduleProblem) {
	text, problem := resolve(e.source, "the source of provider "+strconv.Quote(e.name))
	if problem != nil {
		return provider.Address{}, problem
	}
	address, err := provider.ParseAddress(text, engine)
	if err != nil {
		return provider.Address{}, e.source.withoutValue(new(invalid(e.source.position, "%v", err)))
	}
	return address, nil
}

// impliedAddress checks a local name, and returns the provider that it stands for without a source.
func impliedAddress(name string, engine provider.Engine, at position) (provider.Address, *moduleProblem) {
	switch {
	case isUnknown(name):
		return provider.Address{}, new(unknownUntilRun(at, "the block's provider"))
	case name == provider.BuiltIn().Type:
		return provider.BuiltIn(), nil
	case !IsLocalName(name):
		return provider.Address{}, new(invalid(at, "%q cannot be a provider's local name", name).withHint("use lower-case letters, digits and dashes"))
	}
	return provider.Address{Host: engine.DefaultHost(), Namespace: provider.DefaultNamespace, Type: name}, nil
}

// IsLocalName reports whether a module may call a provider by this name.
func IsLocalName(name string) bool {
	normal, err := tfaddr.ParseProviderPart(name)
	return err == nil && normal == name
}
