package discover

import (
	"path"
	"regexp"
	"slices"
)

// markDeadPins finds required_providers blocks that pin nothing, as no root loads them.
func (r *repository) markDeadPins() {
	if !slices.ContainsFunc(r.folders, func(f *folder) bool { return f.classification.root }) {
		return
	}
	for _, f := range r.folders {
		pins := f.summary.RequiredProviders
		if f.selected && !f.classification.root && !pins.IsZero() && !r.linked[pins.File] && r.isUnused(f) {
			f.deadPins = pins
		}
	}
}

// isUnused reports whether nothing uses the folder, and it offers nothing to callers in other repositories.
func (r *repository) isUnused(f *folder) bool {
	if f.summary.Resources || f.summary.ModuleCalls || f.summary.Broken {
		return false
	}
	if f.calledBy != "" || f.testedBy != "" || f.linkedBy != "" || f.copiedBy != "" || f.sourceOf != "" || f.unit != nil {
		return false
	}
	// Samples and Atmos mixins are there to be copied.
	_, isSample := f.isUnderSamples()
	_, isExample := f.isUnderExamples()
	atmos, isComponent := r.atmosProjectOf(f.path)
	_, isTerraspaceShared := r.terraspace[path.Join(f.path, "../..")]
	isSample = isSample || templateAction.MatchString(f.path)
	if isSample || isExample || atmos.file != "" && !isComponent || isTerraspaceShared && path.Base(f.path) == "terraform" {
		return false
	}
	return !slices.ContainsFunc(f.configs, func(name string) bool { return usefulBlock.Match(r.content(path.Join(f.path, name))) })
}

// usefulBlock matches what makes a module worth calling though it has no resources.
var usefulBlock = regexp.MustCompile(`(?m)^[\s\x{FEFF}]*(output|check|import|removed)\s*["{\w]|"(output|check|import|removed)"\s*:`)
