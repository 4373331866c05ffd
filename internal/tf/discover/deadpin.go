package discover

import (
	"path"
	"regexp"
	"slices"
)

// markDeadPins finds required_providers blocks that pin nothing, as no root loads them.
func (r *repository) markDeadPins() {
	if !slices.ContainsFunc(r.folders, func(f *folder) bool { return f.verdict.root }) {
		return
	}
	for _, f := range r.folders {
		pins := f.summary.RequiredProviders
		if f.selected && !f.verdict.root && !pins.IsZero() && !r.linked[pins.File] && r.isIdle(f) {
			f.deadPins = pins
		}
	}
}

// isIdle reports whether nothing uses the folder, and it is of no use to callers elsewhere.
func (r *repository) isIdle(f *folder) bool {
	if f.summary.Resources || f.summary.ModuleCalls || f.summary.Broken {
		return false
	}
	if f.calledBy != "" || f.testedBy != "" || f.linkedBy != "" || f.copiedBy != "" || f.sourceOf != "" || f.unit != nil {
		return false
	}
	// Samples and Atmos mixins are there to be copied.
	_, isSample := f.liesUnderSamples()
	_, isExample := f.liesUnderExamples()
	atmos, isComponent := r.atmosProjectOf(f.path)
	_, isTerraspaceShared := r.terraspace[path.Join(f.path, "../..")]
	if isSample || isExample || atmos.file != "" && !isComponent || isTerraspaceShared && path.Base(f.path) == "terraform" {
		return false
	}
	return !slices.ContainsFunc(f.configs, func(name string) bool { return usefulBlock.Match(r.content(path.Join(f.path, name))) })
}

// usefulBlock matches what makes a module worth calling though it has no resources.
var usefulBlock = regexp.MustCompile(`(?m)^[\s\x{FEFF}]*(output|check|import|removed)\s*["{\w]|"(output|check|import|removed)"\s*:`)
