// Package versiontext tells whether a change to a file alters nothing but versions. A change that
// does may be merged with no review, so whatever is in doubt counts as something else.
//
// Each side's syntax tree gives the places that hold a version. The two sides must have the same
// places, and the same bytes between them. Where a place differs, both texts must consist of
// characters that can neither end it nor mean anything but a version.
package versiontext

import (
	"bytes"
	"regexp"
	"strings"
)

// Kind says what a version is of.
type Kind int

// The kinds of version.
const (
	// ProviderConstraint is the version of a required_providers entry or of a provider block.
	ProviderConstraint Kind = iota + 1
	// ModuleVersion is the version of a module or component, or the version= of a tfr:// source.
	ModuleVersion
	// Ref is the ref= of a source.
	Ref
)

// Edit is one version that has changed. If only the comment after a source has, From equals To.
type Edit struct {
	// Line is the version's line after the change.
	Line     int
	Kind     Kind
	From, To string
}

// Edits returns, in order, the versions that differ between two texts of the file called name, and whether
// nothing else does. If something else does, there are no edits. A nil text stands for an absent file.
func Edits(name string, before, after []byte) (edits []Edit, only bool) {
	if bytes.Equal(before, after) {
		return nil, (before == nil) == (after == nil)
	}
	old, changed := split(name, before), split(name, after)
	if len(old.places) != len(changed.places) || old.rest != changed.rest {
		return nil, false
	}
	for i, from := range old.places {
		to := changed.places[i]
		if !from.mayBecome(to) {
			return nil, false
		}
		if from.version != to.version || from.comment != to.comment {
			edits = append(edits, Edit{Line: to.line, Kind: to.kind, From: from.version, To: to.version})
		}
	}
	return edits, true
}

// text is a file, cut at its versions.
type text struct {
	places []cut
	// rest follows the last place.
	rest string
}

// cut is a version and what leads up to it. Its strings follow one another in the file.
type cut struct {
	kind                            Kind
	line                            int
	lead, version, between, comment string
}

// split gives a file that does not parse no places.
func split(name string, src []byte) text {
	whole := string(src)
	var cuts []cut
	done, line := 0, 1
	for _, p := range placesIn(name, src) {
		if p.version.start < done {
			return text{rest: whole}
		}
		line += strings.Count(whole[done:p.version.start], "\n")
		cuts = append(cuts, cut{
			kind: p.kind, line: line, lead: whole[done:p.version.start], version: p.version.in(whole),
			between: whole[p.version.end:p.comment.start], comment: p.comment.in(whole),
		})
		line += strings.Count(whole[p.version.start:p.comment.end], "\n")
		done = p.comment.end
	}
	return text{places: cuts, rest: whole[done:]}
}

func (c cut) mayBecome(other cut) bool {
	if c.kind != other.kind || c.lead != other.lead || c.between != other.between {
		return false
	}
	versionsAreSafe := c.version == other.version || c.kind.allows(c.version) && c.kind.allows(other.version)
	return versionsAreSafe && commentMayBecome(c.comment, other.comment)
}

var (
	constraintText = regexp.MustCompile(`^[ <>=!~v]*[0-9][0-9A-Za-z .,<>=!~+-]*$`)
	refText        = regexp.MustCompile(`^\w[\w.+-]*(/\w[\w.+-]*)*$`)
	// A comment may lie in a template of Terragrunt's or Terraspace's, so it holds nothing that opens a sequence there.
	commentText = regexp.MustCompile(`^([ \t]*(?:#|//|/\*))[\w .,:;=@+/()#~<>!?&'\[\]-]*(?:\*/)?$`)
)

func (k Kind) allows(version string) bool {
	if k == Ref {
		return refText.MatchString(version) && !strings.Contains(version, "..")
	}
	return constraintText.MatchString(version)
}

// commentMayBecome lets a comment come, go or change its words. One that stays keeps its marker and the space before it.
func commentMayBecome(from, to string) bool {
	if from == to {
		return true
	}
	old, changed := commentText.FindStringSubmatch(from), commentText.FindStringSubmatch(to)
	switch {
	case from == "":
		return changed != nil
	case to == "":
		return old != nil
	}
	return old != nil && changed != nil && old[1] == changed[1]
}
