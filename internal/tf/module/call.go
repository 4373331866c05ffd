package module

import (
	"context"
	"path"
	"strconv"
	"strings"
)

// pendingCall is a call whose source is known, and whose module is yet to be found.
type pendingCall struct {
	caller *instance
	name   string
	kind   callKind
	test   bool
	// block is the line on which the call starts.
	block  position
	passed passedProviders
	// what names the call in messages, and shown is its source there.
	what, shown string
	// position is the line of the source, and versionPosition that of the version if there is one.
	position, versionPosition position
	source                    RemoteSource
	// comment follows the source on its line.
	comment string
	// bases are the folders from which a local source is tried.
	bases []location
	// loan is set for a local source that lies in another call's package.
	loan *loan
	// packageDir is set for a source that names a folder of the repository by its absolute path.
	packageDir string
}

// localPath returns a local source as a clean slash path.
func (p pendingCall) localPath() string {
	return path.Clean(strings.ReplaceAll(p.source.Text, `\`, "/"))
}

// names returns those of the calls that lead to this one, its own last.
func (p pendingCall) names() (names []string) {
	for _, call := range p.caller.chain() {
		names = append(names, call.Name)
	}
	return append(names, p.name)
}

// prepare evaluates the source and version of each call, and reports those that are invalid or unknown.
func (in *instance) prepare(calls []*call, bases []location, test bool) []pendingCall {
	prepared := make([]pendingCall, 0, len(calls))
	for _, c := range calls {
		next := pendingCall{caller: in, name: c.name, test: test, what: string(c.kind) + " " + strconv.Quote(c.name), position: c.source.position, bases: bases}
		next.kind, next.block, next.comment = c.kind, c.position, c.sourceComment
		if c.passed != nil {
			next.passed = *c.passed
		}
		if test {
			next.what = "the module of run " + strconv.Quote(c.name)
		}
		if problem := next.evaluate(c); problem != nil {
			in.report(*problem)
		} else {
			prepared = append(prepared, next)
		}
	}
	return prepared
}

func (p *pendingCall) evaluate(c *call) (problem *moduleProblem) {
	if !c.source.set {
		problem = new(invalid(c.position, "%s has no source", p.what))
		problem.unread, problem.kind = p.caller.module.partial, UnreadSource
		return problem
	}
	if p.source.Text, problem = p.caller.text(c.source, "the source of "+p.what); problem != nil {
		return new(problem.ofKind(UnreadSource))
	}
	if c.version != nil {
		p.versionPosition = c.version.position
		p.source.Version, problem = p.caller.text(*c.version, "the version of "+p.what)
		if problem != nil {
			return new(problem.ofKind(UnreadSource))
		}
	}
	if host, _, _ := strings.Cut(p.source.Text, "/"); strings.EqualFold(host, string(p.caller.walk.alias.Generic)) {
		p.source.Alias = p.caller.walk.alias
	}
	w := p.caller.walk
	if !isLocal(p.source.Text) {
		p.source.Dialect = w.dialect.Get(w.findDialect)
	}
	p.source.Foreign = p.position.pkg != "" || w.loader.isPrivate(p.position)
	p.shown = w.shown(p.source)
	if c.source.expr != nil && w.readEnvironment && !p.source.Foreign {
		p.shown = shownSource(strings.Trim(c.source.text, `"`))
	}
	if rest, isInside := strings.CutPrefix(p.source.Text, Top+"/"); isInside && len(w.root.Generated) > 0 {
		p.packageDir, _, _ = strings.Cut(strings.TrimSuffix("./"+rest, "/"), "//")
		p.source.Text, p.shown, p.bases = "./"+rest, "./"+path.Clean("./"+rest), []location{{w.loader.repository, "."}}
	}
	switch {
	case p.source.Text == "":
		return new(invalid(p.position, "the source of %s is empty", p.what))
	case p.source.Text == "." || p.source.Text == "..":
		return new(invalid(p.position, "the source of %s is not an address", p.what).withHint("write " + strconv.Quote(p.source.Text+"/")))
	case isAbsolute(p.source.Text):
		return new(unsupportedSource(p.position, "%s was not read: its source is an absolute path", p.what).withHint("use a path that starts with ./ or ../"))
	case p.kind == stackCall && p.source.Version != "":
		return new(unsupportedSource(p.position, "%s was not read: it comes from a registry of component configurations", p.what))
	case isLocal(p.source.Text) && p.source.Version != "":
		return new(invalid(c.version.position, "%s has a version, which only a registry's modules take", p.what).withHint("remove it"))
	}
	return nil
}

// instantiate finds the module of a call.
func (w *walk) instantiate(ctx context.Context, p pendingCall) (*instance, *moduleProblem) {
	child := &instance{
		walk: w, caller: p.caller, test: p.test, depth: p.caller.depth + 1, repositoryPos: p.caller.pos(p.position),
		call: Call{Name: p.name, Source: shared(p.shown), Pos: p.caller.pos(p.position)},
	}
	if isLocal(p.source.Text) {
		if problem := w.locateChild(child, p); problem != nil {
			return nil, problem
		}
	} else {
		found := w.fetch(ctx, p.source)
		w.remotes = append(w.remotes, w.remote(p, found))
		if found.err != nil {
			return nil, new(p.fetchProblem(found.err))
		}
		// The module is read all the same, so that its newest version can be pinned.
		if p.kind == componentCall && found.origin.Registry && p.source.Version == "" {
			p.caller.report(invalid(p.position, "%s has no version, which a stack needs for a registry's module", p.what).
				withHint("add one, or run `lock-guard fix --pin-modules`"))
		}
		child.at, child.call.Version = found.location, found.version
		w.enter(child.at)
	}
	if p.kind == stackCall {
		if child.module = child.at.stack(w.root.Engine); len(child.module.files) == 0 {
			return nil, new(unreadSource(p.position, "%s was not read: no *.tfcomponent.hcl file was found in %q", p.what, p.shown).
				withHint("fix the source"))
		}
		return child, nil
	}
	templated := w.root.Templated && child.at.sourceTree == w.loader.repository
	if ruby := child.at.sourceTree.folder(child.at.dir).ruby; templated && ruby != "" {
		w.unread = append(w.unread, Unread{Problem: RubyProblem(path.Join(child.at.dir, ruby))})
	}
	child.module = child.at.sourceTree.module(moduleKey{dir: child.at.dir, engine: w.root.Engine, templated: templated})
	return child, nil
}
