package modfetch

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/repo/git"
	"github.com/org/lock-guard/internal/tf/module"
)

const (
	tagPrefix    = "refs/tags/"
	branchPrefix = "refs/heads/"
)

// versionTag splits a tag such as vpc/v1.2.3 into the prefix that names a series, and a version.
var versionTag = regexp.MustCompile(`^(|.*?[/_-])(v\d+(?:\.\d+)*(?:[-+].+)?|\d+(?:\.\d+)+(?:[-+].+)?)$`)

// ClaimedTag looks up the tag that the comment of a call claims, with or without its "v".
// It returns the zero Tag if there is no claim or no such tag. The error is a *module.FetchError.
func (f *Fetcher) ClaimedTag(ctx context.Context, remote module.Remote) (module.Tag, error) {
	c, err := parseCall(remote.Source(), remote.Engine)
	if err != nil {
		return module.Tag{}, asFetchError(err)
	}
	g, isGit := c.origin.(gitOrigin)
	if !isGit || remote.Claim == "" {
		return module.Tag{}, nil
	}
	tags, err := f.listTags(ctx, g)
	if err != nil {
		return module.Tag{}, asFetchError(err)
	}
	name := claimedTag(tags, remote.Claim)
	if name == "" {
		return module.Tag{}, nil
	}
	return module.Tag{Name: name, Commit: string(tags[name].commit), Pinned: tags[name].isNamedBy(g.ref)}, nil
}

// Versions lists what is published of a call's package: a registry's versions, or the git tags that are
// versions of the call's own series. An archive has none. The error is a *module.FetchError.
func (f *Fetcher) Versions(ctx context.Context, remote module.Remote) (module.Versions, error) {
	c, err := f.resolveCall(remote.Source(), remote.Engine)
	if err != nil {
		return module.Versions{}, asFetchError(err)
	}
	switch o := c.origin.(type) {
	case registryOrigin:
		listed, err := f.listVersions(ctx, o, c.engine)
		if err != nil {
			return module.Versions{}, asFetchError(err)
		}
		return registryVersions(listed, c.versions), nil
	case gitOrigin:
		tags, err := f.listTags(ctx, o)
		if err != nil {
			return module.Versions{}, asFetchError(err)
		}
		return tagVersions(tags, o.ownTag(tags, remote)), nil
	}
	return module.Versions{}, nil
}

// tag is a commit, and for an annotated tag the object that leads to it.
type tag struct{ commit, object git.ObjectID }

// isNamedBy reports whether a full or short id leads to the tag's commit.
func (t tag) isNamedBy(ref string) bool {
	id := strings.ToLower(ref[strings.LastIndexByte(ref, 'g')+1:]) // What git describe prints ends in -gID.
	return id != "" && (strings.HasPrefix(string(t.commit), id) || strings.HasPrefix(string(t.object), id))
}

func (f *Fetcher) listTags(ctx context.Context, g gitOrigin) (map[string]tag, error) {
	if f.config.Offline {
		return nil, blocked("the run is offline, and the cache keeps no list of tags", "run without offline")
	}
	if err := f.admit(g); err != nil {
		return nil, err
	}
	refs, err := f.listRefs(ctx, g)
	tags := map[string]tag{}
	for ref, id := range refs {
		if name, isTag := strings.CutPrefix(ref, tagPrefix); isTag && !strings.HasSuffix(name, "^{}") {
			tags[name] = tag{commit: cmp.Or(refs[ref+"^{}"], id), object: id}
		}
	}
	return tags, err
}

// claimedTag returns the tag that a claim means, or "".
func claimedTag(tags map[string]tag, claim string) string {
	names := []string{claim}
	if parts := versionTag.FindStringSubmatch(claim); parts != nil {
		bare := strings.TrimPrefix(parts[2], "v")
		names = append(names, parts[1]+"v"+bare, parts[1]+bare)
	}
	for _, name := range names {
		if _, found := tags[name]; found {
			return name
		}
	}
	return ""
}

// ownTag returns the tag that a call names, or that points to its commit. The claimed tag goes before others.
func (g gitOrigin) ownTag(tags map[string]tag, remote module.Remote) string {
	if remote.Ref == module.RefTag {
		return strings.TrimPrefix(strings.TrimPrefix(g.ref, "refs/"), "tags/")
	}
	own := ""
	if remote.Ref == module.RefCommit {
		claimed := claimedTag(tags, remote.Claim)
		if tags[claimed].isNamedBy(g.ref) {
			return claimed
		}
		for name, t := range tags {
			if versionTag.MatchString(name) && t.isNamedBy(g.ref) {
				own = max(own, name)
			}
		}
	}
	return own
}

// release is a published version under the name that a call would give it.
type release struct {
	name    string
	version *version.Version
}

func registryVersions(listed []string, allowed versionRange) module.Versions {
	var releases []release
	for _, text := range listed {
		if v, err := version.NewVersion(text); err == nil {
			releases = append(releases, release{v.String(), v})
		}
	}
	versions := inOrder(releases)
	if newest := allowed.newest(listed); newest != nil {
		versions.Allowed = newest.String()
	}
	for _, text := range slices.Backward(versions.Published) {
		if text != versions.Allowed && allowed.newest([]string{text}) != nil {
			versions.Older = append(versions.Older, text)
		}
	}
	return versions
}

func tagVersions(tags map[string]tag, own string) module.Versions {
	series := ""
	if parts := versionTag.FindStringSubmatch(own); parts != nil {
		series = parts[1]
	}
	var releases []release
	for name := range tags {
		if parts := versionTag.FindStringSubmatch(name); parts != nil && parts[1] == series {
			if v, err := version.NewVersion(parts[2]); err == nil {
				releases = append(releases, release{name, v})
			}
		}
	}
	versions := inOrder(releases)
	if slices.Contains(versions.Published, own) {
		versions.Allowed = own
	}
	return versions
}

func inOrder(releases []release) module.Versions {
	slices.SortFunc(releases, func(a, b release) int { return cmp.Or(a.version.Compare(b.version), cmp.Compare(a.name, b.name)) })
	var versions module.Versions
	for _, r := range releases {
		if versions.Published = append(versions.Published, r.name); r.version.Prerelease() == "" {
			versions.Newest = r.name
		}
	}
	versions.Published = slices.Compact(versions.Published)
	return versions
}
