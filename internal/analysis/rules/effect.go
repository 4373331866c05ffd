package rules

import (
	"github.com/org/lock-guard/internal/analysis/gap"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Step is a step of a deployment. Whatever fails one also fails the lower ones, which come after it.
type Step int

// The steps.
const (
	Validate Step = iota + 1
	ReadOnlyInit
	Init
)

// Failure is a step that fails on some platforms.
type Failure struct {
	Step Step
	// Platforms are those that are known, and Unnamed counts further ones. With neither, it fails on all.
	Platforms []provider.Platform
	Unnamed   int
}

// Trust is how far an entry's hashes can be relied on. A higher one is worse.
type Trust int

// The levels of trust.
const (
	AllTrue Trust = iota
	SomeUnverified
	NoHashes
	OneFalse
)

// Discord is a way in which a folder disagrees with the engine that seems to run it. It may well fail a step, but that is not proved.
type Discord int

// The kinds of discord.
const (
	// LockAgainstSigns: every version file and project names the engine that the lock is not for.
	LockAgainstSigns Discord = iota + 1
	// WorkflowsAgainstConstraints: no version that the workflows install fits.
	WorkflowsAgainstConstraints
)

// Effect is what a finding means for the state of its folders.
type Effect struct {
	Fails []Failure
	// Trust is that of the provider's entry, or of the module that is the finding's Subject.
	Trust Trust
	// Discord is zero for most findings.
	Discord Discord
	// Gap is set for a finding that reports one.
	Gap *gap.Gap
	// Identity stands in for Subject when findings are matched with the base's. Each item must match. It is never shown.
	Identity []string
	// Hidden says that another finding tells the cause better. It is shown only if a change brings it and no other error.
	Hidden bool
	// Lasting says that it fails the run however long it has been there.
	Lasting bool
}

// failing returns the finding with a step that fails on all platforms.
func (f Finding) failing(step Step) Finding {
	f.Effect.Fails = []Failure{{Step: step}}
	return f
}

func (f Finding) hiddenIf(hidden bool) Finding {
	f.Effect.Hidden = f.Effect.Hidden || hidden
	return f
}
