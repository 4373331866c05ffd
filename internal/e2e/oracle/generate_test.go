package oracle

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// generator makes one random repository. It names no host but the two that the test registry stands in for.
type generator struct {
	world
	rand   *rand.Rand
	number int
	// favourite is the version that most constraints allow, so that most roots can be locked.
	favourite string
	// faulty says that one thing which the engines refuse is yet to be put in.
	faulty bool
	// published holds the files of the registry modules, to show with a failure.
	published files
}

func (w world) newGenerator(seed uint64, number int) *generator {
	g := &generator{world: w, rand: rand.New(rand.NewPCG(seed, uint64(number))), number: number, published: files{}}
	g.favourite, g.faulty = pick(g, versions...), g.chance(18)
	return g
}

func (g *generator) chance(percent int) bool { return g.rand.IntN(100) < percent }

func pick[T any](g *generator, choices ...T) T { return choices[g.rand.IntN(len(choices))] }

// slips reports whether the repository's fault goes here.
func (g *generator) slips() bool {
	slips := g.faulty && g.chance(5)
	g.faulty = g.faulty && !slips
	return slips
}

func (g *generator) localName() string { return pick(g, "aa", "bb", "cc", "d-d") }

func (g *generator) source() string {
	if g.slips() {
		return pick(g, "", "acme/terraform-provider-aa", "a/b/c/d", "acme/a_a", "acme/")
	}
	// OpenTofu cannot lock the default namespace on Terraform's host.
	return pick(g, "", "hashicorp/", "acme/", "Acme/", "acme-x/", "registry.terraform.io/acme/", "registry.opentofu.org:443/acme/") + g.localName()
}

func (g *generator) constraint() string {
	if g.slips() {
		return pick(g, "", "v1.0.0", ">=  1.0", "1.0,", "> 1 < 3", "^1.0", "== 1.0.0", "1.2.3.4", "*", "> 99", "1.x", "=> 1", "1.0.0, 2.0.0")
	}
	terms := make([]string, 1+g.rand.IntN(5)/3)
	for i := range terms {
		terms[i] = g.term()
	}
	return strings.Join(terms, pick(g, ", ", ",", " , "))
}

func (g *generator) term() string {
	favourite, _ := provider.ParseVersion(g.favourite)
	for {
		version := pick(g, pick(g, versions...), g.favourite)
		if !strings.Contains(version, "-") {
			version = strings.Join(strings.Split(version, ".")[:1+g.rand.IntN(3)], ".")
			version = pick(g, version, version, version, version, version, "0"+version, version+"+b")
		}
		term := version
		if operator := pick(g, "", "=", "!=", ">", ">=", ">=", "<", "<=", "~>", "~>"); operator != "" {
			term = operator + pick(g, " ", "") + version
		}
		if parsed, err := provider.ParseConstraints(term); err == nil && parsed.Admits(favourite) || g.chance(1) {
			return term
		}
	}
}

// repository returns a root and the modules that it may call. Calls go only to later modules.
func (g *generator) repository() files {
	repo := files{rootDir + "/backend.tf": "terraform {\n  backend \"local\" {}\n}\n"}
	dirs := []string{rootDir}
	for i := range g.rand.IntN(5) {
		dirs = append(dirs, pick(g, "modules/", rootDir+"/modules/", "modules/é [x]/")+"m"+strconv.Itoa(i))
	}
	for i, dir := range dirs {
		g.module(repo, dir, g.localSources(repo, dir, dirs[i+1:]), true)
	}
	if g.chance(25) {
		g.tests(repo)
	}
	return repo
}

func (g *generator) localSources(repo files, from string, dirs []string) []string {
	var sources []string
	for _, dir := range dirs {
		source := strings.Repeat("../", strings.Count(from, "/")+1) + dir
		switch {
		case g.slips():
			sources = append(sources, pick(g, "./absent", "modules/bare", "./", "."))
		case g.chance(10):
			repo[from+"/to-"+path.Base(dir)] = "-> " + source
			sources = append(sources, "./to-"+path.Base(dir))
		case g.chance(60):
			sources = append(sources, source)
		}
	}
	return sources
}

// registryModule publishes two versions of a module, and returns the arguments of a call.
func (g *generator) registryModule() []argument {
	name := fmt.Sprintf("acme/n%d-%d/aws", g.number, len(g.published))
	for _, version := range []string{"1.1.0", "2.0.0"} {
		content := files{}
		g.module(content, ".", []string{"./sub"}[:g.rand.IntN(2)], false)
		g.module(content, "sub", nil, false)
		g.Registry.PublishModule(registrytest.Module{Source: name, Version: version, Files: content})
		for file, text := range content {
			g.published[name+"@"+version+"/"+file] = text
		}
	}
	arguments := []argument{{"source", text(name + pick(g, "", "", "//sub"))}}
	if g.chance(70) {
		arguments = append(arguments, argument{"version", text(pick(g, "~> 1.0", "~> 1", "1.1.0", ">= 1, < 2", "!= 2.0.0", "v2.0.0"))})
	}
	return arguments
}

// tests adds a test that runs a module of its own. Its providers have names that no other module uses.
func (g *generator) tests(repo files) {
	entry := argument{"tt", object{{"source", text("acme/" + g.localName())}, {"version", text(g.constraint())}}}
	repo[rootDir+"/tests/setup/main.tf"] = native(requirements(entry), block{kind: "resource", labels: []string{"uu_x", "a"}})
	blocks := []block{{kind: "run", labels: []string{"a"}, blocks: []block{{kind: "module", arguments: []argument{{"source", text("./tests/setup")}}}}}}
	if g.chance(50) {
		blocks = slices.Insert(blocks, 0, block{kind: pick(g, "provider", "mock_provider"), labels: []string{"vv"}})
	}
	repo[rootDir+"/"+pick(g, "", "tests/", "tests/deeper/")+pick(g, "a.tftest.hcl", "a.tftest.hcl", "a.tofutest.hcl")] = native(blocks...)
}
