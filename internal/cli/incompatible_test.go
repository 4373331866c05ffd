package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// bumpNet publishes two versions of a module, and moves the call in a folder from one to the other.
// The call's first argument is on line 4.
func bumpNet(w *world, dir string, old, next files, arguments string, others files) {
	w.Widget(four...)
	w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.0.0", Files: old})
	w.Registry.PublishModule(registrytest.Module{Source: "acme/net/aws", Version: "1.1.0", Files: next})
	calling := func(version string) files {
		return files{dir + "/net.tf": fmt.Sprintf("module \"net\" {\n  source  = \"acme/net/aws\"\n  version = %q\n%s\n}\n", version, arguments)}
	}
	w.Write(calling("1.0.0"))
	w.Write(others)
	w.StartBranch("topic")
	w.Write(calling("1.1.0"))
}

const (
	optionalA, requiredA = "variable \"a\" {\n  default = null\n}\n", "variable \"a\" {}\n"
	outputID             = "output \"id\" {\n  value = 1\n}\n"
)

func TestAModulesVariablesAgainstItsCall(t *testing.T) {
	for name, tc := range map[string]struct {
		old       string
		next      files
		arguments string
		others    files
		// at is empty if the call fits.
		at string
	}{
		"a passed one is gone":         {optionalA, files{"main.tf": "\n"}, "a = 1", nil, "prod/net.tf:4"},
		"an unused one is gone":        {optionalA, files{"main.tf": "\n"}, "count = 1\ndepends_on = []\nproviders = {}", nil, ""},
		"a new one is required":        {"\n", files{"main.tf": requiredA}, "", nil, "prod/net.tf:1"},
		"one loses its default":        {optionalA, files{"main.tf": requiredA}, "# a = 1", nil, "prod/net.tf:1"},
		"a required one is passed":     {optionalA, files{"main.tf": requiredA}, "a = null", nil, ""},
		"one moves to JSON":            {optionalA, files{"v.tf.json": `{"variable": {"a": {"default": null}}}`}, "", nil, ""},
		"an override gives a default":  {optionalA, files{"main.tf": requiredA, "override.tf": optionalA}, "", nil, ""},
		"only an override passes it":   {optionalA, files{"main.tf": requiredA}, "", files{"prod/override.tf": "module \"net\" {\n  a = 1\n}\n"}, "prod/net.tf:1"},
		"an override hides a gone one": {optionalA, files{"main.tf": "\n"}, "", files{"prod/override.tf.json": `{"module": {"net": {"//": "", "a": 1}}}`}, ""},
		"only OpenTofu has it":         {optionalA, files{"main.tf": "\n", "main.tofu": optionalA}, "a = 1", nil, "prod/net.tf:4"},
		"it never had it":              {"\n", files{"main.tf": "\n"}, "a = 1", nil, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			bumpNet(w, "prod", files{"main.tf": tc.old}, tc.next, tc.arguments, tc.others)
			for range 2 {
				// The second run reads the cache.
				if tc.at == "" {
					pull(w).Is(0).NeedsReview()
				} else {
					pull(w).Is(1, "error incompatible-module "+tc.at).Says(`"a"`, "stay on 1.0.0")
				}
			}
			w.JSON("check").Is(0)
		})
	}
}

func TestUsesOfAnOutputThatIsGone(t *testing.T) {
	local := func(expr string) files { return files{"prod/use.tf": "locals {\n  a = " + expr + "\n}\n"} }
	const counted, keyed = "count = 1", "for_each = toset([\"id\"])"
	for name, tc := range map[string]struct {
		arguments string
		files     files
		isUse     bool
	}{
		"plain":                 {"", local("module.net.id"), true},
		"a template":            {"", local(`"a-${module.net.id}"`), true},
		"an index":              {"", local(`module.net["id"]`), true},
		"an instance":           {counted, local("module.net[0].id"), true},
		"a splat":               {counted, local("module.net[*].id"), true},
		"a legacy splat":        {counted, local("module.net.*.id"), true},
		"a computed key":        {keyed, local("module.net[path.module].id"), true},
		"all values":            {keyed, local("values(module.net)[*].id"), true},
		"a loop":                {keyed, local("[for net in module.net : net.id]"), true},
		"a nested block":        {"", files{"prod/use.tf": "resource \"terraform_data\" \"a\" {\n  lifecycle { replace_triggered_by = [module.net.id] }\n}\n"}, true},
		"JSON":                  {"", files{"prod/use.tf.json": "{\"locals\":\n{\"a\": [\"${module.net.id}\"]}}"}, true},
		"an override":           {"", files{"prod/a.tf": "locals {\n  a = 1\n}\n", "prod/use_override.tf": local("module.net.id")["prod/use.tf"]}, true},
		"overridden":            {"", files{"prod/use.tf": local("module.net.id")["prod/use.tf"], "prod/override.tf": "locals {\n  a = 1\n}\n"}, false},
		"a comment":             {"", local("1 # module.net.id"), false},
		"a comment in JSON":     {"", files{"prod/use.tf.json": `{"locals": {"//": "${module.net.id}"}}`}, false},
		"a string":              {"", local(`"module.net.id $${module.net.id}"`), false},
		"try":                   {"", local("try(module.net.id, 1)"), false},
		"behind can":            {"", local("can(module.net.id) ? module.net.id : 1"), false},
		"can":                   {"", local("can(module.net.id)"), false},
		"a key of that name":    {keyed, local("module.net.id"), false},
		"another module":        {"", local("module.network.id"), false},
		"a field of what stays": {"", local("module.net.kept.id"), false},
		"a moved block":         {"", files{"prod/use.tf": "moved {\n  from = module.net.id.a\n  to = id.a\n}\n"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			kept := strings.ReplaceAll(outputID, "id", "kept")
			bumpNet(w, "prod", files{"main.tf": outputID + kept}, files{"main.tf": kept}, tc.arguments, tc.files)
			report := pull(w)
			if !tc.isUse {
				report.Is(0)
				return
			}
			if len(report.Findings) != 1 || !strings.HasPrefix(report.Findings[0].String(), "error incompatible-module prod/use") || report.Findings[0].Line != 2 {
				t.Error(report.Output)
			}
		})
	}
}

func TestABrokenCallInASharedOrUncalledModule(t *testing.T) {
	for name, others := range map[string]files{"shared": {"prod/lib.tf": call("lib", "../modules/lib")}, "uncalled": nil} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			bumpNet(w, "modules/lib", files{"main.tf": optionalA}, files{"main.tf": "\n"}, "a = 1", others)
			pull(w).Is(1, "error incompatible-module modules/lib/net.tf:4")
		})
	}
}

func TestACallThatMovesToAForkIsHeldAgainstIt(t *testing.T) {
	w := newWorld(t)
	bumpNet(w, "prod", files{"main.tf": optionalA}, files{"main.tf": optionalA}, "a = 1", nil)
	w.PublishModule("acme/fork/aws", "1.1.0", "\n", "")
	w.Write(files{"prod/net.tf": strings.Replace(w.Read("prod/net.tf"), "acme/net", "acme/fork", 1)})
	pull(w).Is(1, "error incompatible-module prod/net.tf:4").Says("stay on the old source")
}

func TestAModulesRowSaysWhatItDropsAndRequires(t *testing.T) {
	named := func(block, name string) string { return strings.Replace(block, `"a"`, `"`+name+`"`, 1) }
	for next, want := range map[string]string{
		named(requiredA, "c"):                        "drops 2 variables and 1 output, requires 1 more\n",
		requiredA + named(optionalA, "b") + outputID: "requires 1 more variable\n",
		optionalA + named(optionalA, "b"):            "drops 1 output\n",
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			bumpNet(w, "prod", files{"main.tf": optionalA + named(optionalA, "b") + outputID}, files{"main.tf": next}, "", nil)
			contains(t, w.Run("diff", "--since", "main").Stdout, want)
		})
	}
}

func TestADroppedOutputNeedsAReviewWhereItsUsesCannotBeFollowed(t *testing.T) {
	const keyed = "for_each = toset([\"a\"])"
	for _, tc := range []struct {
		arguments, expr string
		isSafe          bool
	}{
		{"", "module.net", false},
		{"", `lookup(module.net, "id")`, false},
		{"", "{ for name, value in module.net : name => value }", false},
		{"count = 1", "one(module.net).id", false},
		{keyed, "[for net in module.net : net]", false},
		{"", "[module.net.kept, module.net]", false},
		{"", "module.net.kept", true},
		{keyed, "module.net[path.module].kept", true},
		{keyed, "[for net in module.net : net.kept]", true},
		{keyed, "values(module.net)[*].kept", true},
	} {
		t.Run(tc.expr, func(t *testing.T) {
			w := newWorld(t)
			kept := strings.ReplaceAll(outputID, "id", "kept")
			bumpNet(w, "prod", files{"main.tf": outputID + kept}, files{"main.tf": kept}, tc.arguments, files{"prod/use.tf": "locals {\n  a = " + tc.expr + "\n}\n"})
			if report := pull(w).Is(0); tc.isSafe {
				report.NeedsReview()
			} else {
				report.NeedsReview("cannot be checked")
			}
		})
	}
}

func TestAUnitsSourceThatRequiresMoreNeedsAReview(t *testing.T) {
	w := newWorld(t)
	unit := func(version string) files {
		return files{"prod/terragrunt.hcl": "terraform {\n  source = \"tfr:///acme/net/aws?version=" + version + "\"\n}\n"}
	}
	for version, variables := range map[string]string{"1.0.0": optionalA, "1.0.1": "", "1.0.2": requiredA} {
		w.PublishModule("acme/net/aws", version, needsEngine(">= 1.5")+variables, "")
	}
	w.Write(unit("1.0.0"))
	w.StartBranch("topic")
	w.Write(unit("1.0.1"))
	pull(w).Is(0).NeedsReview()
	w.Write(unit("1.0.2"))
	pull(w).Is(0).NeedsReview("cannot be checked")
}
