package pulls

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// The edits of calls to a service, and of what their callers pass and use.

const callFile, callOverride = "net.tf", "net_override.tf"

var argumentPattern = regexp.MustCompile(`(?m)^  (size|zone) = 1\n`)

func withLine(block, line string) string { return strings.TrimSuffix(block, "}\n") + line + "}\n" }

func (d *draft) callService(dir string) {
	called := remote{pick(d.dice, publicService, publicService, gitService), "1.0.0"}
	if d.chance(25) {
		called.version = pick(d.dice, "1.1.0", "1.2.0", "1.3.0", "1.4.0", "2.0.0")
	}
	d.tree[path.Join(dir, callFile)] = withLine(called.call(), pick(d.dice, alone, alone, counted, keyed)+"  name = \"net\"\n")
	if d.chance(60) {
		d.pass(dir, "size")
	}
	d.drawUse(dir)
	d.fitArguments(dir)
	d.fitUses(dir)
}

// caller returns a folder that calls a service, or "".
func (d *draft) caller() string {
	return d.folder(func(dir string) bool { return d.has(path.Join(dir, callFile)) })
}

func (t tree) calledIn(dir string) remote {
	called, _ := remoteIn(t[path.Join(dir, callFile)])
	return called
}

// pass adds an argument, unless the call has it.
func (d *draft) pass(dir, variable string) {
	call, override, line := path.Join(dir, callFile), path.Join(dir, callOverride), "  "+variable+" = 1\n"
	switch {
	case strings.Contains(d.tree[call]+d.tree[override], line):
	case !d.has(override) && d.chance(25):
		d.tree[override] = "module \"net\" {\n" + line + "}\n"
	default:
		d.tree[call] = withLine(d.tree[call], line)
	}
}

func (d *draft) fitArguments(dir string) {
	release := services[d.calledIn(dir).version]
	for _, name := range only([]string{path.Join(dir, callFile), path.Join(dir, callOverride)}, d.has) {
		d.tree[name] = argumentPattern.ReplaceAllStringFunc(d.tree[name], func(line string) string {
			if release.takes(strings.Fields(line)[0]) {
				return line
			}
			return ""
		})
	}
	for _, variable := range without(release.required, "name") {
		d.pass(dir, variable)
	}
}

func (d *draft) fitUses(dir string) {
	if services[d.calledIn(dir).version].dropsID {
		d.dropUses(dir)
	}
}

func (d *draft) dropUses(dir string) {
	for _, name := range []string{usesFile, usesJSON, usesOverride, uncheckedFile} {
		delete(d.tree, path.Join(dir, name))
	}
}

func (d *draft) drawUse(dir string) {
	metaArgument := alone
	for _, other := range []string{counted, keyed} {
		if strings.Contains(d.tree[path.Join(dir, callFile)], other) {
			metaArgument = other
		}
	}
	fit := only(uses, func(u use) bool { return !slices.Contains(u.unfit, metaArgument) })
	d.dropUses(dir)
	d.put(dir, pick(d.dice, fit...).with(metaArgument))
}

func (d *draft) moveService(versions ...string) string {
	return d.moveRemote(pick(d.dice, versions...), func(f family) bool { return f.isService })
}

func movingTo(versions ...string) func(d *draft) string {
	return func(d *draft) string { return d.moveService(versions...) }
}

func takePatch(d *draft) string {
	return d.rewrite(`module "net"`, func(old string) string {
		called, found := remoteIn(old)
		patch := strings.TrimSuffix(called.version, "0") + "1"
		if !found || !slices.Contains(called.versions(), patch) {
			return old
		}
		return strings.Replace(old, called.version+`"`, patch+`"`, 1)
	})
}

// moveAndAdapt sometimes forgets the arguments or the uses.
func moveAndAdapt(d *draft) string {
	name := d.moveService("1.0.0", "1.2.0", "1.3.0", "1.4.0", "1.5.0", "2.0.0", "2.0.0")
	if name == "" {
		return ""
	}
	if d.chance(85) {
		d.fitArguments(path.Dir(name))
	}
	if d.chance(85) {
		d.fitUses(path.Dir(name))
	}
	return name
}

// onCaller is an edit that moves no call.
func onCaller(change func(d *draft, dir string)) func(d *draft) string {
	return func(d *draft) string {
		dir := d.caller()
		if dir != "" {
			change(d, dir)
		}
		return dir
	}
}

func passAnother(d *draft, dir string) { d.pass(dir, pick(d.dice, "size", "zone")) }

// useAndDrop draws the use anew, so that the pull requests of one base differ in it.
func useAndDrop(d *draft) string {
	name := d.moveService("1.4.0")
	if name != "" {
		d.drawUse(path.Dir(name))
	}
	return name
}
