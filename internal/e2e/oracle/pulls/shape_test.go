package pulls

import (
	"fmt"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
)

// shape is a way to lay out an area. It returns the files, with an empty one for each lock.
type shape struct {
	name   string
	weight int
	build  func(d dice, area string) tree
}

const manyRoots = "51 like roots"

var shapes = []shape{
	{"plain roots", 22, plainRoots},
	{"linked roots", 14, linkedRoots},
	{"a locked module", 10, moduleWithLock},
	{"lockless folders", 10, locklessFolders},
	{"local units", 18, localUnits},
	{"a remote unit", 12, remoteUnit},
	{"a stack", 10, stackOfUnits},
	{"a stray lock", 3, strayLock},
	{manyRoots, 1, likeRoots},
}

const (
	backendBlock  = "terraform {\n  backend \"local\" {}\n}\n"
	extraResource = "resource \"extra_thing\" \"this\" {}\n"
	testRun       = "run \"setup\" {\n  module {\n    source = \"./tests/setup\"\n  }\n}\n"

	inputsLine = "inputs = {}\n"
)

func hookBlock(command, execute string) string {
	return fmt.Sprintf("  before_hook \"prepare\" {\n    commands = [%q]\n    execute  = %s\n  }\n", command, execute)
}

var (
	applyHook   = hookBlock("apply", `["./notify.sh"]`)
	echoHook    = hookBlock("init", `["echo", "starting"]`)
	idleHook    = hookBlock("init", `["sh", "-c", "eval :"]`)
	writingHook = hookBlock("init", `["sh", "-c", "echo 'provider \"extra\" {}' > hooked.tf"]`)
	commandFile = "generate \"made\" {\n  path      = \"made.tf\"\n  if_exists = \"overwrite\"\n  contents  = run_cmd(\"--terragrunt-quiet\", \"echo\")\n}\n"

	opaqueBlocks = []string{idleHook, writingHook, commandFile}
)

// identity is content of a folder's own, by which a move can be followed, as in a real repository.
func identity(area, name string) string {
	return fmt.Sprintf("# The %[2]s of %[1]s.\n# Its state is in %[1]s-%[2]s-state.\n# It serves %[2]s.%[1]s.example.test.\n", area, name)
}

// plainRoot returns a root two levels below its area.
func plainRoot(d dice, area, name string) tree {
	root := tree{"main.tf": identity(area, name), "versions.tf": testkit.Child(widget, "~> 2.4"), testkit.Lock: ""}
	if d.chance(70) {
		root["backend.tf"] = backendBlock
	}
	return root
}

// withDependency gives a module at most one further dependency.
func withDependency(d dice, module tree) tree {
	switch roll := d.IntN(100); {
	case roll < 40:
		module["net.tf"] = remote{pick(d, publicModule, publicModule, privateModule, privateModule, gitModule, privateGit), "1.0.0"}.call()
	case roll < 52:
		module["versions.tf"] = declare(module["versions.tf"], vault)
	}
	return module
}

func declare(text, source string) string {
	const opening = "  required_providers {\n"
	line := fmt.Sprintf("    %s = { source = %q, version = \"~> 1.0\" }\n", path.Base(source), source)
	return strings.Replace(text, opening, opening+line, 1)
}

func testsOfModule() tree {
	return tree{"tests/main" + testSuffix: testRun, "tests/setup/versions.tf": testkit.Child(gadget, "~> 1.0")}
}

func libraryModule() tree { return tree{"versions.tf": testkit.Child(widget, ">= 2.4.0")} }

func plainRoots(d dice, area string) tree {
	t := tree{}
	prod := plainRoot(d, area, "prod")
	t.put("modules/app", libraryModule())
	switch d.IntN(5) {
	case 0:
		prod.put(".", testsOfModule())
	case 1:
		prod["app.tf"] = testkit.Call("app", "../../modules/app")
		t.put("modules/app", withDependency(d, libraryModule()))
	default:
		prod = withDependency(d, prod)
	}
	t.put("envs/prod", prod)
	if d.chance(30) {
		t.put("envs/test", plainRoot(d, area, "test"))
	}
	return t
}

// linkedRoots share their pins, a module or their lock. A link to a name with v1 can be pointed at one with v2.
func linkedRoots(d dice, area string) tree {
	t := tree{}
	common := tree{}
	switch d.IntN(4) {
	case 0:
		t["shared/v1.tf"] = testkit.Child(widget, "~> 2.4")
		common["versions.tf"] = linkMark + "../../shared/v1.tf"
	case 1:
		t["shared/v1.tf"], t["shared/v2.tf"] = testkit.Child(widget, "~> 2.4"), testkit.Child(widget, pick(d, "~> 2.6", ">= 2.4.0"))
		t["shared/current.tf"] = linkMark + "v1.tf"
		common["versions.tf"] = linkMark + "../../shared/current.tf"
	case 2:
		t["modules/v1/versions.tf"], t["modules/v2/versions.tf"] = moduleTexts["1.0.0"], moduleTexts[pick(d, "1.0.1", "1.1.0", "2.0.0")]
		t["modules/current"], t["modules/app"] = linkMark+"v1", linkMark+"current"
		common["app.tf"] = testkit.Call("app", "../../modules/app")
	default:
		owner := pick(d, "locks", "envs/prod")
		t[testkit.LockOf(owner)] = ""
		common[testkit.Lock] = linkMark + "../../" + testkit.LockOf(owner)
	}
	roots := tree{}
	for _, name := range []string{"prod", "test"} {
		roots.put("envs/"+name, plainRoot(d, area, name))
		roots.put("envs/"+name, common)
	}
	roots.put(".", t)
	return roots
}

func moduleWithLock(d dice, area string) tree {
	module := libraryModule()
	module["main.tf"], module[testkit.Lock] = identity(area, "module"), ""
	if d.chance(50) {
		module.put(".", testsOfModule())
	} else {
		module = withDependency(d, module)
	}
	t := tree{}
	t.put("modules/app", module)
	if d.chance(40) {
		t.put("envs/prod", plainRoot(d, area, "prod"))
		t["envs/prod/app.tf"] = testkit.Call("app", "../../modules/app")
	}
	return t
}

func locklessFolders(d dice, area string) tree {
	t := tree{}
	dir := pick(d, "envs/prod", "envs/prod", "examples/demo")
	root := plainRoot(d, area, path.Base(dir))
	delete(root, testkit.Lock)
	switch d.IntN(3) {
	case 0:
		delete(root, "backend.tf")
		root["main.tf"] += extraResource
	case 1:
		delete(root, "backend.tf")
		root["app.tf"] = testkit.Call("app", "../../modules/app")
		t.put("modules/app", libraryModule())
	default:
		root = withDependency(d, root)
	}
	t.put(dir, root)
	return t
}

func unitText(d dice, source string, includes bool) string {
	text := fmt.Sprintf("terraform {\n  source = %q\n%s}\n%s", source, pick(d, "", "", "", applyHook, applyHook, echoHook, idleHook), inputsLine)
	if includes {
		included := fmt.Sprintf(pick(d, `find_in_parent_folders("%s")`, `"../../%s"`), includedFile)
		return "include \"root\" {\n  path = " + included + "\n}\n" + text
	}
	return text
}

// generatingPin returns settings that replace the constraint of a unit's source.
func generatingPin(constraint string) string {
	return "generate \"pins\" {\n  path      = \"pins_override.tf\"\n  if_exists = \"overwrite\"\n  contents  = <<EOF\n" + testkit.Child(widget, constraint) + "EOF\n}\n"
}

func localUnits(d dice, area string) tree {
	t := tree{}
	module := libraryModule()
	if d.chance(40) {
		module = withDependency(d, module)
	}
	t.put("modules/app", module)
	includes := d.chance(60)
	if includes && d.chance(60) {
		t[includedFile], t["current.hcl"] = linkMark+"current.hcl", linkMark+"v1.hcl"
		t["v1.hcl"], t["v2.hcl"] = generatingPin("~> 2.4"), generatingPin("~> 2.6")
	} else if includes {
		t[includedFile] = generatingPin("~> 2.4")
	}
	t["live/prod/"+unitFile] = identity(area, "unit") + unitText(d, "../../modules//app", includes)
	t[testkit.LockOf(pick(d, "live/prod", "live/prod", "live/prod", "modules/app"))] = ""
	return t
}

func remoteUnit(d dice, area string) tree {
	text := unitText(d, remote{unitSource, "1.0.0"}.source(), false)
	return tree{"live/prod/" + unitFile: identity(area, "unit") + text, testkit.LockOf("live/prod"): ""}
}

func stackUnit(name string) string {
	return fmt.Sprintf("unit %[1]q {\n  source = \"../../catalog/app\"\n  path   = %[1]q\n}\n", name)
}

func stackOfUnits(d dice, area string) tree {
	template := tree{unitFile: identity(area, "template") + inputsLine, "versions.tf": testkit.Child(widget, "~> 2.4"), testkit.Lock: ""}
	if d.chance(30) {
		template = withDependency(d, template)
	}
	t := tree{"live/prod/" + stackFile: identity(area, "stack") + stackUnit("one")}
	t.put("catalog/app", template)
	return t
}

func strayLock(d dice, area string) tree {
	t := tree{testkit.LockOf("envs/old"): ""}
	t.put("envs/prod", plainRoot(d, area, "prod"))
	return t
}

// likeRoots are too many to tell apart by their files or names, and have no lock.
func likeRoots(dice, string) tree {
	t := tree{}
	for i := range 51 {
		t.put(fmt.Sprintf("r%02d/envs/app", i), tree{"main.tf": backendBlock + testkit.Child(widget, "~> 2.4")})
	}
	return t
}
