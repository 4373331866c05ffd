package rules

import "github.com/org/lock-guard/internal/tf/provider"

// Key is one thing that a finding says, whatever line it stands on: that a rule
// is broken in a root, for a provider and a platform.
type Key struct {
	Rule     ID
	Root     string
	Provider provider.Address
	Platform provider.Platform
	Subject  string
	// nth counts the platforms that are missing but cannot be named.
	nth int
}

// Keys returns all that f says.
func (f Finding) Keys() []Key {
	roots := f.Roots
	if len(roots) == 0 {
		roots = []string{""}
	}
	var keys []Key
	for _, root := range roots {
		key := Key{Rule: f.Rule, Root: root, Provider: f.Provider, Subject: f.Subject}
		if len(f.Platforms) == 0 && f.Shortfall == 0 {
			keys = append(keys, key)
		}
		for _, platform := range f.Platforms {
			named := key
			named.Platform = platform
			keys = append(keys, named)
		}
		for key.nth = 1; key.nth <= f.Shortfall; key.nth++ {
			keys = append(keys, key)
		}
	}
	return keys
}

// KeySet holds all that some findings say.
type KeySet map[Key]bool

// KeysOf gathers the keys of findings.
func KeysOf(findings []Finding) KeySet {
	set := KeySet{}
	for _, f := range findings {
		for _, key := range f.Keys() {
			set[key] = true
		}
	}
	return set
}

// Share returns how many of f's keys are in the set, and how many it has.
func (s KeySet) Share(f Finding) (held, all int) {
	keys := f.Keys()
	for _, key := range keys {
		if s[key] {
			held++
		}
	}
	return held, len(keys)
}
