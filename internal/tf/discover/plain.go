package discover

// verdict says whether a folder is a root, and why.
type verdict struct {
	root, probable bool
	reason         string
}

func isRoot(reason string) verdict       { return verdict{root: true, reason: reason} }
func probablyRoot(reason string) verdict { return verdict{root: true, probable: true, reason: reason} }
func notRoot(reason string) verdict      { return verdict{reason: reason} }

// judge applies the rules in order. The first that has a verdict wins.
func (r *repository) judge(f *folder) verdict {
	for _, rule := range []func(*folder) verdict{
		byPolicy, byTerragrunt, byTerramate, r.byTerraspace, r.outsideAtmos,
		asMaterial, r.byBackend, asModule, byLock, r.asAtmosComponent, bySettings,
	} {
		if v := rule(f); v.reason != "" {
			return v
		}
	}
	return byContent(f)
}

func byPolicy(f *folder) verdict {
	switch {
	case f.policy.Root == nil:
		return verdict{}
	case *f.policy.Root:
		return isRoot("a path block sets root = true")
	}
	return notRoot("a path block sets root = false")
}

// asMaterial finds the folders that roots are made from.
func asMaterial(f *folder) verdict {
	name, isSample := f.liesUnderSamples()
	switch {
	case f.sourceOf != "":
		return notRoot("is the source of the Terragrunt unit " + f.sourceOf)
	case f.unit != nil && (len(f.configs) == 0 || f.includedBy != "" && !f.summary.Backend):
		return notRoot("holds Terragrunt settings for other units")
	case len(f.configs) == 0:
		return notRoot("has a lock but no configuration")
	case f.hasLock:
		return verdict{}
	case f.linkedBy != "":
		return notRoot("has no lock, and " + describe(f.linkedBy) + " links to its files")
	case f.copiedBy != "":
		return notRoot("has no lock, and Terragrunt copies its files for " + describe(f.copiedBy))
	case isSample:
		return notRoot("has no lock and lies under " + name)
	}
	return verdict{}
}

func (f *folder) liesUnderSamples() (string, bool) {
	return f.liesUnder("templates", "template", "fixtures", "testdata")
}

func (f *folder) liesUnderExamples() (string, bool) {
	return f.liesUnder("examples", "example", "test", "tests")
}

func (r *repository) byBackend(f *folder) verdict {
	if !f.summary.Backend {
		return verdict{}
	}
	// Modules that units fetch by their git address often have an empty backend block for Terragrunt to fill.
	if name, isModule := f.liesUnder("modules"); isModule && r.hasUnits && !f.hasLock && !f.named {
		return probablyRoot("has a backend block, but lies under " + name + " beside Terragrunt units")
	}
	return isRoot("has a backend block")
}

func asModule(f *folder) verdict {
	name, isModule := f.liesUnder("modules")
	switch {
	case f.calledBy != "":
		return notRoot("called by " + describe(f.calledBy))
	case f.summary.ConfigurationAliases:
		return notRoot("has configuration_aliases")
	case isModule:
		return notRoot("lies under " + name)
	}
	return verdict{}
}

func byLock(f *folder) verdict {
	_, isExample := f.liesUnder("examples", "example")
	switch {
	case f.hasLock:
		return isRoot("has a lock")
	case f.testedBy != "" && !isExample:
		return notRoot("called by the tests of " + describe(f.testedBy))
	}
	return verdict{}
}

func bySettings(f *folder) verdict {
	var reason string
	switch {
	case f.summary.ConfiguredProvider:
		reason = "configures a provider"
	case f.hasTfvars:
		reason = "has a tfvars file"
	default:
		return verdict{}
	}
	if name, isExample := f.liesUnderExamples(); isExample && !f.named {
		return probablyRoot(reason + ", but lies under " + name)
	}
	return isRoot(reason)
}

func byContent(f *folder) verdict {
	switch s := f.summary; {
	case f.named && (s.ModuleCalls || s.Resources || s.Broken):
		return isRoot("was asked for by name")
	case s.ModuleCalls:
		return probablyRoot("calls a module")
	case s.Resources && f.alone:
		return probablyRoot("has resources and is the only folder")
	case s.Broken:
		// The file may hold the backend, and must not pass unseen.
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
