package pulls

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
)

var hookPattern = regexp.MustCompile(`(?s)(terraform \{\n  source = "[^"]*"\n).*?(\}\n` + regexp.QuoteMeta(inputsLine) + `)`)

// rewrite changes a file of the area that holds text, and returns "" if none comes out different.
func (d *draft) rewrite(text string, change func(old string) string) string {
	name := d.fileWith(text)
	if name == "" {
		return ""
	}
	changed := change(d.tree[name])
	if changed == d.tree[name] {
		return ""
	}
	d.tree[name] = changed
	return name
}

func withPin(text, source, pin string) string {
	return regexp.MustCompile(`(source = "`+source+`", version = ")[^"]*`).ReplaceAllString(text, "${1}"+pin)
}

func (d *draft) setPin(source, pin string) string {
	return d.rewrite(`source = "`+source, func(old string) string { return withPin(old, source, pin) })
}

func changePin(d *draft) string {
	return d.setPin(widget, pick(d.dice, "~> 2.4", "~> 2.6", "~> 2.6", ">= 2.4.0", "~> 3.0"))
}

func (d *draft) addDeclaration(source string) string {
	return d.rewrite("required_providers", func(old string) string {
		if strings.Contains(old, source) {
			return old
		}
		return declare(old, source)
	})
}

func addProvider(d *draft) string { return d.addDeclaration(pick(d.dice, gadget, gadget, vault)) }

func addOutsider(d *draft) string {
	target := d.addDeclaration(outsider)
	if target != "" && d.chance(70) {
		d.setPolicy(onlyAcme)
	}
	return target
}

func dropProvider(d *draft) string {
	return d.rewrite("required_providers", func(old string) string { return strings.Replace(old, declarationPattern.FindString(old), "", 1) })
}

// addFile writes a new file into a folder of the area that has .tf files.
func (d *draft) addFile(name, content string) string {
	dir := d.folder(func(dir string) bool { return d.hasTerraformFiles(dir) && !strings.Contains(d.ownText(dir), content) })
	if dir == "" {
		return ""
	}
	d.tree[path.Join(dir, name)] = content
	return path.Join(dir, name)
}

func addResource(d *draft) string { return d.addFile("extra.tf", extraResource) }

// remoteIn returns the remote source of a file, which has at most one.
func remoteIn(text string) (r remote, found bool) {
	match := sourcePattern.FindStringSubmatch(text)
	if match == nil {
		return remote{}, false
	}
	return remoteOf(match)
}

// moveRemote gives another version to a remote source of the area, of a family that is wanted.
func (d *draft) moveRemote(version string, wanted func(family) bool) string {
	name := d.oneOf(only(d.files(), func(name string) bool {
		r, found := remoteIn(d.tree[name])
		return found && wanted(r.family) && r.version != version
	}))
	if name != "" {
		old, _ := remoteIn(d.tree[name])
		d.tree[name] = strings.Replace(d.tree[name], old.version+`"`, version+`"`, 1)
	}
	return name
}

func bumpModule(d *draft) string {
	return d.moveRemote(pick(d.dice, "1.0.1", "1.0.1", "1.0.1", "1.1.0", "1.1.0", "2.0.0", "2.0.0", absentVersion), func(family) bool { return true })
}

func plantInSource(d *draft) string {
	return d.moveRemote(plantedVersion, func(f family) bool { return f == unitSource })
}

func (d *draft) call(f family) string {
	dir := d.folder(func(dir string) bool {
		return d.hasTerraformFiles(dir) && !strings.Contains(d.ownText(dir), `module "net"`)
	})
	if dir == "" {
		return ""
	}
	d.tree[dir+"/net.tf"] = remote{f, "1.0.0"}.call()
	return dir
}

func callRemote(d *draft) string {
	return d.call(pick(d.dice, publicModule, privateModule, gitModule, privateGit))
}

func callAbsent(d *draft) string { return d.call(absentModule) }

func dropCall(d *draft) string {
	name := d.fileWith(`module "`)
	delete(d.tree, name)
	return name
}

func addTests(d *draft) string {
	dir := d.folder(func(dir string) bool { return d.hasTerraformFiles(dir) && len(d.below(dir+"/tests")) == 0 })
	if dir != "" {
		d.put(dir, testsOfModule())
	}
	return dir
}

func toggleBackend(d *draft) string {
	dir := d.folder(func(dir string) bool { return d.hasTerraformFiles(dir) && !d.isUnit(dir) && !liesUnder(dir, "modules") })
	name := dir + "/backend.tf"
	switch {
	case dir == "":
		return ""
	case d.has(name):
		delete(d.tree, name)
	case strings.Contains(d.ownText(dir), backendBlock):
		return ""
	default:
		d.tree[name] = backendBlock
	}
	return name
}

// configFile returns a file of the area that an engine or Terragrunt parses, or "".
func (d *draft) configFile() string {
	return d.oneOf(only(d.files(), func(name string) bool { return !isLock(name) && !d.isLink(name) && path.Ext(name) != ".bak" }))
}

func breakFile(d *draft) string {
	name := d.configFile()
	if name == "" || strings.Contains(d.tree[name], junk) {
		return ""
	}
	d.tree[name] += junk
	return name
}

func repairSyntax(d *draft) string {
	return d.rewrite(junk, func(old string) string { return strings.Replace(old, junk, "", 1) })
}

func changeHook(d *draft) string {
	hook := pick(d.dice, "", applyHook, echoHook, idleHook, writingHook)
	return d.rewrite(inputsLine, func(old string) string { return hookPattern.ReplaceAllString(old, "${1}"+hook+"${2}") })
}

func generateByCommand(d *draft) string {
	return d.rewrite(inputsLine, func(old string) string {
		if strings.Contains(old, commandFile) {
			return old
		}
		return old + commandFile
	})
}

func addStackUnit(d *draft) string {
	return d.rewrite(stackUnit("one"), func(old string) string { return old + stackUnit(fmt.Sprint("unit", strings.Count(old, "unit \""))) })
}

func addComment(d *draft) string {
	name := d.configFile()
	if name != "" {
		d.tree[name] = "# This moves every line down.\n" + d.tree[name]
	}
	return name
}

func editReadme(d *draft) string {
	d.tree["README.md"] += "\nAsk the platform team.\n"
	return "README.md"
}

const workflowFile = ".github/workflows/lock-guard.yml"

func addWorkflow(d *draft) string {
	d.tree[workflowFile] = "on: pull_request\njobs:\n  locks:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v5\n      - uses: org/lock-guard@v1\n"
	return workflowFile
}

func turnIntoModule(d *draft) string {
	caller, former := d.area+"/envs/prod", d.area+"/envs/test"
	if !d.has(caller+"/main.tf") || !d.has(former+"/main.tf") {
		return ""
	}
	d.tree[caller+"/former.tf"] = testkit.Call("former", "../test")
	delete(d.tree, former+"/backend.tf")
	if d.chance(70) {
		delete(d.tree, testkit.LockOf(former))
	}
	return former
}
