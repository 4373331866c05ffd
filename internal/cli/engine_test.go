package cli_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
	"github.com/org/lock-guard/internal/tf/provider"
)

// needsEngine is a terraform block whose constraint is on its second line.
func needsEngine(constraint string) string {
	return fmt.Sprintf("terraform {\n  required_version = %q\n}\n", constraint)
}

const ciWorkflow = ".github/workflows/ci.yml"

// installing is a workflow with a step for each version. The first is on line 5.
func installing(engine provider.Engine, versions ...string) string {
	action := map[provider.Engine]string{provider.Terraform: "hashicorp/setup-terraform@v3", provider.OpenTofu: "opentofu/setup-opentofu@v1"}[engine]
	text := "jobs:\n  plan:\n    steps:\n"
	for _, version := range versions {
		text += fmt.Sprintf("      - uses: %s\n        with: {%s_version: %q}\n", action, engine.Command(), version)
	}
	return text
}

func tofuLockOf(release *registrytest.Published) string {
	return tofuLocked(entry(tofuHost+"/acme/widget", release.Version, "~> 2.4", release.Hashes(fourAndWindows...)...))
}

func tofuWidget(w *world) *registrytest.Published {
	release := w.Publish(tofuHost+"/acme/widget", "2.4.0")
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/" + lock: tofuLockOf(release)})
	return release
}

func TestAModulesReleaseNeedsAnEngineThatTheRootRefuses(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.PublishModule("acme/net/aws", "1.0.0", needsEngine(">= 1.0"), "")
	w.PublishModule("acme/net/aws", "1.0.1", needsEngine(">= 1.16.2"), "")
	w.Write(files{"prod/engine.tf": needsEngine("~> 1.15.0"), "prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0"), ".terraform-version": "1.15.5"})
	w.StartBranch("topic")
	w.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.1")})
	for range 2 {
		// The second run reads the cache.
		pull(w).Is(1, "error conflicting-constraints prod/engine.tf:2").Says(`no version of Terraform fits "~> 1.15.0" and ">= 1.16.2"`, "prod/net.tf").NeedsReview("exits with 1")
	}
}

func TestAPinAgainstTheConstraints(t *testing.T) {
	const mismatch = "error engine-mismatch prod/engine.tf:2"
	for name, tc := range map[string]struct {
		files files
		want  string
	}{
		"fits":                          {files{".terraform-version": "1.9.8"}, ""},
		"a prerelease of one that fits": {files{".terraform-version": "1.9.0-rc1"}, ""},
		"a version file":                {files{".terraform-version": "1.5.7"}, mismatch},
		"a nearer one fits":             {files{".terraform-version": "1.5.7", "prod/.tool-versions": "terraform 1.9.8"}, ""},
		"no exact version":              {files{".terraform-version": "1.5"}, ""},
		"a project":                     {files{"atlantis.yaml": "projects:\n- {dir: prod, terraform_version: v1.5.7}\n"}, mismatch},
		"an override replaces it":       {files{".terraform-version": "1.5.7", "prod/override.tf": needsEngine("~> 1.5.0")}, ""},
		"JSON":                          {files{".terraform-version": "1.9.8", "prod/a.tf.json": `{"terraform": {"required_version": "< 1.9.8"}}`}, "error engine-mismatch prod/a.tf.json:1"},
		"a child":                       {files{".terraform-version": "1.9.8", "prod/a.tf": call("a", "../a"), "a/main.tf": needsEngine("!= 1.9.8")}, "error engine-mismatch a/main.tf:2"},
		"no workflow fits":              {files{ciWorkflow: installing(provider.Terraform, "1.5.7", "1.6.0")}, "warning engine-mismatch prod/engine.tf:2"},
		"no workflow, but a file fits":  {files{".terraform-version": "1.9.8", ciWorkflow: installing(provider.Terraform, "1.5.7")}, "warning engine-mismatch prod/engine.tf:2"},
		"one workflow fits":             {files{ciWorkflow: installing(provider.Terraform, "1.5.7", "1.9.0")}, ""},
		"one workflow may fit":          {files{ciWorkflow: installing(provider.Terraform, "1.5.7", "${{ vars.TF }}")}, ""},
		"a file that does not parse":    {files{"mise.toml": "[tools]\nterraform = 1.5.7\n"}, "notice engine-mismatch mise.toml:2"},
		"no constraint at all":          {files{"prod/a.tf": needsEngine("newest")}, "error invalid-config prod/a.tf:2"},
		"a constraint of a variable":    {files{"prod/a.tf": "terraform {\n  required_version = var.a\n}\n"}, "error invalid-config prod/a.tf:2"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.Write(files{"prod/engine.tf": needsEngine("~> 1.9")})
			w.StartBranch("topic")
			w.Write(tc.files)
			switch severity, rest, _ := strings.Cut(tc.want, " "); severity {
			case "":
				w.JSON("check").Is(0)
				pull(w).Is(0)
			case "notice":
				w.JSON("check").Is(0, tc.want)
				pull(w).Is(0, tc.want)
			default:
				w.JSON("check", "--fail-on", "warning").Is(1, tc.want)
				pull(w).Is(1, "error "+rest)
				w.Git("checkout", "--quiet", "main")
				w.StartBranch("later")
				w.Write(files{"prod/notes.tf": "# Nothing.\n"})
				pull(w).Is(0, tc.want+" existing")
			}
		})
	}
}

func TestOpenTofuHeedsRequiredVersionOnlyBefore112(t *testing.T) {
	w := newWorld(t)
	tofuWidget(w)
	w.Write(files{"prod/engine.tf": needsEngine("< 1.0")})
	w.JSON("check").Is(0)
	w.Write(files{".opentofu-version": "1.12.0"})
	w.JSON("check").Is(0)
	w.Write(files{"prod/a.tofu": needsEngine("< 1.12")})
	w.JSON("check").Is(1, "error engine-mismatch prod/a.tofu:2")
	w.Write(files{".opentofu-version": "1.11.5"})
	w.JSON("check").Is(1, "error conflicting-constraints prod/engine.tf:2")
}

func TestALanguageBlockIsOpenTofus(t *testing.T) {
	w := newWorld(t)
	release := w.Publish(tofuHost+"/acme/widget", "2.4.0")
	w.Write(files{
		"prod/main.tf":     "terraform {\n  backend \"local\" {}\n" + requiring("acme/widget", "~> 2.4") + "}\n",
		"prod/language.tf": "language {\n  compatible_with {\n    opentofu = \">= 1.13\"\n  }\n}\n",
	})
	w.Fixes("prod/"+lock, tofuLockOf(release))
	w.Write(files{".opentofu-version": "1.12.1"})
	w.JSON("check").Is(1, "error engine-mismatch prod/language.tf:3")
	w.Write(files{".opentofu-version": "1.11.5"})
	w.JSON("check").Is(1, "error engine-mismatch prod/language.tf:1").Says("which has no language block")
}

func TestAChildsLanguageBlockDoesNotMoveTheLock(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{"prod/a.tf": call("a", "../a"), "a/main.tf": "language {}\n"})
	w.JSON("fix").Is(1, "error invalid-config a/main.tf:1").Changed()
}

func TestSyntaxOutranksTheLockOfARootThatIsOnlyReached(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Publish(tofuHost+"/acme/widget", "2.4.0")
	for _, dir := range []string{"dev", "prod"} {
		w.Write(files{dir + "/main.tf": w.Read("prod/main.tf"), dir + "/" + lock: w.Read("prod/" + lock), dir + "/a.tf": call("a", "../a")})
	}
	w.Write(files{"a/main.tf": "\n", "prod/state.tf": "terraform {\n  encryption {}\n}\n"})
	w.StartBranch("topic")
	w.Write(files{"a/main.tf": "# Nothing.\n"})
	pull(w).Is(0, "error wrong-registry prod/LOCK:4 existing").Moves("none")
}

func TestTerragruntsConstraintCounts(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{
		"prod/main.tf": child("acme/widget", "~> 2.4"), "prod/terragrunt.hcl": "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n",
		"root.hcl": `terraform_version_constraint = ">= 1.9"`,
	})
	w.JSON("check").Is(0)
	w.Write(files{".terraform-version": "1.5.7"})
	w.JSON("check").Is(1, "error engine-mismatch root.hcl:1")
}

func TestALockRemadeWithTheOtherEngine(t *testing.T) {
	for name, tc := range map[string]struct {
		signs        files
		onChange     string
		changeFails  int
		isContradict bool
	}{
		"a version file":    {files{".opentofu-version": "latest"}, "error", 1, true},
		"a project":         {files{"atlantis.yaml": "projects:\n- {dir: prod, terraform_distribution: opentofu}\n"}, "error", 1, true},
		"a workflow alone":  {files{ciWorkflow: installing(provider.OpenTofu, "1.11.5")}, "warning", 0, true},
		"signs that differ": {files{".opentofu-version": "latest", ciWorkflow: installing(provider.Terraform, "1.9.0")}, "", 0, false},
		"no sign":           {nil, "", 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			// The base's read-only init fails already, which is no excuse.
			release := tofuWidget(w)
			w.Write(files{"prod/" + lock: tofuLocked(entry(tofuHost+"/acme/widget", "2.4.0", "~> 2.4"))})
			w.Write(tc.signs)
			w.StartBranch("topic")
			w.Widget(four...)
			if !tc.isContradict {
				pull(w).Is(0).NeedsReview("terraform is the engine")
				return
			}
			report := pull(w).Is(tc.changeFails, tc.onChange+" wrong-registry prod/LOCK:4")
			if !slices.ContainsFunc(report.Review, func(reason string) bool { return strings.HasPrefix(reason, "opentofu is the engine") }) {
				t.Errorf("review: %q", report.Review)
			}
			w.JSON("fix").Is(0, "warning wrong-registry prod/LOCK:4").Changed()
			w.JSON("check", "--engine", "terraform").Is(0)
			w.Fixes("prod/"+lock, tofuLockOf(release), "--engine", "opentofu")
		})
	}
}

func TestAnOpenTofuRootThatSpellsOutTerraformsHost(t *testing.T) {
	w := newWorld(t)
	w.Write(files{"prod/main.tf": root(tfHost+"/hashicorp/null", "~> 3.2"), "prod/" + lock: tofuLocked(full(w.Publish("hashicorp/null", "3.2.4"), "~> 3.2"))})
	w.JSON("fix").Is(0, "warning wrong-registry prod/main.tf:5").Changed().Says(`drop the host: source = "hashicorp/null"`)
	w.JSON("check", "--engine", "terraform").Is(0)
}

func TestWhichEngineGetsTheFirstLock(t *testing.T) {
	plain := files{"prod/main.tf": root("acme/widget", "~> 2.4")}
	unit := files{"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/terragrunt.hcl": "\n"}
	remote := files{"prod/terragrunt.hcl": "terraform {\n  source = \"tfr://" + tfHost + "/acme/app/aws?version=1.0.0\"\n}\n"}
	both := []provider.Engine{provider.Terraform, provider.OpenTofu}
	for name, tc := range map[string]struct {
		files, more files
		installed   []provider.Engine
		want        provider.Engine
	}{
		"nothing":                  {plain, nil, nil, provider.Terraform},
		"both installed":           {plain, nil, both, provider.Terraform},
		"only tofu installed":      {plain, nil, both[1:], provider.OpenTofu},
		"a unit, both installed":   {unit, nil, both, provider.OpenTofu},
		"a unit, terraform alone":  {unit, nil, both[:1], provider.Terraform},
		"a sign beats PATH":        {unit, files{".terraform-version": "1.9.0"}, both, provider.Terraform},
		"a version file and twins": {plain, files{"prod/main.tofu": plain["prod/main.tf"], ".terraform-version": "1.9.0"}, nil, provider.Terraform},
		"a remote source's lock":   {remote, nil, both[:1], provider.OpenTofu},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			want := map[provider.Engine]string{
				provider.Terraform: locked(full(w.Publish("acme/widget", "2.4.0"), "~> 2.4")),
				provider.OpenTofu:  tofuLockOf(w.Publish(tofuHost+"/acme/widget", "2.4.0")),
			}
			w.Registry.PublishModule(registrytest.Module{Source: "acme/app/aws", Version: "1.0.0", Files: files{"main.tf": plain["prod/main.tf"], lock: want[provider.OpenTofu]}})
			w.Write(tc.files)
			w.Write(tc.more)
			w.Install(tc.installed...)
			w.Fixes("prod/"+lock, want[tc.want])
		})
	}
}

func TestTheEngineHasARow(t *testing.T) {
	for name, tc := range map[string]struct {
		base, head files
		want       []string
	}{
		"a patch":              {files{".terraform-version": "1.9.7"}, files{".terraform-version": "1.9.8"}, []string{"terraform upgraded 1.9.7>1.9.8 patch prod"}},
		"a first pin":          {nil, files{".terraform-version": "1.9.8"}, []string{"terraform added >1.9.8 prod"}},
		"a pin is loosened":    {files{".terraform-version": "1.9.7"}, files{".terraform-version": "latest"}, []string{"terraform removed 1.9.7> prod"}},
		"a nearer pin":         {files{".terraform-version": "1.9.7"}, files{"prod/mise.toml": "tools.terraform = '1.8.0'"}, []string{"terraform downgraded 1.9.7>1.8.0 minor prod"}},
		"one of two workflows": {files{ciWorkflow: installing(provider.Terraform, "1.9.0", "1.8.0")}, files{ciWorkflow: installing(provider.Terraform, "1.9.0", "1.9.0")}, []string{"terraform upgraded 1.8.0>1.9.0 minor prod"}},
		"one more step":        {files{ciWorkflow: installing(provider.Terraform, "1.9.0")}, files{ciWorkflow: installing(provider.Terraform, "1.9.0", "1.9.0")}, nil},
		"another tool":         {files{".tool-versions": "terraform 1.9.7"}, files{".tool-versions": "nodejs 22.0.0\nterraform 1.9.7"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Widget(four...)
			w.Write(tc.base)
			w.StartBranch("topic")
			w.Write(tc.head)
			if tc.want == nil {
				pull(w).Is(0).Moves("none")
				return
			}
			pull(w).Is(0).Moves("major", tc.want...).Says(`"kind": "engine"`).NeedsReview("terraform is the engine")
		})
	}
}

func TestAVersionFileReachesOnlyTheRootsWhosePinMoves(t *testing.T) {
	w := newWorld(t)
	w.WidgetRoot("dev", w.Widget(four...).Hashes(four...)...)
	w.Write(files{".tool-versions": "terraform 1.9.7\n", "dev/.terraform-version": "1.9.7"})
	w.StartBranch("topic")
	w.Write(files{".tool-versions": "terraform 1.9.7\nnodejs 22.0.0\n"})
	pull(w).Is(0).Checked()
	w.Write(files{".tool-versions": "terraform 1.4.0\n"})
	pull(w).Is(1, "error engine-mismatch prod/main.tf:2").Checked("prod")
	w.JSON("check", ".tool-versions").Is(1, "error engine-mismatch prod/main.tf:2").Checked("prod")
}

func TestWhyTerraform(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{".terraform-version": "1.9.8", ciWorkflow: installing(provider.Terraform, "1.9.0"), "prod/a.tf": call("a", "../a"), "a/main.tf": needsEngine("< 2")})
	want := `prod has terraform at 1.9.8
    .terraform-version:1: pins 1.9.8
    .github/workflows/ci.yml:5: pins 1.9.0
    prod/main.tf:2: asks for ">= 1.5"
    a/main.tf:2: asks for "< 2", through module.a (../a)

1 root at 1.9.8.
`
	if got := w.Run("why", "terraform"); got.Code != 0 || got.Stdout != want {
		t.Errorf("exit %d:\n%s", got.Code, got.Output)
	}
	w.JSON("why", "terraform").Says(`"kind": "engine"`, `"address": "terraform"`, `"pins"`)
	if got := w.Run("why", "opentofu"); got.Code != 2 {
		t.Errorf("exit %d:\n%s", got.Code, got.Output)
	}
	contains(t, w.Run("why", "tofu", "--engine", "opentofu").Stdout, "prod has opentofu at no pinned version")
}

func TestASwitchByTheSettingHasARow(t *testing.T) {
	w := newWorld(t)
	w.Widget(four...)
	w.Write(files{".terraform-version": "1.9.8"})
	w.StartBranch("topic")
	w.Write(files{".lock-guard.hcl": `engine = "opentofu"`})
	w.JSON("fix").Is(0)
	contains(t, w.Run("diff", "--since", "main").Stdout, "engine removed, was 1.9.8", "engine added, not pinned")
}
