package registrytest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// The stand-in is only worth testing against if the real engines take it for a registry.
func TestTheEnginesAgreeWithTheStandIn(t *testing.T) {
	for _, engine := range []provider.Engine{provider.Terraform, provider.OpenTofu} {
		t.Run(engine.Command(), func(t *testing.T) {
			t.Parallel()
			program, server := enginetest.Program(t, engine.Command()), registrytest.New(t)
			run := func(dir string, args ...string) ([]byte, error) {
				command := exec.CommandContext(t.Context(), program, args...)
				command.Dir, command.Env = dir, append(server.Environ(), "HOME="+dir)
				return command.CombinedOutput()
			}
			server.PublishModule(registrytest.Module{Source: "acme/net/widget", Version: "1.0.0", Subdir: "sub", Relative: true, Files: map[string]string{
				"sub/main.tf": "terraform {\n  required_providers {\n    widget = { source = \"acme/widget\" }\n  }\n}\n",
			}})
			for name, c := range map[string]struct {
				registrytest.Release
				accepted bool
			}{
				"plain":         {registrytest.Release{}, true},
				"awkward":       {registrytest.Release{RelativeLinks: true, Flaw: registrytest.ExpiredKey, Files: map[string][]byte{"docs/": nil, "docs/a": nil}}, true},
				"no key":        {registrytest.Release{Flaw: registrytest.NoKey}, engine == provider.OpenTofu},
				"bad signature": {registrytest.Release{Flaw: registrytest.BadSignature}, false},
				"tampered":      {registrytest.Release{Flaw: registrytest.TamperedZip}, false},
				"wrong shasum":  {registrytest.Release{Flaw: registrytest.WrongShasum}, false},
			} {
				c.Source, c.Version, c.Platforms = "acme/widget", "1.0.0", []string{"darwin_arm64", "linux_amd64"}
				published, dir := server.Publish(c.Release), t.TempDir()
				if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`module "net" { source = "acme/net/widget" }`), 0o644); err != nil {
					t.Fatal(err)
				}
				if output, err := run(dir, "get"); err != nil {
					t.Fatalf("get: %v\n%s", err, output)
				}
				output, err := run(dir, "providers", "lock", "-platform=darwin_arm64", "-platform=linux_amd64")
				if (err == nil) != c.accepted {
					t.Errorf("%s: %v\n%s", name, err, output)
				}
				if got := lockedHashes(dir); c.accepted && !slices.Equal(got, published.Hashes(c.Platforms...)) {
					t.Errorf("%s: the engine locked %q, not %q", name, got, published.Hashes(c.Platforms...))
				}
			}
		})
	}
}

func lockedHashes(dir string) (hashes []provider.Hash) {
	lock, _ := os.ReadFile(filepath.Join(dir, ".terraform.lock.hcl"))
	for _, hash := range regexp.MustCompile(`(h1|zh):[^"]+`).FindAll(lock, -1) {
		hashes = append(hashes, provider.Hash(hash))
	}
	return hashes
}

// Golden locks hold these hashes, so generated zips must never change.
func TestGeneratedZipsAreStable(t *testing.T) {
	server := registrytest.New(t)
	server.PublishAny("1.0.0")
	published := server.Lookup("acme/widget", "1.0.0")
	if got, want := published.ZH("linux_amd64"), provider.Hash("zh:e6e3663364213ded28a9cb1281700084b857f944f474fa97443d05cf510d5417"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
