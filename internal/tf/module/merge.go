package module

import (
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/memo"
	"github.com/org/lock-guard/internal/tf/provider"
)

// module is a folder's files taken together, with the overrides applied.
type module struct {
	engine provider.Engine
	// files are those that the engine reads, in order.
	files    []file
	problems []moduleProblem
	// partial says that some file was not fully read, so declarations may be missing.
	partial bool
	// stack says that the files are those of a Terraform Stack.
	stack bool

	entries []*entry
	// versioned are the provider blocks that set a version.
	versioned []providerBlock
	// implied holds the first use of each name that no entry declares.
	implied []use
	calls   []*call

	fixedNeeds memo.Lazy[needs]
	valued     memo.Lazy[*values]
	bounded    memo.Lazy[*boundary]
	callSites  memo.Map[string, callSite]
}

// use is a block's reference to a provider by its local name.
type use struct {
	name string
	// block describes the block, as Requirement.ImpliedBy does.
	block    string
	position position
}

// declaredIn is a declaration with the document that holds it.
type declaredIn[T any] struct {
	value T
	doc   *document
}

// merger builds a module. Its maps give the index of each declaration by its name.
type merger struct {
	*module
	providers     []declaredIn[providerBlock]
	resources     []declaredIn[resource]
	imports       []declaredIn[importBlock]
	requirementAt position

	entryIndex, providerIndex, resourceIndex, callIndex map[string]int
	namePositions                                       map[string]position
	// hasPlaceholders says that some document is a template, whose branches may each declare the same thing.
	hasPlaceholders bool
}

// merge builds the module of a folder's files. partial says that there are others that could not be read.
func merge(files []file, engine provider.Engine, partial bool) *module {
	m := merger{
		module:     &module{engine: engine, files: selectFiles(files, configFile, engine), partial: partial},
		entryIndex: map[string]int{}, providerIndex: map[string]int{}, resourceIndex: map[string]int{}, callIndex: map[string]int{},
		namePositions: map[string]position{},
	}
	for _, f := range m.files {
		declared := f.doc.declarations()
		m.problems = append(m.problems, declared.problems...)
		m.hasPlaceholders = m.hasPlaceholders || declared.hasPlaceholders
		m.partial = m.partial || declared.broken || declared.hasPlaceholders
	}
	for _, f := range m.files {
		override := isOverride(f.name)
		m.addEntries(f.doc, override)
		m.addProviders(f.doc, override)
		m.addResources(f.doc, override)
		m.addCalls(f.doc, override)
		m.checkNames(f.doc, override)
	}
	m.findUses()
	return m.module
}

func (m *merger) duplicate(at position, what string, first position) {
	if !m.hasPlaceholders {
		m.problems = append(m.problems, invalid(at, "%s is declared a second time, after %s", what, first).withHint("remove or rename one"))
	}
}

func (m *merger) nothingToOverride(at position, what string) {
	if !m.partial {
		m.problems = append(m.problems, invalid(at, "there is no %s to override", what).withHint("declare it in a file that is not an override"))
	}
}

func (m *merger) addEntries(doc *document, override bool) {
	for _, block := range doc.declarations().requirementBlocks {
		if at := doc.at(block.line); !override && m.requirementAt == (position{}) {
			m.requirementAt = at
		} else if !override && !m.hasPlaceholders {
			m.problems = append(m.problems, invalid(at, "a module may have one required_providers block, and there is another at %s", m.requirementAt).withHint("join them"))
		}
		for _, e := range block.entries {
			i, exists := m.entryIndex[e.name]
			switch {
			case !exists:
				m.entryIndex[e.name] = len(m.entries)
				m.entries = append(m.entries, e)
			case override:
				// The engines check an entry before they replace it.
				if old := m.entries[i]; !old.isDynamic() {
					m.problems = append(m.problems, checkEntry(old, m.engine)...)
				}
				m.entries[i] = e
			case m.hasPlaceholders:
				m.problems = append(m.problems, unknownUntilRun(e.position, "which entry for "+strconv.Quote(e.name)+" counts"))
				m.entries[i] = &entry{name: e.name, position: e.position, malformed: true}
			case doc.json:
				m.duplicate(e.position, "provider "+strconv.Quote(e.name), m.entries[i].position)
			}
		}
	}
}

func (m *merger) addProviders(doc *document, override bool) {
	for _, block := range doc.declarations().providers {
		key := block.name
		if block.alias != "" {
			key += "." + block.alias
		}
		i, exists := m.providerIndex[key]
		switch {
		case exists && override:
			if block.version.set {
				m.providers[i].value.version = block.version
			}
			continue
		case exists:
			m.duplicate(doc.at(block.line), "provider "+strconv.Quote(key), m.providers[i].doc.at(m.providers[i].value.line))
		case override && block.alias != "":
			m.nothingToOverride(doc.at(block.line), "provider "+strconv.Quote(key))
		}
		m.providerIndex[key] = len(m.providers)
		m.providers = append(m.providers, declaredIn[providerBlock]{block, doc})
	}
}

func (m *merger) addResources(doc *document, override bool) {
	tofu := m.engine == provider.OpenTofu
	for r := range doc.declarations().resources.all {
		if kind := r.blockType(); kind == "action" && tofu || kind == "ephemeral" && override && !tofu {
			continue
		}
		switch i, exists := m.resourceIndex[r.key]; {
		case override && !exists:
			m.nothingToOverride(doc.at(r.line), r.header())
		case override && r.provider != "":
			m.resources[i] = declaredIn[resource]{r, doc}
		case exists && !override:
			m.duplicate(doc.at(r.line), r.header(), m.resources[i].doc.at(m.resources[i].value.line))
			m.resources = append(m.resources, declaredIn[resource]{r, doc})
		case !override:
			m.resourceIndex[r.key] = len(m.resources)
			m.resources = append(m.resources, declaredIn[resource]{r, doc})
		}
	}
	for _, block := range doc.declarations().imports {
		if override {
			m.problems = append(m.problems, invalid(doc.at(block.line), "an import block is not allowed in an override file"))
		}
		m.imports = append(m.imports, declaredIn[importBlock]{block, doc})
	}
}

func (m *merger) addCalls(doc *document, override bool) {
	for _, c := range doc.declarations().calls {
		switch i, exists := m.callIndex[c.name]; {
		case override && !exists:
			m.nothingToOverride(c.position, "module "+strconv.Quote(c.name))
		case override:
			// The overridden call belongs to its file, which other modules may share.
			m.calls[i] = new(*m.calls[i])
			if c.source.set {
				m.calls[i].source, m.calls[i].sourceComment = c.source, c.sourceComment
			}
			if c.version != nil {
				m.calls[i].version = c.version
			}
			if c.passed != nil && (c.passed.unknown || len(c.passed.pairs) > 0) {
				m.calls[i].passed = c.passed
			}
		case exists:
			m.duplicate(c.position, "module "+strconv.Quote(c.name), m.calls[i].position)
			m.calls = append(m.calls, c)
		default:
			m.callIndex[c.name] = len(m.calls)
			m.calls = append(m.calls, c)
		}
	}
}

// checkNames reports the variables, outputs and locals that repeat, or that override nothing.
func (m *merger) checkNames(doc *document, override bool) {
	describe := func(key string) string {
		kind, name, _ := strings.Cut(key, " ")
		return kind + " " + strconv.Quote(name)
	}
	for named := range doc.declarations().names.all {
		switch first, exists := m.namePositions[named.key]; {
		case override && !exists:
			m.nothingToOverride(doc.at(named.line), describe(named.key))
		case !override && exists:
			m.duplicate(doc.at(named.line), describe(named.key), first)
		case !override:
			m.namePositions[named.key] = doc.at(named.line)
		}
	}
}

func (m *merger) findUses() {
	// The entries' index goes on to hold every name that is accounted for.
	named := m.entryIndex
	add := func(name, blockType, label string, doc *document, line int) {
		if _, known := named[name]; !known {
			named[name] = -1
			m.implied = append(m.implied, use{name: name, block: blockType + " " + strconv.Quote(label), position: doc.at(line)})
		}
	}
	for _, p := range m.providers {
		if p.value.version.set {
			m.versioned = append(m.versioned, p.value)
		}
		add(p.value.name, "provider", p.value.name, p.doc, p.value.line)
	}
	for _, r := range m.resources {
		add(r.value.localName(), r.value.blockType(), r.value.resourceType(), r.doc, r.value.line)
	}
	for _, i := range m.imports {
		_, declared := m.resourceIndex[i.value.key]
		if m.engine == provider.OpenTofu || !i.value.intoChild && !declared {
			add(i.value.localName(), "import of", i.value.resourceType(), i.doc, i.value.line)
		}
	}
	m.calls = slices.Clip(m.calls)
}
