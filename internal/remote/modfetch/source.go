package modfetch

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"

	svchost "github.com/hashicorp/terraform-svchost"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

// origin is where a package comes from.
type origin interface {
	// key is the same for all spellings of one package, and may hold credentials.
	key() string
	// String holds no credentials.
	String() string
}

// source is a package and a folder in it.
type source struct {
	origin origin
	// subdir is clean, "." for the top, and may be a glob.
	subdir string
}

// call is a parsed module call.
type call struct {
	source
	versions versionRange
	engine   provider.Engine
	// masked says that its path may not be shown or stored.
	masked bool
	// literalSubdir says that the tool expands no glob in it.
	literalSubdir bool
	// doubt says why a source that names a package is not fetched.
	doubt error
}

// name is the package's address as it may be shown.
func (c call) name() string {
	name := c.origin.String()
	if !c.masked {
		return name
	}
	_, query, _ := strings.Cut(name, "?")
	return strings.TrimSuffix(safetext.Masked(name)+"?"+query, "?")
}

// isOnlyAName reports whether an origin's path cannot be a credential, whoever wrote it.
func isOnlyAName(o origin) bool {
	switch o := o.(type) {
	case registryOrigin:
		return true
	case gitOrigin:
		return safetext.IsRepositoryName(o.url)
	}
	return false
}

// shownLocation words an address that a host gave.
func shownLocation(location string) string {
	parsed, err := dialect{}.parseAddress(location)
	if err == nil && isOnlyAName(parsed.origin) {
		return parsed.origin.String()
	}
	return safetext.Masked(location)
}

type registryOrigin struct {
	// ModulePackage is on the host that is asked.
	tfaddr.ModulePackage
	// generic is the generic host that the call names in place of that one, if it does.
	generic svchost.Hostname
}

func (r registryOrigin) key() string { return "registry " + r.String() }

// unsupportedOrigin is a kind of source that only the engines download.
type unsupportedOrigin struct{ kind, address string }

func (u unsupportedOrigin) key() string    { return u.kind + " " + u.address }
func (u unsupportedOrigin) String() string { return u.kind + "::" + safetext.Address(u.address) }

const sourceHint = "a local path starts with ./ or ../, a registry address is [HOST/]NAMESPACE/NAME/SYSTEM, and a git URL starts with git::"

const subdirHint = "a subdirectory goes before the query, as in repo.git//dir?ref=v1"

func parseCall(remote module.RemoteSource, engine provider.Engine) (call, error) {
	d, c := dialects[remote.Dialect], call{engine: engine}
	var err error
	c.source, err = d.parseSource(remote.Text, engine)
	if err != nil && remote.Dialect == module.AnyEngine {
		if older, refusal := dialects[module.OldEngine].parseSource(remote.Text, engine); refusal == nil {
			c.source, err = older, nil
			c.doubt = unread("only releases of the engine before 1.10 take a subdirectory after the query", subdirHint)
		}
	}
	if err != nil {
		return call{}, err
	}
	_, isRegistry := c.origin.(registryOrigin)
	c.masked, c.literalSubdir = remote.Foreign && !isOnlyAName(c.origin), d.literalSubdir || isRegistry
	if page, isWeb := c.origin.(httpOrigin); isWeb && d.savesPages && page.isFile() {
		c.doubt = neverFetched("Terragrunt saves it as one file, since it is no archive", "put git:: before a git URL, ?archive=zip after an archive's, or a slash after a page's")
	}
	if remote.Version == "" {
		return c, nil
	}
	if !isRegistry {
		return call{}, invalid("only a registry module can have a version", "remove the version; a git source takes ?ref=TAG")
	}
	c.versions, err = d.versions.parse(remote.Version, engine)
	return c, err
}

// resolveCall is parseCall with a generic host replaced by the one that it stands for.
func (f *Fetcher) resolveCall(remote module.RemoteSource, engine provider.Engine) (call, error) {
	c, err := parseCall(remote, engine)
	if o, isRegistry := c.origin.(registryOrigin); isRegistry && o.Host == remote.Alias.Generic {
		o.generic, o.Host = o.Host, f.config.Registry.Resolve(engine, o.Host, remote.Alias)
		c.origin = o
	}
	return c, err
}

func (d dialect) parseSource(text string, engine provider.Engine) (source, error) {
	address, err := tfaddr.ParseModuleSource(text)
	// GitLab has a module registry too, which a tool that knows its shorthand cannot name in this way.
	if err != nil || d.isForge(address.Package.Host.String()) {
		return d.parseAddress(text)
	}
	if written, _ := SplitSubdir(text); strings.Count(written, "/") == 2 {
		address.Package.Host = engine.DefaultHost()
	}
	subdir, err := cleanSubdir(address.Subdir)
	return source{registryOrigin{ModulePackage: address.Package}, subdir}, err
}

var (
	forcedKind = regexp.MustCompile(`(?s)^([A-Za-z0-9]+)::(.+)$`)
	webAddress = regexp.MustCompile(`(?is)^https?://(([^/]+)/.*)$`)
)

// parseAddress reads a source that is not a registry's.
func (d dialect) parseAddress(text string) (source, error) {
	if match := webAddress.FindStringSubmatch(text); match != nil && d.dropsScheme && d.isForge(match[2]) {
		text = match[1]
	}
	address, subdir := SplitSubdir(text)
	kind := ""
	if match := forcedKind.FindStringSubmatch(address); match != nil {
		kind, address = match[1], match[2]
	}
	detected, address, innerDir := d.expandShorthand(address)
	// The tools escape this folder, and with it a glob or a query that they have taken for a part of it.
	if isGlob(innerDir) {
		return source{}, invalid("this tool takes a glob or a query there for a part of the folder's name", "put two slashes before the subdirectory, and that before the query")
	}
	if innerDir != "" && d.mayLoseSubdir {
		return source{}, unread("not every release of Terragrunt finds that subdirectory in a stack", subdirHint)
	}
	if kind == "" {
		kind = detected
	}
	subdir, err := cleanSubdir(path.Join(innerDir, subdir))
	if err != nil {
		return source{}, err
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme == "" {
		return source{}, invalid("it is not an address of a module", sourceHint)
	}
	if strings.Contains(parsed.RawQuery, "@") && !strings.Contains(safetext.Address(address), parsed.Host) {
		return source{}, invalid("its password holds a question mark, so a part of it would be taken for the host", "write that as %3F, or keep the login in .netrc")
	}
	if kind == "" {
		kind = parsed.Scheme
	}
	var o origin
	switch kind {
	case "git":
		o, err = d.parseGitOrigin(parsed)
	case "http", "https":
		o, err = parseHTTPOrigin(parsed)
	case "ssh", "github.com", "bitbucket.org":
		err = invalid("it is not an address of a module", sourceHint)
	default:
		o = unsupportedOrigin{kind, address}
	}
	return source{o, subdir}, err
}

// SplitSubdir takes out what follows "//". A query stays with the package.
func SplitSubdir(text string) (address, subdir string) {
	address, query, hasQuery := strings.Cut(text, "?")
	start := 0
	if scheme := strings.Index(address, "://"); scheme >= 0 {
		start = scheme + len("://")
	}
	if at := strings.Index(address[start:], "//"); at >= 0 {
		address, subdir = address[:start+at], address[start+at+len("//"):]
	}
	if hasQuery {
		address += "?" + query
	}
	return address, subdir
}

func cleanSubdir(subdir string) (string, error) {
	if subdir = path.Join(".", subdir); subdir == ".." || strings.HasPrefix(subdir, "../") {
		return "", invalid(fmt.Sprintf("the subdirectory %q leads out of the package", subdir), "")
	}
	return subdir, nil
}

// depth counts the elements of a clean subdirectory.
func depth(subdir string) int {
	if subdir == "." {
		return 0
	}
	return strings.Count(subdir, "/") + 1
}

var (
	scpAddress = regexp.MustCompile(`^git@([^:/]+):/?(.+)$`)
	drivePath  = regexp.MustCompile(`^[A-Za-z]:[\\/]`)
)

// expandShorthand turns the addresses that the tool recognises without a scheme into URLs.
func (d dialect) expandShorthand(text string) (kind, address, subdir string) {
	base, query, hasQuery := strings.Cut(text, "?")
	if hasQuery {
		query = "?" + query
	}
	host, rest, _ := strings.Cut(base, "/")
	scp := scpAddress.FindStringSubmatch(base)
	switch {
	case drivePath.MatchString(base), strings.HasPrefix(base, "/"):
		return "file", "file:///" + strings.TrimPrefix(strings.ReplaceAll(base, `\`, "/"), "/") + query, ""
	case scp != nil:
		return "git", "ssh://git@" + scp[1] + "/" + scp[2] + query, ""
	case host == "ssh:" && d.knowsSSH:
		return "git", text, ""
	case strings.Contains(host, ":"):
	case d.isForge(host):
		if d.cutsQuery && host != "bitbucket.org" {
			rest, query = rest+query, ""
		}
		if parts := strings.SplitN(rest, "/", 3); len(parts) >= 2 {
			name, _, _ := strings.Cut(parts[1], "?")
			repository := "https://" + host + "/" + parts[0] + "/" + strings.TrimSuffix(name, ".git") + ".git"
			return "git", repository + parts[1][len(name):] + query, strings.Join(parts[2:], "")
		}
	case strings.HasSuffix(host, "googleapis.com"):
		return "gcs", "https://www.googleapis.com/" + rest + query, ""
	case strings.HasSuffix(host, ".amazonaws.com"):
		if bucket, endpoint, _ := strings.Cut(host, "."); strings.Count(host, ".") > 2 {
			return "s3", "https://" + endpoint + "/" + bucket + "/" + rest + query, ""
		}
		return "s3", "https://" + base + query, ""
	}
	return "", text, ""
}
