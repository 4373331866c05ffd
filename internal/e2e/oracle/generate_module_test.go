package oracle

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/tf/provider"
)

// module writes a module that calls sources. own says that it belongs to the repository, not to a package.
func (g *generator) module(into files, dir string, sources []string, own bool) {
	var blocks, overrides []block
	if g.chance(75) {
		blocks = append(blocks, g.requirements())
	}
	if g.chance(15) {
		overrides = append(overrides, g.requirements())
	}
	for i := range g.rand.IntN(4) {
		user := g.resource("r" + strconv.Itoa(i))
		if blocks = append(blocks, user); g.chance(12) && user.kind != "check" {
			overrides = append(overrides, block{kind: user.kind, labels: user.labels, arguments: []argument{{"provider", reference(g.localName())}}})
		}
	}
	if g.chance(25) {
		configuration := g.providerBlock(g.localName())
		if blocks = append(blocks, configuration); g.chance(25) {
			overrides = append(overrides, g.providerBlock(configuration.labels[0]))
		}
	}
	for i, source := range sources {
		call := g.call(into, dir, "c"+strconv.Itoa(i), source)
		if blocks = append(blocks, call...); g.chance(10) {
			overrides = append(overrides, block{kind: "module", labels: call[0].labels, arguments: []argument{{"source", text(pick(g, sources...))}}})
		}
	}
	if own && g.chance(12) {
		blocks = append(blocks, block{kind: "module", labels: []string{"remote"}, arguments: g.registryModule()})
	}
	if dir == rootDir && g.chance(20) {
		to := g.localName() + "_x." + pick(g, "r0", "new")
		if len(sources) > 0 && g.chance(50) {
			to = "module.c0." + to
		}
		blocks = append(blocks, block{kind: "import", arguments: []argument{{"to", reference(to)}, {"id", text("1")}}})
	}
	if g.slips() {
		blocks = append(blocks, pick(g, append(blocks, requirements(argument{"No_Name", object{}}))...))
	}
	if g.slips() {
		overrides = append(overrides, block{kind: pick(g, "resource", "data"), labels: []string{"aa_x", "absent"}})
	}
	g.spread(into, dir, blocks, overrides, own)
}

func requirements(entries ...argument) block {
	return block{kind: "terraform", blocks: []block{{kind: "required_providers", arguments: entries}}}
}

func (g *generator) requirements() block {
	var entries []argument
	for range 1 + g.rand.IntN(3) {
		name, entry := g.localName(), object{}
		if slices.ContainsFunc(entries, func(e argument) bool { return e.name == name }) {
			continue
		}
		if g.chance(12) {
			entries = append(entries, argument{name, text(g.constraint())})
			continue
		}
		if g.chance(75) {
			entry = append(entry, argument{"source", text(g.source())})
		}
		if g.chance(70) {
			entry = append(entry, argument{"version", text(g.constraint())})
		}
		if g.slips() {
			entry = append(entry, argument{"versions", text("1")})
		}
		entries = append(entries, argument{name, entry})
	}
	return requirements(entries...)
}

func (g *generator) resource(name string) block {
	kinds := []string{"resource", "resource", "data", "ephemeral", "check"}
	if g.engine == provider.Terraform {
		kinds = append(kinds, "action")
	}
	b := block{kind: pick(g, kinds...), labels: []string{g.localName() + pick(g, "_x", "_x_y", ""), name}}
	if g.chance(20) {
		b.arguments = []argument{{"provider", reference(g.localName())}}
	} else if g.chance(10) {
		b.kind, b.labels[0] = "resource", "terraform_data"
	}
	if b.kind != "check" {
		return b
	}
	b.kind = "data"
	condition := template("data." + strings.Join(b.labels, ".") + ".ok")
	assert := block{kind: "assert", arguments: []argument{{"condition", condition}, {"error_message", text("No.")}}}
	return block{kind: "check", labels: []string{name}, blocks: []block{b, assert}}
}

func (g *generator) providerBlock(name string) block {
	b := block{kind: "provider", labels: []string{name}}
	if g.chance(60) {
		b.arguments = []argument{{"version", text(g.constraint())}}
	}
	return b
}

// call returns a module block, followed by what its source is computed from.
func (g *generator) call(into files, dir, name, source string) []block {
	call := block{kind: "module", labels: []string{name}, arguments: []argument{{"source", text(source)}}}
	if g.chance(12) {
		call.arguments[0].value = template("trimprefix(local." + name + `, "x")`)
		return []block{call, {kind: "locals", arguments: []argument{{name, text("x" + source)}}}}
	}
	if g.chance(12) {
		call.arguments[0].value = template("var." + name)
		variable := block{kind: "variable", labels: []string{name}, arguments: []argument{{"default", text(source)}}}
		if dir == rootDir && g.chance(50) {
			variable.arguments[0].value = text("./absent")
			into[dir+"/"+pick(g, "terraform", name+".auto")+".tfvars"] += name + " = " + strconv.Quote(source) + "\n"
		}
		if g.engine == provider.Terraform && !g.slips() {
			variable.arguments = append(variable.arguments, argument{"const", truth{}})
		}
		return []block{call, variable}
	}
	return []block{call}
}

// spread deals blocks out to files of each syntax, among files that are hidden or ignored.
func (g *generator) spread(into files, dir string, blocks, overrides []block, links bool) {
	dealt := map[string][]block{"main.tf": nil}
	names := []string{"main.tf", pick(g, "main.tf", "_b.tf", "c.tf.json")}
	if g.engine == provider.OpenTofu && g.chance(30) {
		names = append(names, "d.tofu", "e.tofu.json")
		dealt["d.tf"] = []block{g.resource("hidden")}
		dealt["d.tofu"] = nil
	} else if g.chance(15) {
		dealt[pick(g, ".f.tf", "g.tf~", "h.tf.bak", "i.tofu")] = []block{g.resource("ignored")}
	}
	for _, b := range blocks {
		name := pick(g, names...)
		dealt[name] = append(dealt[name], b)
	}
	for _, b := range overrides {
		name := pick(g, "override.tf", "a_override.tf", "z_override.tf.json")
		dealt[name] = append(dealt[name], b)
	}
	for _, name := range slices.Sorted(maps.Keys(dealt)) {
		content := g.render(name, dealt[name])
		if links && g.chance(8) {
			into[path.Join(dir, "kept", name+".txt")], content = content, "-> kept/"+name+".txt"
		}
		into[path.Join(dir, name)] = content
	}
}

func (g *generator) render(name string, blocks []block) string {
	content := native(blocks...)
	switch {
	case strings.HasSuffix(name, ".json"):
		content = asJSON(blocks)
	case g.chance(8):
		content = "\xef\xbb\xbf" + strings.ReplaceAll(content, "\n", "\r\n")
	case g.chance(20) && !strings.Contains(name, "override"):
		content += "output \"o" + strconv.Itoa(g.rand.Int()) + "\" {\n  value = <<-EOT\n    resource \"zz_x\" \"a\" { ${\"}\"}\n  EOT\n}\n/*\nprovider \"zz\" {}\n*/\n"
	}
	if g.slips() {
		content += pick(g, "}", "a {", "locals {\n  a = [1 2]\n}\n", "a = 1\n")
	}
	return content
}
