package terragrunt

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/repo/treefs"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/syntax"
)

const whatSource = "which module the unit is built from"

func (e *evaluation) readSource(layers []*scope) {
	layer, expr := setting(layers, func(f *file) hclsyntax.Expression { return f.within("terraform", "source") })
	if expr == nil {
		return
	}
	source, why := layer.text(expr)
	if e.unit.HasSource = source != ""; !e.unit.HasSource {
		return
	}
	pos := syntax.At(expr.Range())
	local, query, isLocal := cutLocal(source)
	if isLocal && !strings.Contains(local, module.UnknownText) {
		e.unit.SourceDir = e.localSource(local, pos)
	}
	switch {
	case why != nil:
		e.unread(whatSource, why)
	case strings.HasPrefix(source, "tfr:"):
		e.unit.Root.Source = &module.Source{Remote: registrySource(source), Pos: pos}
	case !isLocal:
		e.unit.Root.Source = &module.Source{Remote: module.RemoteSource{Text: source}, Pos: pos, Comment: layer.file.sourceComment}
	case !slices.Contains([]string{"", "HEAD", "main", "master"}, query.Get("ref")) && e.unit.SourceDir != "":
		// The folder's present files may need other providers than they did at that commit.
		e.unread(whatSource, &syntax.Problem{
			Pos:     pos,
			Message: "the source names another commit of this repository, by a local path",
			Hint:    "give the repository's URL in place of the path, and that commit is fetched",
		})
	case e.unit.SourceDir != "" && e.unit.SourceDir != e.unit.Root.Dir:
		e.unit.Root.Source = &module.Source{Dir: e.unit.SourceDir, Pos: pos}
	}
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

// localSource returns the source's link-free folder, or "" if it lies outside the repository.
func (e *evaluation) localSource(local string, pos syntax.Pos) string {
	dir, err := locate(e.unit.Root.Dir, local)
	if err != nil {
		e.unread(whatSource, &syntax.Problem{Pos: pos, Message: "the source is outside the repository", Hint: "give it as a git or registry address"})
		return ""
	}
	// Whoever reads the module reports a folder that is absent.
	if resolved, err := treefs.Resolve(e.files, dir); err == nil && resolved != dir {
		for above := dir; above != "."; above = path.Dir(above) {
			if e.isListed(above) {
				e.reads[above] = true
			}
		}
		return resolved
	}
	return dir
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
	return module.RemoteSource{Text: address, Version: query.Get("version")}
}
