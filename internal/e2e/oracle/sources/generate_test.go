package sources

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// source is what one tool is asked to install. Words in braces stand for a port or a commit.
type source struct {
	tool          tool
	text, version string
	// certain says that every host of it answers, so that "unread" is no answer.
	certain bool
}

func (s source) String() string {
	return strings.TrimSpace(string(s.tool) + " " + s.text + " " + s.version)
}

type generator struct{ *rand.Rand }

func (g generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

// mostly returns one of the usual choices three times in four.
func (g generator) mostly(usual []string, rare ...string) string {
	if g.IntN(4) > 0 {
		return g.oneOf(usual...)
	}
	return g.oneOf(rare...)
}

// generate returns different sources. Those of a smaller count are the start of a larger one's.
func generate(seed uint64, count int) (sources []source) {
	g, seen := generator{rand.New(rand.NewPCG(seed, 0))}, map[source]bool{}
	kinds := []func(tool) source{g.git, g.git, g.git, g.git, g.git, g.git, g.git, g.registry, g.registry, g.web}
	for len(sources) < count {
		next := kinds[g.IntN(len(kinds))](allTools[g.IntN(len(allTools))])
		if !seen[next] {
			seen[next], sources = true, append(sources, next)
		}
	}
	return sources
}

func (g generator) subdir() string {
	return g.mostly([]string{"", "", "//x", "//modules/a"},
		"//", "//.", "///x", "//x/", "//./x", "//modules//b", "//modules/../x", "//../x", "//absent", "//x.md", "//mod*/a", "//modules/*", "//x*", "//*", "//[x]")
}

func (g generator) git(by tool) source {
	repository := "acme/net" + g.oneOf("", ".git")
	address := g.mostly(
		[]string{"git::https://git.example.test/", "git::https://github.com/", "github.com/", "github.com/", "git@github.com:", "git::ssh://git@git.example.test/"},
		"git::github.com/", "git::git@git.example.test:", "git@git.example.test:/", "https://github.com/", "https://gitlab.com/", "gitlab.com/", "git::gitlab.com/",
		"me@git.example.test:", "git::me@git.example.test:", "ssh://git@git.example.test/", "git::ssh://git@git.example.test:", "git::git::https://github.com/")
	// These may be taken for a web page, a folder or another kind of source.
	doubtful := []string{"https://github.com/", "https://gitlab.com/", "gitlab.com/", "git::git::https://github.com/"}
	s := source{tool: by, certain: !slices.Contains(doubtful, address)}

	var parameters []string
	if g.IntN(8) > 0 {
		parameters = append(parameters, "ref="+g.ref())
	}
	if g.IntN(4) == 0 {
		parameters = append(parameters, "depth="+g.mostly([]string{"1"}, "2", "0", "-1", "x", ""))
		// Terragrunt's releases disagree about a depth.
		s.certain = s.certain && by != terragrunt
	}
	if g.IntN(10) == 0 {
		parameters = append(parameters, g.oneOf("tag=v1", "version=1.0.0", "branch=main", "Ref=v1", "flag", "sshkey=a2V5", "archive=false", "ref=v2"))
	}
	g.Shuffle(len(parameters), func(i, j int) { parameters[i], parameters[j] = parameters[j], parameters[i] })
	query := strings.TrimSuffix("?"+strings.Join(parameters, "&"), "?")

	switch subdir := g.subdir(); g.IntN(12) {
	case 0, 1:
		s.text = address + repository + query + subdir
		// Git may take such a ref for a path, and an archive of an unknown kind is left to the tools.
		s.certain = s.certain && !strings.Contains(subdir, "/../") && !strings.Contains(query, "archive=")
	case 2:
		// Only a shorthand knows where the repository's name ends.
		s.text, s.certain = address+repository+strings.TrimPrefix(subdir, "/")+query, false
	default:
		s.text = address + repository + subdir + query
	}
	return s
}

func (g generator) ref() string {
	return g.oneOf(
		"v1", "v1", "v2", "v2", "rel/v3", "rel%2Fv3", "tags/v1", "refs/tags/v2", "both",
		"main", "topic", "feature/x", "HEAD", "origin/topic", "refs/remotes/origin/topic", "refs/heads/main", "heads/main", "refs/heads/topic", "refs/heads/twin",
		"{light}", "{annotated}", "{older}", "{topic}", "{topic-older}", "{short older}", "{short topic}", "main~1",
		"{pull}", "{short pull}", "refs/pull/7/head", "pull/7/head", "absent", strings.Repeat("1", 40), "")
}

func (g generator) registry(by tool) source {
	name := g.mostly([]string{"acme/net/aws"}, "acme/git/aws", "acme/sub/aws", "acme/absent/aws")
	version := g.mostly([]string{"1.0.0", "1.1.0", "2.0.0"}, "v1.0.0", "1.0", "3.0.0-rc1", "9.0.0", "~> 1.0", "~> 1", ">= 1.0, < 2.0", "= 1.1.0", "latest")
	subdir := g.subdir()
	if by == terragrunt {
		// A source always has a version here, since Terragrunt's releases disagree about one that has none.
		address, query := "tfr://"+g.oneOf("", "{REGISTRY}")+"/"+name, "?version="+strings.ReplaceAll(version, " ", "%20")
		return source{tool: by, text: g.mostly([]string{address + subdir + query}, address+query+subdir)}
	}
	text := g.mostly([]string{"", "{REGISTRY}/"}, "registry.terraform.io/", "registry.opentofu.org/", "tfr:///") + name + subdir
	if g.IntN(12) == 0 {
		text += "?ref=v1"
	}
	return source{tool: by, text: text, version: g.mostly([]string{version}, "")}
}

func (g generator) web(by tool) source {
	address, query, _ := strings.Cut(g.mostly(
		[]string{"{FILES}/net.zip", "{FILES}/net?archive=zip", "{PAGES}/header", "{PAGES}/meta/", "{PAGES}/meta", "{PAGES}/large/header", "{PAGES}/large/meta"},
		"{FILES}/net.zip?ref=v1", "{FILES}/net.zip?archive=false", "{FILES}/net.zip?checksum=md5:"+strings.Repeat("0", 32), "{FILES}/net", "{FILES}/absent.zip", "{PAGES}/plain"), "?")
	address, query = g.mostly([]string{""}, "https::", "http::")+address, strings.TrimSuffix("?"+query, "?")
	subdir := g.subdir()
	return source{tool: by, text: g.mostly([]string{address + subdir + query}, address+query+subdir)}
}
