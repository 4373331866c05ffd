package oracle

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/tf/provider"
)

func declaring(entries string) string {
	return "terraform {\n  required_providers {\n" + entries + "\n  }\n}\n"
}

func passing(name, providers string) string {
	return fmt.Sprintf("module %q {\n  source = \"../%s\"\n  providers = { %s }\n}\n", name, name, providers)
}

func usingProvider(reference string) string {
	return "resource \"other_x\" \"a\" {\n  for_each = toset([\"k\"])\n  provider = " + reference + "\n}\n"
}

// validityCases are the configurations at the edge of what init accepts.
func validityCases() map[string]files {
	const (
		main, child = "root/main.tf", "m/main.tf"
		widget      = `widget = { source = "acme/widget" }`
		gadget      = `gadget = { source = "acme/gadget" }`
		aliased     = `widget = { source = "acme/widget", configuration_aliases = [widget.west] }`
		nullAlias   = "provider \"null\" {\n  alias = \"a\"\n}\n"
	)
	sourced := func(expression string) files {
		return files{main: "module \"m\" {\n  source = " + expression + "\n}\n", child: declaring(widget)}
	}
	return map[string]files{
		"required_providers at the top":         {main: "required_providers {\n" + widget + "\n}\n"},
		"required_providers at the top of JSON": {main + ".json": `{"required_providers": {}}`},
		"an unknown built-in provider":          {main: declaring(`x = { source = "terraform.io/builtin/x" }`)},
		"an overridden unknown built-in":        {main: declaring(`widget = { source = "terraform.io/builtin/x" }`), "root/override.tf": declaring(widget)},

		"an alias that is passed":          {main: declaring(widget) + passing("m", "widget.west = widget"), child: declaring(aliased)},
		"an alias in quotes":               {main: declaring(widget) + passing("m", `"widget.west" = "widget"`), child: declaring(aliased)},
		"an alias that is not passed":      {main: declaring(widget) + passing("m", "widget = widget"), child: declaring(aliased)},
		"an alias with no providers":       {main: "module \"m\" {\n  source = \"../m\"\n}\n", child: declaring(aliased)},
		"an alias of the root":             {main: declaring(aliased)},
		"an alias that the child sets up":  {main: passing("m", ""), child: declaring(aliased) + "provider \"widget\" {\n  alias = \"west\"\n  a = 1\n}\n"},
		"an alias that an override passes": {main: declaring(widget) + passing("m", ""), "root/override.tf": passing("m", "widget.west = widget"), child: declaring(aliased)},
		"an alias that an override leaves": {main: declaring(widget) + passing("m", "widget.west = widget"), "root/override.tf": passing("m", ""), child: declaring(aliased)},
		"an alias passed in JSON": {
			main: declaring(widget), "root/m.tf.json": `{"module": {"m": {"source": "../m", "providers": {"widget.west": "widget"}}}}`, child: declaring(aliased),
		},
		"an alias of null": {main: nullAlias + passing("m", "null.b = null.a"), child: declaring(`null = { configuration_aliases = [null.b] }`)},

		"another type":                       {main: declaring(gadget) + passing("m", "widget = gadget"), child: declaring(widget)},
		"another type, both declared":        {main: declaring(widget+"\n"+gadget) + passing("m", "widget = gadget"), child: declaring(widget)},
		"another type for an alias":          {main: declaring(widget+"\n"+gadget) + passing("m", "widget.west = gadget"), child: declaring(aliased)},
		"one type by two names":              {main: declaring(`w = { source = "ACME/widget" }`) + passing("m", "widget = w"), child: declaring(widget)},
		"a type that the child leaves out":   {main: declaring(widget) + passing("m", "widget = widget"), child: ""},
		"a type that the caller leaves out":  {main: passing("m", "widget = widget"), child: declaring(widget)},
		"a default type that both leave out": {main: passing("m", "aws = aws"), child: ""},
		"two default types":                  {main: passing("m", "aws = tls"), child: ""},
		"a name that only a sibling declares": {
			main: passing("m", "east = aws") + passing("n", "east = aws"), child: "", "n/main.tf": declaring(`east = { source = "hashicorp/aws" }`),
		},
		"a type that only a sibling declares": {
			main: declaring(widget) + passing("m", "widget = widget") + passing("n", "widget = widget"), child: "", "n/main.tf": declaring(widget),
		},

		"provider = null":             {main: usingProvider("null")},
		"provider = null.a":           {main: nullAlias + usingProvider("null.a")},
		"provider = null.a in quotes": {main: nullAlias + usingProvider(`"null.a"`)},
		"tofu: provider = null.a[each.key]": {
			main: "provider \"null\" {\n  alias = \"a\"\n  for_each = toset([\"k\", \"l\"])\n}\n" + usingProvider("null.a[each.key]"),
		},
		"provider = a number":           {main: usingProvider("1")},
		"a constant provider version":   {main: "provider \"aws\" {\n  version = true ? \"1.0.0\" : \"2.0.0\"\n}\n"},
		"a provider version by a local": {main: "locals {\n  v = \"1.0.0\"\n}\nprovider \"aws\" {\n  version = local.v\n}\n"},

		"abspath in a source":          sourced(`abspath("${path.root}/../m")`),
		"abspath at a source's start":  sourced(`"${abspath("..")}/m"`),
		"abspath of an absent folder":  sourced(`abspath("../absent")`),
		"a source that is only a name": sourced(`".."`),
	}
}

func TestInvalidConfigIsWhatInitRefuses(t *testing.T) {
	forEachEngine(t, func(t *testing.T, w world) {
		engine := w.Engine(w.engine)
		for name, content := range validityCases() {
			if strings.HasPrefix(name, "tofu: ") && w.engine != provider.OpenTofu {
				continue
			}
			t.Run(name, func(t *testing.T) {
				c := w.checkout(t, content).withLock("")
				c.Write(files{rootDir + "/backend.tf": "terraform {\n  backend \"local\" {}\n}\n"})
				report := c.guard("fix")
				output, accepted := engine.Run(t, c.root(), "init", "-backend=false", "-lockfile=readonly")
				if !accepted && !slices.Contains(report.Rules("error"), "invalid-config") || accepted && report.Code != 0 {
					t.Fatalf("init accepted: %t\n%s\nlock-guard:\n%s", accepted, output, report.Stdout)
				}
				// Init may have failed only for the lock that fix did not write.
				if _, valid := engine.Run(t, c.root(), "init", "-backend=false"); valid != accepted {
					t.Errorf("the configuration is valid, but lock-guard said:\n%s", report.Stdout)
				}
			})
		}
	})
}
