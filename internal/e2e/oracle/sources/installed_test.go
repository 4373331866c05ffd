package sources

import (
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/enginetest"
	"github.com/org/lock-guard/internal/testkit/gittest"
)

const callOfLeaf = "module \"leaf\" {\n  source  = \"acme/leaf/aws\"\n  version = \"1.0.0\"\n}\n"

// lockedWorld has the files, and a sum file for them.
func lockedWorld(t *testing.T, files testkit.Files) hosts {
	h := newHosts(t)
	h.Binary = *binary
	h.PublishModule("acme/leaf/aws", "1.0.0", "\n", "one\n")
	h.PublishModule(h.Registry.Host()+"/acme/alone/aws", "1.0.0", "\n", "")
	h.PublishModule(h.Registry.Host()+"/acme/caller/aws", "1.0.0", callOfLeaf, "")
	h.Write(files)
	h.Write(testkit.Files{".lock-guard.hcl": "rules = { missing-required-version = \"off\" }\n"})
	h.JSON("fix", "--lock-modules").Changed(".lock-guard.sum")
	return h
}

// init runs the real tool's init in a folder, with more variables.
func (h hosts) init(name tool, dir string, more map[string]string) {
	h.T.Helper()
	env := maps.Clone(h.Env)
	env["PATH"], env["TMPDIR"] = os.Getenv("PATH"), h.T.TempDir()
	env["TG_TF_PATH"] = enginetest.NewEngine(h.T, "terraform", nil).Path()
	maps.Copy(env, more)
	enginetest.NewEngine(h.T, string(name), env).Must(h.T, h.Path(dir), "init")
}

// tamper changes the one installed script that a pattern matches.
func tamper(t *testing.T, pattern string) {
	t.Helper()
	found, _ := filepath.Glob(pattern)
	if len(found) != 1 {
		t.Fatalf("%s matches %q", pattern, found)
	}
	gittest.At(t, filepath.Dir(found[0])).Write(testkit.Files{"run.sh": "two\n"})
}

func unitFrom(name string) string {
	return "terraform {\n  source = \"tfr:///acme/" + name + "/aws?version=1.0.0\"\n}\n"
}

func TestInstalledUnitThatCallsNoModule(t *testing.T) {
	h := lockedWorld(t, testkit.Files{"u/terragrunt.hcl": unitFrom("alone")})
	h.JSON("check", "--installed").Is(3, "error unchecked").Says("run init first")
	h.init(terragrunt, "u", nil)
	h.JSON("check", "--installed").Is(0, "notice unchecked").Says("a unit's own source is not checked")
}

func TestInstalledInADownloadDir(t *testing.T) {
	setting := "download_dir = \"${get_terragrunt_dir()}/../.downloads\"\n"
	h := lockedWorld(t, testkit.Files{"u/terragrunt.hcl": setting + unitFrom("caller"), "v/terragrunt.hcl": setting + unitFrom("caller")})
	h.init(terragrunt, "u", nil)
	h.JSON("check", "--installed", "u").Is(0, "notice unchecked")
	// The folder is shared, but this unit has nothing in it.
	h.JSON("check", "--installed", "v").Is(3, "error unchecked").Says(".downloads")
	tamper(t, h.Path(".downloads/*/*/.terraform/modules/leaf/run.sh"))
	h.JSON("check", "--installed", "u").Says("changed-module")

	h.Write(testkit.Files{"v/terragrunt.hcl": "download_dir = \"/srv/downloads\"\n" + unitFrom("caller")})
	h.JSON("check", "--installed", "v").Is(3, "error unchecked").Says("set TG_DOWNLOAD_DIR")
	h.Env["TG_DOWNLOAD_DIR"] = t.TempDir()
	h.init(terragrunt, "v", nil)
	h.JSON("check", "--installed", "v").Is(0, "notice unchecked")
}

func TestInstalledUnderADataDirThatAContainerSeesElsewhere(t *testing.T) {
	h := lockedWorld(t, testkit.Files{"a/main.tf": "terraform {\n  required_version = \">= 1.0\"\n  backend \"local\" {}\n}\n" + callOfLeaf})
	outside := filepath.Join(t.TempDir(), "data")
	h.init(terraform, "a", map[string]string{"TF_DATA_DIR": outside})
	moveTo := func(dir string) {
		if err := os.Rename(h.Env["TF_DATA_DIR"], dir); err != nil {
			t.Fatal(err)
		}
		h.Env["TF_DATA_DIR"] = dir
	}
	h.Env["TF_DATA_DIR"] = outside + "-unmounted"
	h.JSON("check", "--installed").Is(3, "error unchecked").Says("TF_DATA_DIR names a folder that does not exist here")
	h.Env["TF_DATA_DIR"] = outside
	h.JSON("check", "--installed").Is(0).IsComplete(true)

	// A change could have committed a manifest in the checkout, so its folders must be the true ones.
	moveTo(h.Path(".data"))
	h.JSON("check", "--installed").Says("set a relative TF_DATA_DIR").IsComplete(false)
	moveTo(outside + "-mounted")
	h.JSON("check", "--installed").Is(0).IsComplete(true)
	tamper(t, outside+"-mounted/modules/leaf/run.sh")
	h.JSON("check", "--installed").Is(1, "error changed-module a/main.tf:6")
}
