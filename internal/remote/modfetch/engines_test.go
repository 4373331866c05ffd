package modfetch

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// TestRealEnginesInstallTheSame lets each engine install a call, and reads the result through its manifest.
func TestRealEnginesInstallTheSame(t *testing.T) {
	t.Parallel()
	for _, engine := range []provider.Engine{provider.Terraform, provider.OpenTofu} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			program := enginetest.Program(t, engine.Command())
			server := registrytest.New(t)
			publish(server, selectableVersions()...)
			source := gittest.Init(t)
			first := source.Commit("first", files{"a/main.tf": marked("first")})
			source.Git("tag", "--annotate", "--message=both", "both")
			source.Commit("second", files{"a/main.tf": marked("second")})
			source.Git("branch", "both")

			calls := [][2]string{{server.ServeFile("n.zip", zipOf(files{"n-1/main.tf": marked("zip")})) + "//*", ""}}
			for _, rest := range []string{"//a", "//a?ref=both", "//a?ref=both&depth=1", "//a?ref=" + first[:7], "//a?ref=absent", "//absent", "?ref=both//a"} {
				calls = append(calls, [2]string{"git::" + source.URL() + rest, ""})
			}
			for _, s := range selections() {
				calls = append(calls, [2]string{"acme/net/aws", s.constraint})
			}
			config := newConfig(t, server.CertFile())
			config.AllowLocal = true
			f := newRun(t, config, server)
			for _, c := range calls {
				call := request(c[0], c[1])
				call.Engine = engine
				block := fmt.Sprintf("source = %q\n", c[0])
				if c[1] != "" {
					block += fmt.Sprintf("version = %q\n", c[1])
				}
				top := gittest.At(t, t.TempDir())
				top.Write(files{"root/main.tf": "module \"m\" {\n" + block + "}\n"})
				get := exec.CommandContext(t.Context(), program, "get", "-no-color")
				get.Dir, get.Env = top.Path("root"), append(server.Environ(), "CHECKPOINT_DISABLE=1", "PATH="+config.Env["PATH"], "HOME="+config.Env["HOME"])
				if get.Run() != nil {
					wantFailure(t, f, call, true, "")
					continue
				}
				installed, err := New(Config{Offline: true, Installed: os.DirFS(top.Dir)}).Fetch(t.Context(), call)
				if err != nil {
					t.Errorf("%v is installed, but: %v", c, err)
				} else if pkg := wantMark(t, f, call, markOf(installed)); pkg.Version != installed.Version {
					t.Errorf("%v: got %s, the engine has %s", c, pkg.Version, installed.Version)
				}
			}
		})
	}
}
