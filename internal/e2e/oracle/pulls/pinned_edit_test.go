package pulls

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// The edits of which engine runs, and of which versions it may have.

const (
	constraintFile, constraintOverride = "engine.tf", "engine_override.tf"
	unitBinary, unitConstraint         = "terraform_binary", "terraform_version_constraint"
)

var (
	// admitting steers the generator, as fitting does. Of two constraints that share no installed Terraform,
	// one stays below 1.10 and the other does not reach below it. So if any version meets a set of them, an installed one does.
	admitting = map[string][]string{
		">= 1.5.0": everyInstalled, "~> 1.9": everyInstalled, "~> 1": everyInstalled, ">= 1.9.8, < 2.0.0": everyInstalled,
		">=1.10": {onlyTofu, newerTerraform}, "~> 1.10": {onlyTofu, newerTerraform},
		"~> 1.15.0": {newerTerraform}, "= 1.15.5": {newerTerraform}, "> 1.15": {newerTerraform},
		"~> 1.9.0": {olderTerraform}, "< 1.10.0": {olderTerraform}, "1.9.8": {olderTerraform}, "<= 1.9.8": {olderTerraform},
	}
	everyInstalled = []string{olderTerraform, onlyTofu, newerTerraform}
	malformed      = []string{"^1.9", ">= 1.5 < 2.0", "1.9.x"}
	// No version meets one of these.
	hopeless = append([]string{"", ">= 1.10.0, < 1.9.0"}, malformed...)

	constraintPattern = regexp.MustCompile(`(required_version|` + unitConstraint + `) = "(.*)"`)
)

func requiring(constraint string) string {
	return fmt.Sprintf("terraform {\n  required_version = %q\n}\n", constraint)
}

func settingPattern(name string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^` + name + ` = "(.*)"\n`)
}

func (d *draft) setInUnit(file, name, value string) {
	d.tree[file] = settingPattern(name).ReplaceAllString(d.tree[file], "") + fmt.Sprintf("%s = %q\n", name, value)
}

// roots returns the folders with a lock. In this series, each root has one and no module does.
func (t tree) roots() []string { return only(t.dirs(), t.hasLock) }

func (t tree) lockedBy(dir string) provider.Engine {
	if strings.Contains(t[testkit.LockOf(dir)], testkit.TofuHost) {
		return provider.OpenTofu
	}
	return provider.Terraform
}

// settingsOf returns a unit's files, of which the first outranks the second.
func (t tree) settingsOf(dir string) []string {
	return only([]string{path.Join(dir, unitFile), path.Join(areaOf(dir), includedFile)}, t.has)
}

// wrappedEngine returns what a unit's terraform_binary names, or "".
func (t tree) wrappedEngine(dir string) provider.Engine {
	for _, name := range t.settingsOf(dir) {
		for _, engine := range engines {
			if strings.Contains(t[name], fmt.Sprintf("%s = %q", unitBinary, engine.Command())) {
				return engine
			}
		}
	}
	return ""
}

func constraintsAdmitting(version string) []string {
	return only(slices.Sorted(maps.Keys(admitting)), func(c string) bool { return slices.Contains(admitting[c], version) })
}

func (d *draft) constraintFor(version string) string {
	return pick(d.dice, constraintsAdmitting(version)...)
}

// constraintForOnly returns one that admits a version of Terraform, and not the other.
func (d *draft) constraintForOnly(version string) string {
	other := without(installed[provider.Terraform], version)[0]
	return pick(d.dice, without(constraintsAdmitting(version), constraintsAdmitting(other)...)...)
}

func (d *draft) anyConstraint() string { return d.constraintFor(pick(d.dice, everyInstalled...)) }

// constrain writes through a link, as an editor does.
func (d *draft) constrain(dir, constraint string) string {
	if d.isUnit(dir) {
		name := pick(d.dice, d.settingsOf(dir)...)
		d.setInUnit(name, unitConstraint, constraint)
		return name
	}
	name := d.resolve(path.Join(dir, constraintFile))
	d.tree[name] = requiring(constraint)
	return name
}

func (d *draft) anyModule() string { return d.folder(func(string) bool { return true }) }

func changeConstraint(d *draft) string { return d.constrain(d.anyModule(), d.anyConstraint()) }

func askForOneTerraform(d *draft) string {
	return d.constrain(d.anyModule(), d.constraintForOnly(pick(d.dice, installed[provider.Terraform]...)))
}

func spoilConstraint(d *draft) string { return d.constrain(d.anyModule(), pick(d.dice, hopeless...)) }

func overrideConstraint(d *draft) string {
	return d.addFile(constraintOverride, requiring(d.anyConstraint()))
}

// hideConstraint writes one that the engine does not heed, until the override goes.
func hideConstraint(d *draft) string {
	name := d.addFile(constraintOverride, requiring(">= 1.5.0"))
	if name != "" {
		d.constrain(path.Dir(name), d.anyConstraint())
	}
	return name
}

func dropConstraint(d *draft) string {
	name := d.oneOf(only(d.files(), func(name string) bool { return strings.HasPrefix(path.Base(name), "engine") }))
	if name == "" {
		return d.rewrite(unitConstraint, func(old string) string { return settingPattern(unitConstraint).ReplaceAllString(old, "") })
	}
	delete(d.tree, name)
	return name
}

// placeFor returns a pin for a root, in any kind of file.
func (d *draft) placeFor(root string, engine provider.Engine, version string) pin {
	p := pin{dir: pick(d.dice, ".", ".", root), kind: pick(d.dice, ownFile, ownFile, asdfFile, miseFile, atlantisFile), engine: engine, version: version}
	switch {
	case p.kind == atlantisFile && version == latest:
		p.kind = ownFile
	case p.kind == atlantisFile:
		p.dir = root
	}
	return p
}

func addPin(d *draft) string {
	root := pick(d.dice, d.roots()...)
	engine := d.lockedBy(root)
	return d.savePin(d.placeFor(root, engine, pick(d.dice, installed[engine]...)))
}

// onPin takes a pin out, and leaves it to change to save another.
func onPin(change func(d *draft, p pin)) func(d *draft) string {
	return func(d *draft) string {
		pins := d.pins()
		if len(pins) == 0 {
			return ""
		}
		p := pick(d.dice, pins...)
		d.dropPin(p)
		change(d, p)
		return p.file()
	}
}

func repin(d *draft, p pin) {
	others := without(installed[p.engine], p.version)
	if len(others) > 0 {
		p.version = pick(d.dice, others...)
	}
	d.savePin(p)
}

func unpin(d *draft, p pin) { d.savePin(d.placeFor(pick(d.dice, d.roots()...), p.engine, latest)) }

func relocatePin(d *draft, p pin) {
	d.savePin(d.placeFor(pick(d.dice, d.roots()...), p.engine, p.version))
}

func switchPin(d *draft, p pin) {
	p.engine = otherEngine(p.engine)
	if p.version != latest {
		p.version = pick(d.dice, installed[p.engine]...)
	}
	d.savePin(p)
}

// adopt makes every pin and constraint agree on one binary.
func (d *draft) adopt(engine provider.Engine, version string) {
	for _, p := range d.pins() {
		d.dropPin(p)
		p.engine, p.version = engine, version
		d.savePin(p)
	}
	for _, name := range d.files() {
		match := constraintPattern.FindStringSubmatch(d.tree[name])
		if match != nil && !slices.Contains(admitting[match[2]], version) {
			d.tree[name] = strings.Replace(d.tree[name], match[0], fmt.Sprintf("%s = %q", match[1], d.constraintFor(version)), 1)
		}
	}
}

func upgradeEverywhere(d *draft) string {
	engine := d.lockedBy(d.roots()[0])
	d.adopt(engine, pick(d.dice, installed[engine]...))
	return d.area
}

func (d *draft) lockWith(engine provider.Engine, root string) string {
	d.engine = engine
	d.lock(testkit.LockOf(root), d.reading(root).constraints())
	return testkit.LockOf(root)
}

func remakeLock(d *draft) string {
	root := pick(d.dice, d.roots()...)
	return d.lockWith(otherEngine(d.lockedBy(root)), root)
}

func switchUnit(d *draft) string {
	unit := d.folder(d.isUnit)
	if unit == "" {
		return ""
	}
	name := pick(d.dice, d.settingsOf(unit)...)
	d.setInUnit(name, unitBinary, otherEngine(d.lockedBy(unit)).Command())
	return name
}

func (d *draft) migrate(root string, engine provider.Engine) {
	d.lockWith(engine, root)
	if d.wrappedEngine(root) != "" {
		d.setInUnit(path.Join(root, unitFile), unitBinary, engine.Command())
	}
}

func migrateAll(d *draft) string {
	engine := otherEngine(d.lockedBy(d.roots()[0]))
	d.adopt(engine, pick(d.dice, installed[engine]...))
	for _, root := range d.roots() {
		d.migrate(root, engine)
	}
	return d.area
}

// migrateRoot leaves the files at the top to the other roots, and the constraints as they are.
func migrateRoot(d *draft) string {
	root := pick(d.dice, d.roots()...)
	engine := otherEngine(d.lockedBy(root))
	for _, p := range only(d.pins(), func(p pin) bool { return p.dir == root }) {
		d.dropPin(p)
	}
	d.savePin(pin{dir: root, kind: ownFile, engine: engine, version: pick(d.dice, installed[engine]...)})
	d.migrate(root, engine)
	return root
}

func moveAreaWithProjects(d *draft) string {
	from := moveArea(d)
	if from != "" && d.has(atlantisFile) {
		d.tree[atlantisFile] = strings.ReplaceAll(d.tree[atlantisFile], from+"/", d.area+"/")
	}
	return from
}
