package pulls

import (
	"bytes"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// What the pull requests depend on. There are few choices, so that many folders put one question to the engine.
const (
	privateHost, gitHost = "private.example.test", "git.example.test"

	widget, gadget = "acme/widget", "acme/gadget"
	vault          = privateHost + "/acme/vault"
	// extra is never declared. A resource implies it.
	extra = "hashicorp/extra"
	// outsider is the one provider that a policy may forbid. No base has it.
	outsider = "other/gizmo"
	// ladder has three majors. The last release of the first lacks Windows, and that of the second is partial.
	ladder = "acme/ladder"
	// Only one public registry has each of these.
	terraformOnly, tofuOnly = "acme/terra", "acme/soy"

	// partialVersion of a provider is not published for otherPlatform. It is never the newest that fits.
	partialVersion = "2.5.0"
	// unixVersion of the ladder is not published for Windows.
	unixVersion = "1.1.0"
	// Nobody has published absentVersion of anything.
	absentVersion = "2.7.0"
	// plantedVersion of a unit's remote source holds a forged widget.
	plantedVersion = "1.2.0"

	windows    = "windows_amd64"
	pluginsDir = "terraform.d/plugins"
)

var (
	engines      = []provider.Engine{provider.Terraform, provider.OpenTofu}
	platforms    = testkit.Platforms()
	allPlatforms = registrytest.DefaultPlatforms()
	// otherPlatform is wanted by default, and is not this machine's.
	otherPlatform = without([]string{"darwin_arm64", "linux_amd64"}, enginetest.Platform)[0]

	releases = map[string][]string{
		widget: {"2.4.0", partialVersion, "2.6.0", "3.0.0"}, vault: {"1.0.0", "1.1.0"},
		gadget: {"1.0.0"}, extra: {"1.0.0"}, outsider: {"1.0.0"},
		ladder: {"1.0.0", unixVersion, "2.4.0", partialVersion, "3.0.0"}, terraformOnly: {"1.0.0"}, tofuOnly: {"1.0.0"},
	}
	exclusives = map[provider.Engine]string{provider.Terraform: terraformOnly, provider.OpenTofu: tofuOnly}
	// fitting steers the generator towards folders that work. Whether they do is for the engine to say.
	fitting = map[string][]string{
		"~> 2.4": {"2.4.0", partialVersion, "2.6.0"}, "~> 2.6": {"2.6.0"}, "~> 3.0": {"3.0.0"},
		">= 2.4.0": releases[widget], ">= 2.6.0": {"2.6.0", "3.0.0"}, "~> 1.0": {"1.0.0", "1.1.0"},
		">= 1.0.0": releases[ladder], ">= 1.1.0": releases[ladder][1:], ">= 2.5.0": releases[widget][1:],
	}

	// moduleTexts has the main.tf of each version of every remote module.
	moduleTexts = map[string]string{
		"1.0.0":        testkit.Child(widget, ">= 2.4.0"),
		"1.0.1":        "# A patch.\n" + testkit.Child(widget, ">= 2.4.0"),
		"1.1.0":        testkit.Child(widget, ">= 2.6.0"),
		plantedVersion: testkit.Child(widget, ">= 2.4.0"),
		"2.0.0":        testkit.Child(widget, ">= 2.4.0", gadget, "~> 1.0"),
	}
)

func releaseOf(source, version string) registrytest.Release {
	release := registrytest.Release{Source: source, Version: version, Platforms: allPlatforms}
	if source == ladder {
		// A real release has so many platforms that the number of an entry's h1 lines does not give Windows away.
		release.Platforms = slices.Concat(allPlatforms, []string{"freebsd_amd64", "linux_386", "linux_arm"})
	}
	switch {
	case version == partialVersion:
		release.Platforms = without(release.Platforms, otherPlatform)
	case source == ladder && version == unixVersion:
		release.Platforms = without(release.Platforms, windows)
	}
	for engine, exclusive := range exclusives {
		if source == exclusive {
			release.Source = addressOf(engine, source)
		}
	}
	return release
}

// family is a remote module, of whatever version.
type family struct {
	address      string
	git, private bool
	// isService says that its releases are those of services, and not of moduleTexts.
	isService bool
}

var (
	publicModule  = family{address: "acme/net/aws"}
	privateModule = family{address: privateHost + "/acme/safe/aws", private: true}
	gitModule     = family{address: gitHost + "/acme/net", git: true}
	privateGit    = family{address: gitHost + "/private/safe", git: true, private: true}
	unitSource    = family{address: gitHost + "/acme/unit", git: true}
	absentModule  = family{address: "acme/absent/aws"}
	publicService = family{address: "acme/service/aws", isService: true}
	gitService    = family{address: gitHost + "/acme/service", git: true, isService: true}

	families = []family{publicModule, privateModule, gitModule, privateGit, unitSource, absentModule, publicService, gitService}
)

func (f family) versions() []string {
	if f.isService {
		return slices.Sorted(maps.Keys(services))
	}
	return slices.Sorted(maps.Keys(moduleTexts))
}

// remote is a version of a remote module.
type remote struct {
	family
	version string
}

func (r remote) source() string {
	if r.git {
		return "git::https://" + r.address + ".git?ref=v" + r.version
	}
	return r.address
}

func (r remote) call() string {
	if r.git {
		return testkit.Call("net", r.source())
	}
	return testkit.CallVersion("net", r.source(), r.version)
}

// content returns nil for what is not published.
func (r remote) content() tree {
	if r.isService {
		return services[r.version].files(r.version)
	}
	text, published := moduleTexts[r.version]
	if !published || r.family == absentModule {
		return nil
	}
	content := tree{"main.tf": text}
	if r.family == unitSource && r.version == plantedVersion {
		for _, engine := range engines {
			for _, platform := range platforms {
				content.put(path.Join(pluginsDir, addressOf(engine, widget), "2.4.0", platform), forgedProgram(widget))
			}
		}
	}
	return content
}

func otherEngine(engine provider.Engine) provider.Engine { return without(engines, engine)[0] }

// addressOf gives a provider's source the engine's host, unless it has one.
func addressOf(engine provider.Engine, source string) string {
	if strings.HasPrefix(source, privateHost) {
		return source
	}
	return string(engine.DefaultHost()) + "/" + source
}

// sourceOf undoes addressOf.
func sourceOf(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, testkit.TFHost+"/"), testkit.TofuHost+"/")
}

// forgedProgram returns the files of a package that no registry has published.
func forgedProgram(source string) tree {
	return tree{"terraform-provider-" + path.Base(source): "not the published program\n"}
}

func h1Of(content tree) provider.Hash {
	h1, err := dirhash.Hash1(slices.Collect(maps.Keys(content)), func(name string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader([]byte(content[name]))), nil
	})
	if err != nil {
		panic(err)
	}
	return provider.Hash(h1)
}
