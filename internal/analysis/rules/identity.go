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
	// nth counts the platforms, so that those which cannot be named can be compared too.
	nth int
}

// Folders returns the Roots or, for a finding that has none, one empty name.
func (f Finding) Folders() []string {
	if len(f.Roots) == 0 {
		return []string{""}
	}
	return f.Roots
}

// Keys returns all that f says.
func (f Finding) Keys() []Key {
	var keys []Key
	for _, root := range f.Folders() {
		key := Key{Rule: f.Rule, Root: root, Provider: f.Provider, Subject: f.Subject}
		if len(f.Platforms) == 0 && f.Shortfall == 0 {
			keys = append(keys, key)
		}
		for _, platform := range f.Platforms {
			named := key
			named.Platform = platform
			keys = append(keys, named)
		}
		for key.nth = 1; key.nth <= len(f.Platforms)+f.Shortfall; key.nth++ {
			keys = append(keys, key)
		}
	}
	return keys
}

// Claims returns what f says of one root, to match with the other side of a change.
func (f Finding) Claims(root string) (keys []Key) {
	f.Roots = []string{root}
	if f.Effect.Identity == nil {
		return f.Keys()
	}
	for _, f.Subject = range f.Effect.Identity {
		keys = append(keys, f.Keys()...)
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

// Add records that f holds in a root.
func (s KeySet) Add(f Finding, root string) {
	s[Key{Rule: f.Rule, Root: root, Provider: f.Provider, Subject: f.Subject}] = true
}

// Has reports whether Add has recorded a finding like f in a root.
func (s KeySet) Has(f Finding, root string) bool {
	return s[Key{Rule: f.Rule, Root: root, Provider: f.Provider, Subject: f.Subject}]
}
