package report

import (
	"crypto/sha256"
	"fmt"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// fingerprintOf names a finding by what it is about. Lines, versions and
// wording are left out, so an alert keeps its history while the cause lasts.
func fingerprintOf(f rules.Finding) string {
	return digest(fmt.Sprintf("%q %q %q %q", f.Rule, f.Pos.File, f.Provider, f.Subject))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

// rootPlaces holds a place that stands for each root: its lock, or else a line of its configuration.
type rootPlaces map[string]syntax.Pos

func rootPlacesOf(r Report) rootPlaces {
	places := rootPlaces{}
	for _, group := range r.Facts.Locks {
		for _, root := range group.Roots {
			places[root.Path] = root.Tree.Anchor
		}
	}
	for _, root := range r.Roots {
		if root.HasLock {
			places[root.Path] = syntax.Pos{File: root.LockPath()}
		}
	}
	return places
}

// of returns a finding's own place or, for the formats that demand one, that of one of its roots. It is zero if none has one.
func (p rootPlaces) of(f rules.Finding) syntax.Pos {
	place := f.Pos
	for i := 0; place.File == "" && i < len(f.Roots); i++ {
		place = p[f.Roots[i]]
	}
	return place
}
