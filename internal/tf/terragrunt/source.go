package terragrunt

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const whatSource = "which module the unit is built from"

func (s *scope) readSource(layers []*scope) {
	if why := s.overriddenSource(syntax.Pos{File: s.file.name, Line: 1}, "SOURCE"); why != nil {
		s.unreadAs(module.UnreadSource, whatSource, why)
	}
	layer, expr := terraformSetting(layers, "source")
	if expr == nil {
		return
	}
	source, why := layer.text(expr)
	if s.unit.HasSource = source != ""; !s.unit.HasSource {
		return
	}
	pos := syntax.At(expr.Range())
	local, query, isLocal := cutLocal(source)
	// Only a stack rewrites a source.
	if s.copies != nil {
		why = cmp.Or(why, layer.rewrittenSource(layer.file.blocks["terraform"][0]))
	}
	isOwn := false
	if isLocal && !isUnknown(local) {
		s.unit.SourceDir, isOwn = s.localSource(local, pos)
	} else {
		why = cmp.Or(why, s.overriddenSource(pos, "SOURCE_MAP"))
	}
	switch {
	case why != nil:
		s.unreadAs(module.UnreadSource, whatSource, why)
	case !isLocal:
		s.unit.Root.Source = &module.Source{Remote: s.remoteSourceOf(source, module.TerragruntUnit), Pos: pos, Comment: layer.file.sourceComment}
		if layer, expr := terraformSetting(layers, "version"); expr != nil && strings.HasPrefix(source, "tfr:") {
			// The loader reports a version that is not known.
			if version, _ := layer.text(expr); version != "" {
				// Unlike the parameter, this is a constraint as in a module block.
				s.unit.Root.Source.Remote.Version, s.unit.Root.Source.Remote.Dialect = version, module.AnyEngine
			}
		}
	case !slices.Contains([]string{"", "HEAD", "main", "master"}, query.Get("ref")) && s.unit.SourceDir != "":
		s.unreadAs(module.UnsupportedSource, whatSource, otherCommit(pos))
	case s.unit.SourceDir != "" && !isOwn:
		s.unit.Root.Source = &module.Source{Dir: s.unit.SourceDir, Pos: pos}
	}
}

// downloadDir reads where the source is copied to, which matters only to a check of what is installed.
func (e *evaluation) downloadDir(layers []*scope) module.DownloadDir {
	layer, expr := setting(layers, func(f *file) hclsyntax.Expression { return f.attributes["download_dir"] })
	if expr == nil {
		return module.DownloadDir{}
	}
	text, why := layer.text(expr)
	dir, err := locate(e.unit.Root.Dir, text)
	switch {
	case why != nil || err != nil:
		return module.DownloadDir{IsUnknown: true}
	case text == "":
		return module.DownloadDir{}
	}
	return module.DownloadDir{Dir: relativePath(e.unit.Root.Dir, dir)}
}

// otherCommit says why a folder's present files cannot stand for a source: they may need other providers.
func otherCommit(pos syntax.Pos) *syntax.Problem {
	return &syntax.Problem{
		Pos:     pos,
		Message: "the source names another commit of this repository, by a local path",
		Hint:    "give the repository's URL in place of the path, and that commit is fetched",
	}
}

// remoteSourceOf leaves a source to the fetcher's parser. Only a registry's is spelt anew, since its host may come from the environment.
func (r *Reader) remoteSourceOf(source string, dialect module.Dialect) module.RemoteSource {
	if !strings.HasPrefix(source, "tfr:") {
		return module.RemoteSource{Text: source, Dialect: dialect}
	}
	if address, hasNoHost := strings.CutPrefix(source, "tfr:///"); hasNoHost {
		source = "tfr://" + r.env["TG_TF_DEFAULT_REGISTRY_HOST"] + "/" + address
	}
	return registrySource(source)
}

// remoteSource matches the spellings that Terragrunt downloads rather than copies.
var remoteSource = regexp.MustCompile(`^(\w+::|[a-zA-Z][\w+.-]+://|tfr:|[\w.-]+@[\w.-]+[:/]|(github\.com|gitlab\.com|bitbucket\.org|[\w.-]+\.(amazonaws|googleapis)\.com)/)`)

// cutLocal returns the path and the parameters of a source that is on the local disk.
func cutLocal(source string) (local string, query url.Values, isLocal bool) {
	rest, isGit := strings.CutPrefix(source, "git::")
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "file::"), "file://")
	// Any other repository, even one on this disk, is left to the fetcher.
	if remoteSource.MatchString(rest) || isGit && !strings.HasPrefix(rest, ".") && !strings.HasPrefix(rest, top) {
		return "", nil, false
	}
	local, parameters, _ := strings.Cut(rest, "?")
	query, _ = url.ParseQuery(parameters) // What is left of a malformed query still gives the ref.
	return local, query, true
}

// localSource returns the source's link-free folder, or "" if it lies outside the repository,
// and whether that is the unit's own.
func (e *evaluation) localSource(local string, pos syntax.Pos) (dir string, isOwn bool) {
	dir, err := locate(e.unit.Root.Dir, local)
	if err != nil {
		e.unreadAs(module.UnsupportedSource, whatSource, &syntax.Problem{Pos: pos, Message: "the source is outside the repository", Hint: "give it as a git or registry address"})
		return "", false
	}
	isOwn = dir == e.unit.Root.Dir
	if dir, err = e.stored(dir); err != nil || isFetched(dir) {
		if !isOwn {
			e.unreadAs(module.UnsupportedSource, whatSource, &syntax.Problem{Pos: pos, Message: "the source lies within a remote template", Hint: "give it as a git or registry address"})
		}
		return "", isOwn
	}
	// Whoever reads the module reports a folder that is absent.
	if resolved, err := e.follow(dir); err == nil {
		dir = resolved
	}
	return dir, isOwn || dir == e.unit.Root.Dir
}

// registrySource turns tfr://HOST/NAMESPACE/NAME/SYSTEM//SUBDIR?version=V, whose
// host may be empty, into the source and version of a module block.
func registrySource(source string) module.RemoteSource {
	address, parameters, _ := strings.Cut(strings.TrimLeft(strings.TrimPrefix(source, "tfr:"), "/"), "?")
	address, subdir, _ := strings.Cut(address, "//")
	address = strings.TrimSuffix(address, "/")
	if subdir = path.Join(".", subdir); subdir != "." {
		address += "//" + subdir
	}
	query, _ := url.ParseQuery(strings.ReplaceAll(parameters, "+", "%2B"))
	return module.RemoteSource{Text: address, Version: query.Get("version"), Dialect: module.TerragruntRegistry}
}
