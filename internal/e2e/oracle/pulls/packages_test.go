package pulls

import (
	"maps"
	"path"
	"strings"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// manifestFile is a record that Terragrunt adds to each folder that it copies. In an unpacked package it changes the h1.
const manifestFile = ".terragrunt-module-manifest"

// packageForm describes a package in terraform.d/plugins.
type packageForm struct{ packed, forged, hasManifest bool }

func zipName(e testkit.LockEntry, platform string) string {
	return "terraform-provider-" + path.Base(e.Address) + "_" + e.Version + "_" + platform + ".zip"
}

func zipOf(program tree) string {
	files := map[string][]byte{}
	for name, content := range program {
		files[name] = []byte(content)
	}
	return string(registrytest.Zip(files))
}

// files returns the package of an entry for a platform, by paths from its provider's folder. A forged one needs no release.
func (f packageForm) files(e testkit.LockEntry, release *registrytest.Published, platform string) tree {
	program := forgedProgram(e.Address)
	if !f.forged {
		program = tree{}
		for name, content := range release.Contents(platform) {
			program[name] = string(content)
		}
	}
	switch {
	case f.packed && f.forged:
		return tree{zipName(e, platform): zipOf(program)}
	case f.packed:
		return tree{zipName(e, platform): string(release.Zip(platform))}
	case f.hasManifest:
		program[manifestFile] = "\n"
	}
	files := tree{}
	files.put(path.Join(e.Version, platform), program)
	return files
}

// formIn undoes files. Where there are both, the engine takes the unpacked package.
func formIn(packages tree, e testkit.LockEntry, platform string) (f packageForm, found bool) {
	program := packages.below(path.Join(e.Version, platform))
	if zip, isPacked := packages[zipName(e, platform)]; isPacked && len(program) == 0 {
		return packageForm{packed: true, forged: zip == zipOf(forgedProgram(e.Address))}, true
	}
	f.hasManifest = program.has(manifestFile)
	delete(program, manifestFile)
	f.forged = maps.Equal(program, forgedProgram(e.Address))
	return f, len(program) > 0
}

// hasVersion reports whether there is a package of the version for any platform.
func hasVersion(packages tree, version string) bool {
	return len(only(packages.names(), func(name string) bool { return strings.Contains(name, version) })) > 0
}
