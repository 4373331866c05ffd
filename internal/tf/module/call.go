package module

import (
	"context"
	"strconv"
	"strings"
)

// pending is a call whose source is known, and whose module is yet to be found.
type pending struct {
	caller *instance
	name   string
	test   bool
	// what names the call in messages, and shown is its source there.
	what, shown string
	// site is the line of the source.
	site   site
	source RemoteSource
	// bases are the folders from which a local source is tried.
	bases []location
}

// prepare evaluates calls, and reports those that lead nowhere.
func (in *instance) prepare(calls []call, bases []location, test bool) []pending {
	var prepared []pending
	for _, c := range calls {
		next := pending{caller: in, name: c.name, test: test, what: "module " + strconv.Quote(c.name), site: c.source.site, bases: bases}
		if test {
			next.what = "the module of run " + strconv.Quote(c.name)
		}
		if failure := next.evaluate(c); failure != nil {
			in.report(*failure)
		} else {
			prepared = append(prepared, next)
		}
	}
	return prepared
}

func (p *pending) evaluate(c call) (failure *fault) {
	if !c.source.set {
		failure = new(invalid(c.site, "%s has no source", p.what))
		failure.unread = p.caller.module.partial
		return failure
	}
	if p.source.Text, failure = p.caller.text(c.source, "the source of "+p.what); failure != nil {
		return failure
	}
	if p.source.Version, failure = p.caller.text(c.version, "the version of "+p.what); failure != nil {
		return failure
	}
	if p.shown = shownSource(p.source.Text); c.source.expr != nil && p.caller.walk.readEnvironment {
		p.shown = shownSource(strings.Trim(c.source.text, `"`))
	}
	switch {
	case p.source.Text == "":
		return new(invalid(p.site, "the source of %s is empty", p.what))
	case p.source.Text == "." || p.source.Text == "..":
		return new(invalid(p.site, "the source of %s is no address", p.what).withHint("write " + strconv.Quote(p.source.Text+"/")))
	case isAbsolute(p.source.Text):
		return new(unread(p.site, "%s was not read: its source is an absolute path", p.what).withHint("use a path that starts with ./ or ../"))
	case isLocal(p.source.Text) && p.source.Version != "":
		return new(invalid(c.version.site, "%s has a version, which only a registry's modules take", p.what).withHint("remove it"))
	}
	return nil
}

// instantiate finds the module of a call.
func (w *walk) instantiate(ctx context.Context, p pending) (*instance, *fault) {
	child := &instance{
		walk: w, caller: p.caller, test: p.test, depth: p.caller.depth + 1, exit: p.caller.pos(p.site),
		call: Call{Name: p.name, Source: p.shown, Pos: p.caller.pos(p.site)},
	}
	if isLocal(p.source.Text) {
		var failure *fault
		if child.at, failure = w.locateLocal(p.bases, p); failure != nil {
			return nil, failure
		}
	} else {
		found := w.fetch(ctx, p.source)
		if found.err != nil {
			return nil, new(p.fetchFault(found.err))
		}
		child.at, child.call.Version = found.location, found.version
	}
	child.module = child.at.place.module(child.at.dir, w.root.Engine)
	return child, nil
}
