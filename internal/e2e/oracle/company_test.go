package oracle

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// The platforms of a company's provider are the running one, one more that is wanted, and one that is not.
const secondPlatform, unwantedPlatform = "freebsd_arm64", "solaris_amd64"

// company is a root that needs a real provider, behind whatever a test puts in the way.
type company struct {
	world
	// release is published once the test has described it.
	release registrytest.Release
	// config replaces a root module that needs just the release.
	config string
	// cliConfig is added to the CLI configuration, and forEngine to the engine's alone.
	cliConfig, forEngine string
	files                files
	flags                []string
	// oldest is the first version of the engine that can work here, and refused says that none can.
	oldest  string
	refused bool
}

func credentials(host string) string {
	return fmt.Sprintf("credentials %q {\ntoken = \"secret\"\n}\n", host)
}

func (c *company) follow(methods string) {
	c.cliConfig += "provider_installation {\n" + methods + "\n}\n"
	c.flags = []string{"--provider-installation"}
}

func (c *company) mirror(arguments string) string {
	return fmt.Sprintf("network_mirror {\nurl = %q\n%s\n}\n", c.Registry.MirrorURL(), arguments)
}

func (c *company) requireLogin(kind registrytest.Kind) {
	c.Registry.RequireAuthorization("Basic "+base64.StdEncoding.EncodeToString([]byte("ci:secret")), kind)
	c.SetFile("NETRC", "machine "+c.Registry.Host()+" login ci password secret\n")
}

func (c *company) callModule(module registrytest.Module) {
	module.Source, module.Version, module.Files = c.Registry.Host()+"/acme/net/aws", "1.0.0", files{"main.tf": testkit.Child(c.release.Source, "")}
	c.Registry.PublishModule(module)
	c.config = testkit.CallVersion("net", module.Source, "1.0.0")
}

// useGeneric puts the provider and a module on a generic host, which a backend turns into the registry's own.
func (c *company) useGeneric(generic, backend string) {
	host := c.Registry.Host()
	c.Registry.RequireToken(host, "secret")
	c.cliConfig = credentials(host)
	c.release.Source = host + "/acme/null"
	c.Registry.PublishModule(registrytest.Module{Source: host + "/acme/net/aws", Version: "1.0.0", Files: files{"main.tf": testkit.Child(generic+"/acme/null", "")}})
	// Terraform 1.15.5 installs before it has read the backend, so it alone is told what the name means.
	if c.engine == provider.Terraform {
		c.forEngine = fmt.Sprintf("host %q {\nservices = {\n\"providers.v1\" = \"%[2]sv1/providers/\"\n\"modules.v1\" = \"%[2]sv1/modules/\"\n}\n}\n", generic, c.Registry.RegistryURL(host)) +
			credentials(generic)
	}
	c.config = testkit.CallVersion("net", generic+"/acme/net/aws", "1.0.0") +
		fmt.Sprintf("terraform {\n%s {\nhostname = %q\norganization = \"acme\"\nworkspaces {\nname = \"app\"\n}\n}\n}\n", backend, host)
}

var withFolder = map[string][]byte{"docs/": nil, "docs/index.md": []byte("# null\n")}

var companies = map[string]func(c *company){
	"a zip that lists a folder": func(c *company) { c.release.Files = withFolder },
	"a mirror's zip that lists a folder": func(c *company) {
		c.release.Files = withFolder
		c.follow(c.mirror(""))
	},
	"a mirror that lists zh": func(c *company) {
		c.release.MirrorListsZH = true
		c.follow(c.mirror(""))
		c.flags = []string{"--mirror", c.Registry.MirrorURL()}
	},
	"a mirror whose hashes are all trusted": func(c *company) {
		c.release.MirrorListsZH = true
		c.follow(c.mirror("trust_all_hashes = true"))
	},
	"a mirror for public providers, and the origin blocked": func(c *company) {
		private := c.Registry.Host() + "/acme/null"
		inHouse := c.release
		inHouse.Source = private
		c.Registry.Publish(inHouse)
		c.Registry.Inject(registrytest.Fault{Path: "/hosts/" + c.engine.DefaultHost().String(), Status: http.StatusForbidden})
		c.config = fmt.Sprintf("terraform {\nrequired_providers {\nnull = {}\nown = { source = %q }\n}\n}\n", private)
		c.follow(c.mirror(`include = ["*/*"]`) + `direct { exclude = ["*/*"] }`)
	},
	"a mirror that has one platform, and direct": func(c *company) {
		c.release.Mirrored = []string{secondPlatform}
		c.follow(c.mirror("") + "direct {}")
	},
	"an empty folder before a mirror": func(c *company) {
		c.follow(fmt.Sprintf("filesystem_mirror { path = %q }\n", c.T.TempDir()) + c.mirror(""))
	},
	"a mirror that lacks the release, and direct": func(c *company) {
		c.Registry.Inject(registrytest.Fault{Path: "/mirror/", Status: http.StatusNotFound})
		c.follow(c.mirror("") + "direct {}")
		c.refused = true
	},
	"no method for the provider": func(c *company) {
		c.follow(`direct { exclude = ["hashicorp/*"] }`)
		c.refused = true
	},
	"a provider that is only in the root": func(c *company) {
		c.config, c.files = testkit.Child("acme/null", ""), files{}
		c.Registry.Inject(registrytest.Fault{Path: "/acme/", Status: http.StatusNotFound})
		for _, platform := range []string{enginetest.Platform, secondPlatform} {
			name := fmt.Sprintf("%s/terraform.d/plugins/%s/acme/null/terraform-provider-null_1.0.0_%s.zip", rootDir, c.engine.DefaultHost(), platform)
			c.files[name] = string(registrytest.Zip(map[string][]byte{"terraform-provider-null": c.release.Binary, platform: nil}))
		}
	},
	"a zip behind netrc": func(c *company) {
		c.requireLogin(registrytest.Package)
		c.release.NoPackages = true
		c.refused = c.engine == provider.OpenTofu
	},
	"a module behind netrc": func(c *company) {
		c.requireLogin(registrytest.File)
		c.callModule(registrytest.Module{})
	},
	"a module that takes the registry's token": func(c *company) {
		c.Registry.RequireAuthorization("Bearer secret", registrytest.File)
		c.cliConfig = credentials(c.Registry.Host())
		archive := registrytest.Zip(map[string][]byte{"main.tf": []byte(testkit.Child(c.release.Source, ""))})
		c.callModule(registrytest.Module{Reply: registrytest.CredentialsReply, Location: c.Registry.ServeFile("packages/7", archive)})
		if c.refused = c.engine == provider.Terraform; !c.refused {
			c.oldest = "v1.12.0"
		}
	},
	"the generic host of a cloud block": func(c *company) { c.useGeneric("localterraform.com", "cloud") },
	"the generic host of a remote backend": func(c *company) {
		c.useGeneric(map[provider.Engine]string{provider.Terraform: "localterraform.com", provider.OpenTofu: "localtofu.com"}[c.engine], `backend "remote"`)
	},
	"plain http links to another machine": func(c *company) {
		c.release.LinkBase, c.Env["HTTP_PROXY"] = "http://files.example.test", c.Registry.PlainURL(c.T)
	},
	"a plain http service on this machine": func(c *company) {
		c.release.Source, c.release.RelativeLinks = "registry.example.test/acme/null", true
		c.Registry.RequireToken("cache.example.test", "secret")
		served := c.release
		served.Source = "cache.example.test/acme/null"
		c.Registry.Publish(served)
		c.Env["TF_TOKEN_registry_example_test"] = "secret"
		c.cliConfig = fmt.Sprintf("host \"registry.example.test\" {\nservices = { \"providers.v1\" = \"%s/hosts/cache.example.test/v1/providers/\" }\n}\n", c.Registry.PlainURL(c.T))
		c.config, c.release.Source = testkit.Child(c.release.Source, ""), "acme/unused"
	},
	"a 403 for a platform that nobody wants": func(c *company) {
		c.release.NoPlatformList = true
		c.Registry.Inject(registrytest.Fault{Path: "/download/solaris/", Status: http.StatusForbidden})
	},
	"no checksum for a platform that nobody wants": func(c *company) { c.release.Unsummed, c.release.NoPackages = []string{unwantedPlatform}, true },
	"a zip that is sent gzipped": func(c *company) {
		c.release.NoPackages = true
		c.Registry.Inject(registrytest.Fault{Kind: registrytest.Package, Gzip: true})
	},
	"a comment among the checksums":           func(c *company) { c.release.SumsComment = "# built by CI" },
	"checksum links that differ in the query": func(c *company) { c.release.SumsByQuery = true },
	"a broken configuration of the other engine": func(c *company) {
		home := c.InFolder(c.T, files{".terraformrc": testkit.ReadFile(c.T, c.Registry.ConfigFile()), ".tofurc": "host {"})
		if c.engine == provider.OpenTofu {
			home.Write(files{".tofurc": home.Read(".terraformrc"), ".terraformrc": "host {"})
		}
		c.Env["HOME"] = home.Dir
		delete(c.Env, "TF_CLI_CONFIG_FILE")
	},
}

func TestWeRunWhereverInitDoes(t *testing.T) {
	t.Parallel()
	for name, setUp := range companies {
		for _, engine := range engines {
			t.Run(name+"/"+engine.Command(), func(t *testing.T) {
				c := &company{world: world{testkit.NewWorld(t), engine}}
				c.release = registrytest.Release{Source: "hashicorp/null", Platforms: []string{enginetest.Platform, secondPlatform, unwantedPlatform}}
				c.release.Version, c.release.Binary = enginetest.Provider(t, "null")
				// A name that is not redirected ends at this proxy, which refuses it.
				c.Env["HTTPS_PROXY"] = c.Registry.PlainURL(t)
				setUp(c)
				c.Registry.Publish(c.release)
				c.compare(t)
			})
		}
	}
}

func (c *company) compare(t *testing.T) {
	configure := func(text string) {
		if text != "" {
			c.Configure(text)
		}
	}
	configure(c.cliConfig + c.forEngine)
	engine := c.Engine(c.engine)
	configure(c.cliConfig)
	here := c.checkout(t, files{rootDir + "/main.tf": cmp.Or(c.config, testkit.Child(c.release.Source, "")) + "terraform {\nrequired_version = \">= 1\"\n}\n"})
	here.Write(c.files)
	flags := append([]string{"--platforms", enginetest.Platform + "," + secondPlatform}, c.flags...)
	isOldEngine := c.oldest != "" && !engine.IsAtLeast(c.oldest)
	if output, ok := engine.Run(t, here.root(), "init"); ok != (!c.refused && !isOldEngine) {
		t.Fatalf("init succeeded: %t\n%s", ok, output)
	} else if ok {
		found := here.cleaned().guard(append([]string{"check"}, flags...)...)
		if errors := strings.Join(found.Rules("error"), " "); errors != "" && errors != "missing-platform" {
			t.Errorf("the engine's own lock has %s: %s", errors, found.Stdout)
		}
	}

	here.withLock("").ForgetCache()
	fixed := here.cleaned().guard(append([]string{"fix"}, flags...)...)
	if works := fixed.Code == 0 && here.lock() != ""; works == c.refused {
		t.Fatalf("fix succeeded: %t\n%s", works, fixed.Stdout)
	}
	if c.refused || isOldEngine {
		return
	}
	written := here.lock()
	if output := engine.Must(t, here.root(), "init", "-lockfile=readonly"); strings.Contains(output, readOnlyWarning) {
		t.Errorf("init would change the lock:\n%s\n%s", written, output)
	}
	engine.Must(t, here.root(), "validate")
	again := here.cleaned().guard(append([]string{"fix"}, flags...)...).Changed().IsComplete(true)
	if warnings := slices.DeleteFunc(again.Rules("warning"), func(rule string) bool { return rule == "unpinned-provider" }); again.Code != 0 || len(warnings) > 0 {
		t.Errorf("findings are left: %s", again.Stdout)
	}
}
