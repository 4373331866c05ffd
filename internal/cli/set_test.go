package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

// setWorld has the widget's 2.4.0, 2.6.0, 3.1.0 and 4.0.0, and roots that lock the first at "~> 2.4".
func setWorld(t *testing.T, roots ...string) (*world, map[string]*registrytest.Published) {
	w, releases := newWorld(t), map[string]*registrytest.Published{}
	for _, version := range []string{"2.4.0", "2.6.0", "3.1.0", "4.0.0"} {
		releases[version] = w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: version, Platforms: manyPlatforms})
	}
	for _, dir := range roots {
		w.WidgetRoot(dir, releases["2.4.0"].Hashes(four...)...)
	}
	return w, releases
}

// sets asserts that a set moves everything, that check then agrees, and that a second one changes nothing.
func sets(w *world, args ...string) testkit.Report {
	w.T.Helper()
	args = append([]string{"set"}, args...)
	report := w.JSON(args...).Is(0).HeldBack()
	w.JSON(args...).Is(0).Changed()
	if checked := w.Run("check"); checked.Code != 0 {
		w.T.Error(checked.Output)
	}
	return report
}

func TestSetMovesAProviderWithItsConstraints(t *testing.T) {
	for name, want := range map[string]struct{ version, constraint string }{
		"acme/widget@3.1.0": {"3.1.0", "~> 3.1"}, "widget@v3.1.0": {"3.1.0", "~> 3.1"}, "acme/widget@3": {"3.1.0", "~> 3.1"},
		"acme/widget": {"4.0.0", "~> 4.0"}, tfHost + "/acme/widget@2.6": {"2.6.0", "~> 2.4"},
	} {
		t.Run(name, func(t *testing.T) {
			w, releases := setWorld(t, "dev", "prod")
			w.Commit("Base", nil)
			contains(t, w.Run("set", name, "--dry-run").Stdout, "Would move:", "acme/widget 2.4.0 → "+want.version)
			// One package of the old version shows that Windows is not to be kept.
			w.Requested(len(four)+1, registrytest.Package)
			sets(w, name)
			for _, dir := range []string{"dev", "prod"} {
				w.Holds(dir+"/main.tf", root("acme/widget", want.constraint))
				w.Holds(dir+"/"+lock, locked(full(releases[want.version], want.constraint)))
			}
			sets(w, "acme/widget@2.4.0")
			if left := w.Git("status", "--porcelain"); left != "" {
				t.Errorf("the way back leaves %s", left)
			}
		})
	}
}

func TestSetFindsAConstraintWhereverItIsWritten(t *testing.T) {
	generate := func(contents string) string {
		return "generate \"versions\" {\n  path = \"versions.tf\"\n  if_exists = \"overwrite\"\n  contents = " + contents + "\n}\n"
	}
	heredoc := func(version string) string { return "<<-EOT\n" + root("acme/widget", version) + "EOT" }
	for name, written := range map[string]files{
		"JSON on one line":        {"prod/main.tf.json": `{"terraform":{"required_version":">= 1.5","required_providers":{"terraform":{"source":"terraform.io/builtin/terraform"},"widget":{"version":"~\u003e V","source":"acme/widget"}}},"locals":{"version":"~> 2.4"}}`},
		"CRLF and a BOM":          {"prod/main.tf": "\uFEFF# version = \"~> 2.4\"\r\n" + strings.ReplaceAll(root("acme/widget", "~> V"), "\n", " # version = \"~> 2.4\"\r\n")},
		"a provider block":        {"prod/main.tf": root("acme/widget", ">= 2") + "provider \"widget\" {\n  version = \"~> V\"\n}\n"},
		"in brackets":             {"prod/main.tf": strings.Replace(root("acme/widget", "~> V"), `"~> V"`, `/* pinned */ ("~> V")`, 1)},
		"an override":             {"prod/main.tf": root("acme/widget", "~> 2.4"), "prod/override.tf": child("acme/widget", "~> V")},
		"a shared module":         {"prod/main.tf": root("acme/widget", "~> V") + call("a", "../a"), "a/main.tf": child("acme/widget", "~> V")},
		"a link":                  {"prod/main.tf": "-> ../shared/versions.tf", "shared/versions.tf": root("acme/widget", "~> V")},
		"a heredoc":               {"prod/terragrunt.hcl": "include {\n  path = \"../root.hcl\"\n}\n", "root.hcl": generate(heredoc("~> V"))},
		"a string":                {"prod/terragrunt.hcl": generate(`"` + strings.NewReplacer("\n", `\n`, `"`, `\"`).Replace(root("acme/widget", "~> V")) + `"`)},
		"a local":                 {"prod/terragrunt.hcl": "locals {\n  other = \"2.4\"\n  widget = \"V\"\n}\n" + generate(heredoc("~> ${local.widget}"))},
		"a whole file in a local": {"prod/terragrunt.hcl": "locals {\n  text = " + heredoc("~> V") + "\n}\n" + generate("local.text")},
		"another file's local": {
			"prod/terragrunt.hcl": "include {\n  path = \"../root.hcl\"\n}\n", "prod/env.hcl": "locals {\n  versions = { gadget = \"~> 2.4\", widget = \"~> V\" }\n}\n",
			"root.hcl": "locals {\n  env = read_terragrunt_config(\"${get_terragrunt_dir()}/env.hcl\")\n  widget = local.env.locals.versions.widget\n}\n" + generate(heredoc("${local.widget}")),
		},
	} {
		t.Run(name, func(t *testing.T) {
			w, releases := setWorld(t)
			for file, text := range written {
				w.Write(files{file: strings.ReplaceAll(text, "V", "2.4")})
			}
			w.Write(files{"prod/" + lock: widgetLock(releases["2.4.0"].Hashes(four...)...)})
			sets(w, "acme/widget@3.1.0")
			for file, text := range written {
				if !strings.HasPrefix(text, "-> ") {
					w.Holds(file, strings.ReplaceAll(text, "V", "3.1"))
				}
			}
			contains(t, w.Read("prod/"+lock), `"3.1.0"`)
		})
	}
}

func TestSetNamesEveryLineThatHoldsARoot(t *testing.T) {
	w, _ := setWorld(t, "dev", "prod")
	w.PublishModule("acme/net/aws", "1.0.0", child("acme/widget", "< 3"), "")
	w.Write(files{
		"prod/a.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0") + call("b", "../b") + call("c", "../c"),
		"b/main.tf": "# Generated. DO NOT EDIT\n" + child("acme/widget", "~> 2.0"), "c/main.tf": child("acme/widget", "!= 3.1.0"),
	})
	w.JSON("set", "acme/widget@3.1.0").Is(1, "notice version-drift prod/LOCK:4").Changed("dev/"+lock, "dev/main.tf").HeldBack(
		"prod at 2.4.0 b/main.tf:4: the file is generated", `prod at 2.4.0 c/main.tf:3: this line asks for "!= 3.1.0"`, "prod at 2.4.0 prod/a.tf:2: this line brings in")
}

func TestSetBreaksNoRootThatStays(t *testing.T) {
	sharing := func(constraint string) files {
		return files{"dev/a.tf": call("a", "../a"), "prod/a.tf": call("a", "../a"), "a/main.tf": child("acme/widget", constraint)}
	}
	w, _ := setWorld(t, "dev", "prod", "test")
	w.Write(sharing("~> 2.0"))
	w.JSON("set", "acme/widget@3.1.0", "dev", "test").Is(1, "notice version-drift dev/LOCK:4").Changed("test/"+lock, "test/main.tf").
		HeldBack("dev at 2.4.0 a/main.tf:3: changing this line would also move or break prod, which is not among")

	w.Write(files{"prod/b.tf": "provider \"widget\" {\n  version = \"!= 3.1.0\"\n}\n"})
	w.JSON("set", "acme/widget@3.1.0").Is(1, "notice version-drift dev/LOCK:4").Changed().
		HeldBack("dev at 2.4.0 a/main.tf:3: changing this line would also move or break prod, which is held back", "prod at 2.4.0 prod/b.tf:2")

	w.Write(sharing(">= 2.0, < 3.0"))
	sets(w, "acme/widget@3.1.0", "dev").Changed("a/main.tf", "dev/"+lock, "dev/main.tf")

	w.Remove("prod/" + lock)
	w.JSON("set", "acme/widget@4.0.0", "dev").Is(1).Changed().HeldBack("dev at 3.1.0 a/main.tf:3")
}

func TestSetHoldsARootWhoseLocalServesTwoProviders(t *testing.T) {
	w, _ := setWorld(t)
	w.Publish("acme/gadget", "2.4.0")
	w.Write(files{"prod/terragrunt.hcl": "locals {\n  v = \"2.4.0\"\n}\ngenerate \"v\" {\n  path = \"v.tf\"\n  if_exists = \"overwrite\"\n  contents = <<EOT\n" +
		root("acme/widget", "${local.v}", "acme/gadget", "${local.v}") + "EOT\n}\n"})
	w.JSON("fix").Is(0)
	w.JSON("set", "acme/widget@3.1.0").Is(1).Changed().HeldBack("prod at 2.4.0 prod/terragrunt.hcl:2: changing this would also move acme/gadget")
}

func TestSetMovesNothingInARootWhoseLockCannotFollow(t *testing.T) {
	w, _ := setWorld(t, "dev", "prod", "test")
	w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "5.0.0", Platforms: []string{"linux_amd64"}})
	w.Write(files{".lock-guard.hcl": "path \"dev\" {\n  platforms = [\"linux_amd64\"]\n}\n", "test/a.tf": call("a", "s3::https://s3.example.test/a.zip")})
	w.JSON("set", "acme/widget@5.0.0").Is(1, "notice version-drift prod/LOCK:4", "warning unread-module test/a.tf:2").Changed("dev/"+lock, "dev/main.tf").
		HeldBack("prod at 2.4.0 :0: 5.0.0 has no package", "test at 2.4.0 test/a.tf:2: this was not read")
}

func TestSetLocksARootThatHasNoLockWhereItMay(t *testing.T) {
	w, releases := setWorld(t)
	w.Write(files{"prod/main.tf": root("acme/widget", "~> 2.4"), "examples/a/main.tf": root("acme/widget", "~> 2.4")})
	w.JSON("set", "acme/widget@3").Is(0).Changed("examples/a/main.tf", "prod/"+lock, "prod/main.tf")
	w.Holds("prod/"+lock, locked(full(releases["3.1.0"], "~> 3.1")))
}

func TestARootThatCanGetNoLockMovesByItsConstraints(t *testing.T) {
	w, _ := setWorld(t, "prod")
	w.Write(files{"a/main.tf": child("acme/widget", "~> 2.0"), "prod/a.tf": call("a", "../a"), "new/main.tf": root("acme/absent", "1.0.0") + call("a", "../a")})
	w.JSON("set", "acme/widget@3.1.0").Changed("a/main.tf", "prod/"+lock, "prod/main.tf").HeldBack().Says("unknown-provider")
}

func TestSetObeysThePolicy(t *testing.T) {
	w := newWorld(t)
	for version, days := range map[string]int{"2.4.0": 90, "3.0.0": 60, "3.1.0": 30, "3.2.0": 1} {
		w.PublishAged("acme/widget", version, days)
	}
	w.Write(files{"prod/main.tf": root("acme/widget", "2.4.0"), "staging/main.tf": root("acme/widget", "2.4.0")})
	w.JSON("fix").Is(0)
	w.Write(files{".lock-guard.hcl": "minimum-release-age = \"7d\"\ndeny \"acme/widget\" {\n  versions = \"3.1.0\"\n}\npath \"prod\" {\n  follows = \"staging\"\n}\n"})
	w.JSON("set", "acme/widget@3.1.0").Is(1).Changed().HeldBack("prod staging at 2.4.0 :0: the policy denies 3.1.0")
	w.JSON("set", "acme/widget", "prod").Is(0).Changed().HeldBack("prod at 2.4.0 .lock-guard.hcl:6: it follows")
	w.JSON("set", "acme/widget").Is(0).Moves("major", "acme/widget upgraded 2.4.0>3.0.0 major prod staging")
	w.JSON("set", "acme/widget@3.2.0", "staging").Is(1, "error young-release staging/LOCK:4").Changed("staging/"+lock, "staging/main.tf")
}

func TestSetMovesTheEngine(t *testing.T) {
	w, _ := setWorld(t, "dev", "prod")
	written := files{
		"prod/engine.tf": needsEngine("~> V.0"), "prod/.tool-versions": "terraform-docs 1.9.5\r\nterraform vV.5 1.9.5 # 1.9.5\r\n",
		"dev/engine.tf": needsEngine(">= 1.9"), "atlantis.yaml": "projects:\n- {dir: dev, terraform_version: vV.5}\n",
		ciWorkflow: installing("terraform", "V.5", "1.6.0"),
	}
	at := func(version string) files {
		made := files{}
		for name, text := range written {
			made[name] = strings.ReplaceAll(text, "V", version)
		}
		return made
	}
	w.Write(at("1.9"))
	w.Commit("Base", nil)
	// The workflow runs dev too.
	w.JSON("set", "terraform@1.15.5", "prod").Is(0, "warning engine-mismatch prod/engine.tf:2").Changed("prod/.tool-versions", "prod/engine.tf")
	w.Git("checkout", ".")
	w.Run("check")
	w.Registry.ResetRequests()
	w.JSON("set", "terraform@1.15.5").Is(0).Moves("major", "terraform upgraded 1.9.5>1.15.5 minor dev prod")
	w.Requested(0)
	for name, text := range at("1.15") {
		if name == "prod/engine.tf" {
			text = needsEngine("~> 1.15.5")
		}
		w.Holds(name, text)
	}
	sets(w, "terraform@1.15.5").Changed()
}

func TestSetHoldsTheEngineForASharedPinOrARemoteModule(t *testing.T) {
	w, _ := setWorld(t, "dev", "prod")
	w.Write(files{".terraform-version": "1.9.5\n"})
	w.JSON("set", "terraform@1.15.5", "prod").Is(1).Changed().HeldBack("prod at 1.9.5 .terraform-version:1: changing this line would also move or break dev")
	w.PublishModule("acme/net/aws", "1.0.0", needsEngine("< 1.10"), "")
	w.Write(files{"dev/a.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
	w.JSON("set", "terraform@1.15.5").Is(1).Changed().HeldBack("prod at 1.9.5 .terraform-version:1", "dev at 1.9.5 dev/a.tf:2: this line brings in")
}

func TestSetRefusesBadInput(t *testing.T) {
	w, _ := setWorld(t, "prod")
	w.PublishModule("acme/net/aws", "1.0.0", "\n", "")
	w.Write(files{"dev/main.tf": root("other/widget", "1.0.0") + testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
	w.Commit("Base", nil)
	for args, want := range map[string]string{
		"acme/widgte@3.1.0":                      "did you mean acme/widget?",
		"acme/widget@3.0.0":                      "did you mean 2.6.0 or 3.1.0?",
		"acme/widget@9":                          "did you mean 4.0.0?",
		"acme/widget@latest":                     "no @ for the newest",
		"acme/widget@3.1.0,acme/net/aws@1.0.1":   "acme/net/aws has no version 1.0.1; did you mean 1.0.0?",
		"acme/widget@3,acme/widget@4":            "named twice",
		"widget@3.1.0":                           "fits the provider acme/widget and the provider other/widget",
		"all":                                    "all needs versions-from",
		"terraform":                              "name one exactly",
		"terraform@1.15":                         "name one exactly",
		"opentofu@1.11.5":                        "no root has opentofu",
		"acme/widget@3.1.0 --upgrade":            "--upgrade and set contradict each other",
		"acme/widget@3.1.0 --versions-from prod": "leave out versions-from",
		",":                                      "nothing is named",
	} {
		result := w.Run(append([]string{"set"}, strings.Fields(args)...)...)
		if result.Code != 2 || !strings.Contains(result.Stderr, want) || w.Git("status", "--porcelain") != "" {
			t.Errorf("set %s: exit %d: %s", args, result.Code, result.Output)
		}
	}
}

func TestSetUndoesARootOfWhichOneFileCannotBeWritten(t *testing.T) {
	w, _ := setWorld(t, "dev", "prod")
	w.Write(files{"prod/a.tf": call("a", "../a"), "a/main.tf": child("acme/widget", "~> 2.0"), "new/main.tf": root("acme/widget", "~> 2.4") + call("a", "../a")})
	w.Commit("Base", nil)
	w.OnStderr = func(string) {
		// Someone saves the file while the packages are downloaded.
		if err := os.WriteFile(w.Path("a/main.tf"), []byte(child("acme/widget", "~> 2.1")), 0o600); err != nil {
			t.Error(err)
		}
	}
	report := w.JSON("set", "acme/widget@3.1.0").Changed("dev/"+lock, "dev/main.tf").HeldBack("new at  :0: a file", "prod at 2.4.0 :0: a file that moves with it")
	if left := w.Git("status", "--porcelain"); report.Code != 3 || strings.Contains(left, "prod") || strings.Contains(left, "new") {
		t.Errorf("exit %d, and these differ:\n%s", report.Code, left)
	}
}

func TestAHoldGivesTheSetThatWorks(t *testing.T) {
	w, _ := setWorld(t, "dev", "prod", "test")
	w.PublishModule("acme/net/aws", "1.0.0", child("acme/widget", "< 3"), "")
	w.Write(files{"test/a.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
	if output := w.Run("fix", "--upgrade-provider", "acme/widget@3.1.0", "test").Stdout; strings.Contains(output, "lock-guard set") {
		t.Error(output)
	}
	contains(t, w.Run("fix", "--upgrade-provider", "acme/widget@3.1.0", "prod").Stdout, "`lock-guard set acme/widget@3.1.0 prod`")
	sets(w, "acme/widget@3.1.0", "prod").Changed("prod/"+lock, "prod/main.tf")

	w.Write(files{".lock-guard.hcl": "deny \"acme/widget\" {\n  versions = \"~> 3.0\"\n}\n"})
	contains(t, w.Run("check", "prod").Stdout, "`lock-guard set acme/widget prod`")
	sets(w, "acme/widget", "prod")
}

func TestSetHoldsARootWhoseLocalHasAnotherUse(t *testing.T) {
	w := newWorld(t)
	publishNets(w, "1.0.0", "2.0.0")
	unit := "locals {\n  v = \"1.0.0\"\n}\n" + terraformBlock(`source = "tfr:///acme/net/aws?version=${local.v}"`) + "# local.v\n"
	w.Write(files{"prod/terragrunt.hcl": unit + "inputs = { version = 1, state = \"${local.v}.tfstate\" }\n"})
	w.JSON("set", "acme/net/aws@2.0.0").Is(1).Changed().HeldBack("prod at 1.0.0 prod/terragrunt.hcl:8: this line uses the local")
	w.Write(files{"prod/terragrunt.hcl": unit})
	sets(w, "acme/net/aws@2.0.0").Changed("prod/terragrunt.hcl")
}

func TestSetMovesAVersionFileThatAProjectOutranks(t *testing.T) {
	w, _ := setWorld(t, "prod")
	w.Write(files{".terraform-version": "1.9.5", "atlantis.yaml": "projects:\n- {dir: prod, terraform_version: v1.9.5}\n"})
	sets(w, "terraform@1.15.5").Changed(".terraform-version", "atlantis.yaml")
}

func TestARowOfSeveralVersionsHasTheLargestStep(t *testing.T) {
	w, _ := setWorld(t, "dev", "prod")
	sets(w, "acme/widget@2.6.0")
	w.Run("set", "acme/widget@3.1.0", "prod")
	contains(t, w.Run("set", "acme/widget@2.4.0").Stdout, "2.6.0, 3.1.0 → 2.4.0 (major downgrade)")
}

func TestAPromotionThatIsHeldGivesASetThatPromotes(t *testing.T) {
	w, _ := setWorld(t, "staging/app", "staging/db", "prod/app", "prod/db")
	w.Run("set", "acme/widget@3.1.0", "staging/app")
	runAdvice(w, w.Run("fix", "--versions-from", "staging", "prod").Stdout)
	w.Holds("prod/app/"+lock, w.Read("staging/app/"+lock))
	w.Holds("prod/db/"+lock, w.Read("staging/db/"+lock))
}

func TestSetPromotesRootsThatHaveNoLocks(t *testing.T) {
	w := newWorld(t)
	publishNets(w, "1.0.0", "2.0.0")
	w.Write(files{"staging/a/main.tf": root() + testkit.CallVersion("net", "acme/net/aws", "2.0.0"), "prod/a/main.tf": root() + testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
	sets(w, "all", "--versions-from", "staging", "prod").Changed("prod/a/main.tf")
}
