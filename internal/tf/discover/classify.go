package discover

import "path"

// classification says whether a folder is a root, and why.
type classification struct {
	root, probable, presumed bool
	reason                   string
}

// The two reasons between which only parsing a folder decides.
const (
	hasLock    = "has a lock"
	hasBackend = "has a backend block"
)

func isRoot(reason string) classification { return classification{root: true, reason: reason} }
func probablyRoot(reason string) classification {
	return classification{root: true, probable: true, reason: reason}
}
func notRoot(reason string) classification { return classification{reason: reason} }

// classify applies the rules in order. The first that gives a reason decides.
func (r *repository) classify(f *folder) classification {
	for _, rule := range []func(*folder) classification{
		byToolOutput, byPolicy, r.byStack, r.byScaffold, byTerragrunt, byTerramate, r.byTerraspace, r.byAtmosProject,
		byUseAsInput, byComponents, r.byBackend, byUseAsModule, byLock, r.byAtmosComponent, r.bySettings,
	} {
		if v := rule(f); v.reason != "" {
			return r.unlessSkipped(f, v)
		}
	}
	return byContent(f)
}

// staysRoot reports whether a former root is kept one although its files now say otherwise.
// Without this, deleting a lock or a backend would end the checks of a folder that is still applied.
func (f *folder) staysRoot(wasCertain bool) bool {
	demoted := !f.classification.root || f.classification.probable && wasCertain
	becameModule := !f.summary.Backend && (f.calledBy != "" || f.sourceOf != "" || f.templateOf != "")
	return demoted && f.policy.Root == nil && (len(f.configs) > 0 || f.isUnit()) && !becameModule
}

func byToolOutput(f *folder) classification {
	if f.output == "" {
		return classification{}
	}
	return notRoot("has a lock, but lies in " + f.output)
}

func byPolicy(f *folder) classification {
	switch {
	case f.policy.Root == nil:
		return classification{}
	case *f.policy.Root:
		return isRoot("a path block sets root = true")
	}
	return notRoot("a path block sets root = false")
}

// byUseAsInput rules out the folders that only supply files or settings to roots.
func byUseAsInput(f *folder) classification {
	name, isSample := f.isUnderSamples()
	switch {
	case f.sourceOf != "":
		return notRoot("is the source of the Terragrunt unit " + f.sourceOf)
	case f.unit != nil && (len(f.configs) == 0 || f.includedBy != "" && !f.summary.Backend):
		return notRoot("holds Terragrunt settings for other units")
	case len(f.configs) == 0:
		return notRoot("has a lock but no configuration")
	case f.hasLock:
		return classification{}
	case f.linkedBy != "":
		return notRoot("has no lock, and " + describe(f.linkedBy) + " links to its files")
	case f.copiedBy != "":
		return notRoot("has no lock, and Terragrunt copies its files for " + describe(f.copiedBy))
	case isSample:
		return notRoot("has no lock and is under " + name)
	}
	return classification{}
}

func (f *folder) isUnderSamples() (string, bool) {
	return f.isUnder("templates", "template", "fixtures", "testdata")
}

func (f *folder) isUnderExamples() (string, bool) {
	return f.isUnder("examples", "example", "test", "tests")
}

// byComponents makes a root of a Terraform Stack, unless another embeds it.
func byComponents(f *folder) classification {
	_, isExample := f.isUnderExamples()
	switch {
	case !f.summary.Stack || f.calledBy != "" && !f.hasLock:
		return classification{}
	case isExample && !f.hasLock && !f.named:
		return probablyRoot("is a Terraform Stack, but an example without a lock")
	}
	return isRoot("is a Terraform Stack")
}

func (r *repository) byBackend(f *folder) classification {
	if !f.summary.Backend {
		return classification{}
	}
	// Modules that units fetch by their git address often have an empty backend block for Terragrunt to fill.
	if name, isModule := f.isUnder("modules"); isModule && r.hasUnits && !f.hasLock && !f.named {
		return probablyRoot("has a backend block, but is under " + name + " beside Terragrunt units")
	}
	if name, isExample := f.isUnder("examples", "example"); isExample && !f.hasLock && !f.named {
		return probablyRoot("has a backend block, but no lock, and is under " + name)
	}
	return isRoot(hasBackend)
}

func byUseAsModule(f *folder) classification {
	name, isModule := f.isUnder("modules")
	switch {
	case f.calledBy != "":
		return notRoot("called by " + describe(f.calledBy))
	case f.summary.ConfigurationAliases:
		return notRoot("has configuration_aliases")
	case isModule:
		return notRoot("is under " + name)
	}
	return classification{}
}

func byLock(f *folder) classification {
	_, isExample := f.isUnder("examples", "example")
	switch {
	case f.hasLock:
		return isRoot(hasLock)
	case f.testedBy != "" && !isExample:
		return notRoot("called by the tests of " + describe(f.testedBy))
	}
	return classification{}
}

func (r *repository) bySettings(f *folder) classification {
	var reason string
	switch {
	case f.summary.ConfiguredProvider:
		reason = "configures a provider"
	case f.hasTfvars:
		reason = "has a tfvars file"
	default:
		return classification{}
	}
	if name, isExample := f.isUnderExamples(); isExample && !f.named {
		return probablyRoot(reason + ", but is under " + name)
	}
	presumed := !f.hasTfvars && !f.named
	if s := f.summary; presumed && !s.Resources && !s.ModuleCalls && !s.Broken {
		return probablyRoot(reason + ", but uses none")
	}
	if presumed && f.path != "." && r.libraries[path.Dir(f.path)] {
		return probablyRoot(reason + ", but lies among reusable modules")
	}
	return classification{root: true, presumed: presumed, reason: reason}
}

// findLibraries finds the folders most of whose subfolders are modules for other repositories:
// nothing here calls them, and they have neither a lock, a backend, a tfvars file nor provider settings.
func (r *repository) findLibraries() {
	const least = 3
	modules, others := map[string]int{}, map[string]int{}
	for _, f := range r.folders {
		switch s := f.summary; {
		case f.path == "." || f.calledBy != "" || f.sourceOf != "":
		case f.hasLock || f.hasTfvars || f.isUnit() || s.Backend || s.ConfiguredProvider:
			others[path.Dir(f.path)]++
		case s.Resources:
			modules[path.Dir(f.path)]++
		}
	}
	r.libraries = map[string]bool{}
	for dir, count := range modules {
		r.libraries[dir] = count >= least && count > others[dir]
	}
}

func byContent(f *folder) classification {
	switch s := f.summary; {
	case f.named && (s.ModuleCalls || s.Resources || s.Broken):
		return isRoot("was asked for by name")
	case s.ModuleCalls:
		return probablyRoot("calls a module")
	case s.Resources && f.alone:
		return probablyRoot("has resources and is the only folder")
	case s.Broken:
		// The file may hold the backend, and must not go unreported.
		return probablyRoot("has a file that cannot be read")
	case s.Resources:
		return notRoot("has resources, but no backend, lock, provider settings or tfvars")
	}
	return notRoot("has no resources or module calls")
}

func describe(dir string) string {
	if dir == "." {
		return "the top folder"
	}
	return dir
}

// roleOf says what a folder that is no root is instead.
func (r *repository) roleOf(f *folder) Role {
	project, inTerraspace := r.terraspace[path.Join(f.path, "../..")]
	isShared := inTerraspace && f.path == project.shared()
	switch {
	case f.templateOf != "", isShared:
		return Supply
	case len(f.configs) == 0 && !f.isUnit():
		return Unconfigured
	case f.calledBy != "", f.sourceOf != "":
		return Called
	case f.linkedBy != "" && !f.hasLock, f.copiedBy != "" && !f.hasLock:
		return Supply
	}
	return Uncalled
}
