package module

import (
	"bytes"
	"strings"

	"github.com/org/lock-guard/internal/tf/eval"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// declarations are what one document says that bears on requirements. They are
// kept for the whole run, so they share no memory with the file's text.
type declarations struct {
	problems []moduleProblem
	// broken says that the file could not be read or parsed, and hasPlaceholders that parts of it are left to a wrapper.
	broken, hasPlaceholders bool

	firstLine, terraformLine, languageLine int
	// constrainsEngine says that there is a required_version or a language block, and engineBounds are their known values.
	constrainsEngine bool
	engineBounds     []engineBound
	// syntaxOf is the only engine that accepts the document, if there is just one.
	syntaxOf           provider.Engine
	backend            bool
	configuredProvider bool
	// hosted is set for a cloud or remote backend.
	hosted *hostedBackend

	requirementBlocks []requirementBlock
	providers         []providerBlock
	resources         resourceList
	imports           []importBlock
	calls             []*call
	// names holds the variables, outputs and locals, each keyed by its kind and name.
	names resourceList
}

// providerBlock is a provider's configuration.
type providerBlock struct {
	name, alias string
	line        int
	version     setting
}

// callKind is the type of block that makes a call.
type callKind string

const (
	moduleCall    callKind = "module"
	componentCall callKind = "component"
	stackCall     callKind = "stack"
)

// call is a module block, the module block of a test's run, or a stack's component or embedded stack.
type call struct {
	name     string
	kind     callKind
	position position
	source   setting
	// sourceComment follows the source on its line.
	sourceComment string
	// version and passed are nil unless they are given. A large repository has very many calls, so none has room to spare.
	version *setting
	passed  *passedProviders
}

func (d *document) declarations() *declarations {
	return d.declared.Get(func() *declarations {
		body, problem := d.outline()
		if problem != nil {
			return &declarations{problems: []moduleProblem{*problem}, broken: true}
		}
		r := reader{declarations: &declarations{hasPlaceholders: body.hasPlaceholders}, doc: d, src: body.src, packedResources: new(bytes.Buffer), packedNames: new(bytes.Buffer)}
		switch d.kind {
		case testFile:
			r.readTest(body.Body)
		case stackFile:
			r.readStack(body.Body)
		default:
			r.readConfig(body.Body)
		}
		r.resources, r.names = resourceList(r.packedResources.String()), resourceList(r.packedNames.String())
		return r.declarations
	})
}

// reader gathers a document's declarations. It ignores what it does not
// know, since a newer engine may accept it.
type reader struct {
	*declarations
	doc *document
	src []byte

	packedResources, packedNames *bytes.Buffer
}

func (r reader) report(f moduleProblem) { r.problems = append(r.problems, f) }

func (r reader) readConfig(body syntax.Body) {
	r.reportPlaceholders(body)
	for _, attribute := range body.Attributes {
		if r.doc.json && attribute.Name == "required_providers" {
			r.reportStrayRequirements(attribute.Line)
		}
		if !r.doc.json && !attribute.Value.IsZero() {
			r.report(invalid(r.doc.at(attribute.Line), "the argument %q is outside any block", attribute.Name).
				withHint("move it into a block, or to a .tfvars file"))
			break
		}
	}
	for _, block := range body.Blocks {
		if r.firstLine == 0 {
			r.firstLine = block.Line
		}
		r.readBlock(block)
	}
}

func (r reader) readBlock(block syntax.Block) {
	switch block.Type {
	case "terraform":
		r.readTerraform(block)
	case "required_providers":
		r.reportStrayRequirements(block.Line)
	case "provider":
		r.readProvider(block)
	case "language":
		r.readLanguage(block)
	case "action":
		r.onlyFor(provider.Terraform)
		r.readResource(block)
	case "resource", "data", "ephemeral":
		r.readResource(block)
	case "check":
		for _, inner := range block.Blocks {
			if inner.Type == "data" {
				r.readResource(inner)
			}
		}
	case "import":
		r.readImport(block)
	case "module":
		if r.hasLabels(block, 1) {
			r.readCall(moduleCall, block.Labels[0], block)
		}
	case "variable", "output":
		r.readName(block)
	case "locals":
		for _, attribute := range block.Attributes {
			resource{key: "local " + attribute.Name, line: attribute.Line}.packInto(r.packedNames)
		}
	default:
		if isUnknown(block.Type) {
			r.report(unknownUntilRun(r.doc.at(block.Line), "the block's type"))
		}
	}
}

func (r reader) readName(block syntax.Block) {
	if !r.hasLabels(block, 1) {
		return
	}
	named := resource{key: block.Type + " " + block.Labels[0], line: block.Line}
	_, isOptional := block.Attribute("default")
	if isOptional {
		named.provider = hasDefault
	}
	named.packInto(r.packedNames)
}

func (r reader) reportStrayRequirements(line int) {
	problem := invalid(r.doc.at(line), "required_providers is outside the terraform block").withHint("move it into terraform { }")
	// It may lie in a branch of a template that is never taken.
	problem.unread = r.hasPlaceholders
	r.report(problem)
}

func (r reader) readTest(body syntax.Body) {
	for _, block := range body.Blocks {
		if block.Type == "provider" {
			r.readProvider(block)
		}
		if block.Type != "run" || !r.hasLabels(block, 1) {
			continue
		}
		for _, inner := range block.Blocks {
			if inner.Type == "module" {
				r.readCall(moduleCall, block.Labels[0], inner)
			}
		}
	}
}

// reportPlaceholders reports the lines of a body that a wrapper fills in, since they might be requirements.
func (r reader) reportPlaceholders(body syntax.Body) {
	for _, attribute := range body.Attributes {
		if attribute.Value.IsZero() || isUnknown(attribute.Name) {
			r.report(unknownUntilRun(r.doc.at(attribute.Line), "the content of this line"))
		}
	}
}

func (r reader) hasLabels(block syntax.Block, count int) bool {
	if len(block.Labels) != count {
		labels := [...]string{"no label", "one label", "two labels"}[count]
		r.report(invalid(r.doc.at(block.Line), "a %s block takes %s, not %d", block.Type, labels, len(block.Labels)))
	}
	return len(block.Labels) == count
}

func (r reader) readTerraform(block syntax.Block) {
	if r.terraformLine == 0 {
		r.terraformLine = block.Line
	}
	r.reportPlaceholders(block.Body)
	required, isRequired := block.Attribute("required_version")
	if isRequired {
		r.readEngineBound(required, false)
	}
	if attribute, ok := block.Attribute("required_providers"); ok {
		r.report(invalid(r.doc.at(attribute.Line), "required_providers is a block, not an argument").withHint("remove the equals sign"))
	}
	for _, inner := range block.Blocks {
		switch inner.Type {
		case "backend", "cloud", "state_store":
			r.backend, r.hosted = true, r.readHosted(inner)
		case "required_providers":
			r.readRequirements(inner)
		case "encryption":
			r.onlyFor(provider.OpenTofu)
		}
	}
}

func (r reader) readProvider(block syntax.Block) {
	if !r.hasLabels(block, 1) {
		return
	}
	config := providerBlock{name: strings.Clone(block.Labels[0]), line: block.Line, version: r.setting(block, "version")}
	configured := len(block.Blocks) > 0
	for _, attribute := range block.Attributes {
		if attribute.Name == "alias" {
			config.alias = strings.Clone(strings.Trim(attribute.Value.Text, `"`))
		} else {
			configured = true
		}
		if attribute.Name == "for_each" {
			r.onlyFor(provider.OpenTofu)
		}
	}
	r.configuredProvider = r.configuredProvider || configured
	if config.version.expr != nil {
		config.version = r.constantVersion(config.version)
	}
	r.providers = append(r.providers, config)
}

// constantVersion evaluates a provider block's version as the engines do: with no variables or functions.
func (r reader) constantVersion(version setting) setting {
	value, _ := eval.Evaluate(version.expr, nil)
	if text, isText := asText(value); isText {
		return setting{position: version.position, set: true, text: text}
	}
	if !value.IsNull() {
		r.report(invalid(version.position, "a provider block's version must be a plain string").withHint("move it to required_providers"))
	}
	return setting{}
}

func (r reader) readCall(kind callKind, name string, block syntax.Block) {
	c := &call{name: shared(name), kind: kind, position: r.doc.at(block.Line), source: r.setting(block, "source")}
	if version := r.setting(block, "version"); version.set {
		c.version = new(version)
	}
	if source, ok := block.Attribute("source"); ok && !r.doc.json {
		c.sourceComment = syntax.CommentAfter(r.src, source.Value.End())
	}
	if providers, ok := block.Attribute("providers"); ok && kind == moduleCall {
		c.passed = new(r.readPassed(providers))
	}
	r.calls = append(r.calls, c)
}
