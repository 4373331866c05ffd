package module

import (
	"cmp"
	"slices"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// UnreadKind says what sort of thing could not be read.
type UnreadKind uint8

// The kinds of unread part.
const (
	// UnreadText is anything that is not the source of a module, such as a hook, a generated file or an expression.
	UnreadText UnreadKind = iota
	// UnreadSource is the source or version of a module call, a unit's source or a stack's template
	// that could not be determined, fetched or read.
	UnreadSource
	// UnsupportedSource is a source of a kind that is never downloaded or followed, such as S3 or a path out of the repository.
	UnsupportedSource
)

// Unread is something that could not be read, though the engine may well read it.
type Unread struct {
	syntax.Problem
	Kind UnreadKind
	// Outage says that a second run could cure it: a host was down, failed or limited its rate, or time ran out.
	Outage bool
}

// UnreadTexts returns problems as unread parts of the kind UnreadText.
func UnreadTexts(problems ...syntax.Problem) []Unread {
	var parts []Unread
	for _, problem := range problems {
		parts = append(parts, Unread{Problem: problem})
	}
	return parts
}

// SortedUnread sorts parts in place by position and text, and drops those that repeat.
func SortedUnread(parts []Unread) []Unread {
	slices.SortFunc(parts, func(a, b Unread) int { return cmp.Or(a.Compare(b.Problem), cmp.Compare(a.Kind, b.Kind)) })
	return slices.Compact(parts)
}
