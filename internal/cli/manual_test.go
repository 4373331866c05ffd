package cli_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/options"
	"github.com/org/lock-guard/internal/testkit"
	"github.com/org/lock-guard/internal/testkit/gittest"
	"github.com/org/lock-guard/internal/testkit/registrytest"
)

var update = flag.Bool("update", false, "write the generated parts of the manual")

// inManual asserts that a page holds want between two marks, or puts it there.
func inManual(t *testing.T, page, after, until, want string) {
	t.Helper()
	name := "../../docs/" + page
	head, rest, starts := strings.Cut(testkit.ReadFile(t, name), after)
	got, tail, ends := strings.Cut(rest, until)
	switch {
	case !starts || !ends:
		t.Errorf("%s lacks %q and then %q", page, after, until)
	case *update:
		if err := os.WriteFile(name, []byte(head+after+want+until+tail), 0o644); err != nil {
			t.Fatal(err)
		}
	case got != want:
		t.Errorf("%s is out of date; run go test ./internal/cli -update\n%s", page, cmp.Diff(got, want))
	}
}

func TestOptionsPageAndHelpFollowTheTable(t *testing.T) {
	help := newWorld(t).Run("fix", "--help").Stdout
	table := "|---|---|---|---|\n"
	for _, group := range options.Groups() {
		table += "| **" + group.Job + "** | | | |\n"
		section := regexp.MustCompile(`(?m)^` + group.Job + `:\n(.+\n)+`).FindString(help)
		for _, option := range group.Options {
			table += optionRow(option)
			entry := regexp.MustCompile(`(?m)^ +--` + option.Name + ` .*\n( {7,}.*\n)*`).FindString(section)
			entry = strings.Join(strings.Fields(entry), " ")
			if option.In(options.Flag) != strings.Contains(entry, option.Help) || option.In(options.Flag) && option.Shape != options.Switch && !strings.Contains(entry, option.Default) {
				t.Errorf("--help has %q under %q for %+v", entry, group.Job, option)
			}
		}
	}
	inManual(t, "options.md", "| Option | Where | Default | Meaning |\n", "\nLists", table)
}

func optionRow(option options.Option) string {
	var surfaces []string
	for i, name := range []string{"flag", "input", "file"} {
		if option.In(options.Flag << i) {
			surfaces = append(surfaces, name)
		}
	}
	byDefault := ""
	if option.Default != "" {
		byDefault = "`" + option.Default + "`"
	}
	return fmt.Sprintf("| `%s` | %s | %s | %s |\n", option.Name, strings.Join(surfaces, ", "), byDefault, strings.ReplaceAll(option.Help, "**", "`**`"))
}

// examples sets up, for each rule, a repository that breaks it. Each starts from a clean root "prod" that locks acme/widget.
func examples() map[rules.ID]func(w *world, widget *registrytest.Published) {
	prod := func(text string) func(*world, *registrytest.Published) {
		return func(w *world, _ *registrytest.Published) { w.Write(files{"prod/main.tf": text}) }
	}
	adding := func(added files) func(*world, *registrytest.Published) {
		return func(w *world, _ *registrytest.Published) { w.Write(added) }
	}
	republished := func(release registrytest.Release) func(*world, *registrytest.Published) {
		return func(w *world, _ *registrytest.Published) {
			release.Source, release.Version = "acme/widget", "2.4.0"
			w.WidgetRoot("prod", w.Registry.Publish(release).Hashes("darwin_amd64", "linux_amd64", "linux_arm64")...)
		}
	}
	clean := root("acme/widget", "~> 2.4")
	return map[rules.ID]func(*world, *registrytest.Published){
		rules.UntrustedPackage.ID:    republished(registrytest.Release{Flaw: registrytest.BadSignature}),
		rules.UnavailablePlatform.ID: republished(registrytest.Release{Platforms: []string{"darwin_amd64", "linux_amd64", "linux_arm64"}}),
		rules.UnknownHash.ID: func(w *world, r *registrytest.Published) {
			w.WidgetRoot("prod", append(r.Hashes(four...), bogusZH)...)
		},
		rules.Unchecked.ID: func(w *world, _ *registrytest.Published) { w.Registry.RequireToken(tfHost, "secret") },
		rules.InvalidLock.ID: func(w *world, r *registrytest.Published) {
			w.Write(files{"prod/" + lock: locked(full(r, ">= 2.4"))})
		},
		rules.WrongRegistry.ID: func(w *world, _ *registrytest.Published) { w.Write(files{".lock-guard.hcl": `engine = "opentofu"`}) },
		rules.MissingLock.ID:   func(w *world, _ *registrytest.Published) { w.Remove("prod/" + lock) },
		rules.MissingPlatform.ID: func(w *world, r *registrytest.Published) {
			w.WidgetRoot("prod", r.Hashes("darwin_arm64")...)
		},
		rules.MissingChecksums.ID: func(w *world, r *registrytest.Published) { w.WidgetRoot("prod", r.Hashes(four...)[:4]...) },
		rules.VersionDrift.ID: func(w *world, _ *registrytest.Published) {
			w.Write(files{"test/main.tf": root("acme/widget", "~> 3.0"), "test/" + lock: locked(full(w.Publish("acme/widget", "3.0.0"), "~> 3.0"))})
		},
		rules.InvalidConfig.ID:          prod(clean + call("net", "../modules/gone")),
		rules.UnreadModule.ID:           prod(clean + call("net", "s3::https://s3.example.test/modules/net.zip")),
		rules.VersionMismatch.ID:        prod(root("acme/widget", "~> 2.5")),
		rules.MissingProvider.ID:        prod(root("acme/widget", "~> 2.4", "acme/gadget", "~> 1.0")),
		rules.UnusedProvider.ID:         prod(root()),
		rules.UnpinnedProvider.ID:       prod(root("acme/widget", "")),
		rules.MissingRequiredVersion.ID: prod(child("acme/widget", "~> 2.4")),
		rules.FloorOnlyProvider.ID:      adding(files{"prod/main.tf": root() + call("net", "../net"), "net/main.tf": child("acme/widget", ">= 2")}),
		rules.ConflictingConstraints.ID: adding(files{"prod/net.tf": call("net", "../net"), "net/main.tf": child("acme/widget", "< 2")}),
		rules.UnknownProvider.ID:        adding(files{"prod/net.tf": call("net", "../net"), "net/main.tf": "resource \"widget_vpc\" \"main\" {}\n"}),
		rules.IgnoredLock.ID:            adding(files{".gitignore": ".terraform*\n"}),
		rules.ShadowedProvider.ID: func(w *world, r *registrytest.Published) {
			plant(w, r, four...)
			addRoot(w, "prod", r)
		},
		rules.ForbiddenSource.ID:    adding(files{".lock-guard.hcl": "deny \"acme/widget\" {\n  versions = \"< 2.5\"\n  reason = \"leaks a token into the log\"\n}\n"}),
		rules.LoosenedPolicy.ID:     adding(files{".lock-guard.hcl": `rules = { "missing-platform" = "off" }`}),
		rules.LookalikeSource.ID:    func(w *world, _ *registrytest.Published) { addRoot(w, "test", w.Publish("hashicrop/null", "3.2.4")) },
		rules.NewSource.ID:          func(w *world, _ *registrytest.Published) { addRoot(w, "test", w.Publish("someone/gizmo", "1.0.0")) },
		rules.DowngradedProvider.ID: func(w *world, _ *registrytest.Published) { addRoot(w, "prod", w.Publish("acme/widget", "2.3.0")) },
		rules.ChangedSigner.ID: func(w *world, _ *registrytest.Published) {
			addRoot(w, "prod", w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.7.0", OtherKey: true}))
		},
		rules.DeprecatedProvider.ID: func(w *world, _ *registrytest.Published) {
			w.Registry.Publish(registrytest.Release{Source: "acme/widget", Version: "2.7.0", Warnings: []string{"This provider is archived."}})
		},
		rules.YoungRelease.ID: func(w *world, _ *registrytest.Published) {
			addRoot(w, "prod", w.PublishAged("acme/widget", "2.7.0", 2))
			w.Write(files{".lock-guard.hcl": `minimum-release-age = "7d"`})
		},
		rules.UntestedVersion.ID: func(w *world, _ *registrytest.Published) {
			addRoot(w, "staging", w.Publish("acme/widget", "2.3.0"))
			w.Write(files{".lock-guard.hcl": "path \"prod\" {\n  follows = \"staging\"\n}\n"})
		},
		rules.UnpinnedModule.ID: func(w *world, _ *registrytest.Published) {
			w.PublishModule("acme/net/aws", "1.0.0", "\n", "")
			w.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "~> 1.0")})
		},
		rules.UnlockedModule.ID: func(w *world, _ *registrytest.Published) {
			w.PublishModule("acme/net/aws", "1.0.0", "\n", "")
			w.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0"), sums: "lock-guard-sum 1\n"})
		},
		rules.ChangedModule.ID: func(w *world, _ *registrytest.Published) {
			w.PublishModule("acme/net/aws", "1.0.0", "\n", "")
			w.Write(files{"prod/net.tf": testkit.CallVersion("net", "acme/net/aws", "1.0.0")})
			w.Run("fix", "--lock-modules")
			w.PublishModule("acme/net/aws", "1.0.0", "\n", "changed")
		},
		rules.PinMismatch.ID: func(w *world, _ *registrytest.Published) {
			source, host := gittest.Init(w.T), gittest.NewServer(w.T)
			first := source.Commit("First", files{"main.tf": "\n"})
			source.Commit("Second", files{"main.tf": "\n\n"})
			source.Git("tag", "v1.2.3")
			host.Add("acme/net", source)
			pinned := func(comment string) files {
				return files{"prod/net.tf": fmt.Sprintf("module \"net\" {\n  source = \"git::%s/acme/net?ref=%s\"%s\n}\n", host.URL, first, comment)}
			}
			w.Git("checkout", "--quiet", "main")
			w.Commit("Call", pinned(""))
			w.Write(pinned(" # v1.2.3"))
		},
		rules.IncompatibleModule.ID: func(w *world, _ *registrytest.Published) {
			w.PublishModule("acme/net/aws", "1.0.0", "variable \"cidr\" {}\n", "")
			w.PublishModule("acme/net/aws", "1.1.0", "\n", "")
			calling := func(version string) files {
				return files{"prod/net.tf": "module \"net\" {\n  source  = \"acme/net/aws\"\n  version = \"" + version + "\"\n  cidr    = \"10.0.0.0/16\"\n}\n"}
			}
			w.Git("checkout", "--quiet", "main")
			w.Commit("Call", calling("1.0.0"))
			w.Write(calling("1.1.0"))
		},
		rules.EngineMismatch.ID: adding(files{".terraform-version": "1.5.7\n", "prod/engine.tf": "terraform {\n  required_version = \"~> 1.9\"\n}\n"}),
		rules.DeadPin.ID:        adding(files{"shared/versions.tf": child("acme/widget", "~> 2.0")}),
		rules.UnusedIgnore.ID:   adding(files{".lock-guard.hcl": "ignore {\n  rule = \"dead-pin\"\n}\n"}),
		rules.WritableInit.ID:   adding(files{".github/workflows/plan.yml": "jobs:\n  plan:\n    steps:\n      - run: terraform init\n"}),
	}
}

func needsBase(rule rules.Rule) bool { return rule.OnChange || rule.ID == rules.IncompatibleModule.ID }

// exampleOf returns a repository that breaks a rule, and the arguments of the check that finds it.
func exampleOf(t *testing.T, rule rules.Rule) (w *world, args []string) {
	t.Helper()
	w, args = newWorld(t), []string{"check"}
	widget := w.Widget(four...)
	w.Publish("acme/widget", "2.6.0")
	w.Publish("acme/gadget", "1.0.0")
	if needsBase(rule) {
		w.StartBranch("topic")
		args = append(args, "--since", "main")
	}
	examples()[rule.ID](w, widget)
	return w, args
}

func TestRulesPageShowsRealFindings(t *testing.T) {
	found := make([]string, len(rules.All()))
	t.Run("examples", func(t *testing.T) {
		for i, rule := range rules.All() {
			t.Run(string(rule.ID), func(t *testing.T) {
				w, args := exampleOf(t, rule)
				output := w.Run(args...).Stdout
				if needsBase(rule) {
					_, output, _ = strings.Cut(output, "\n\n")
				}
				// The test registry's keys are new on every run.
				output = regexp.MustCompile(`\b[0-9A-F]{40}\b`).ReplaceAllString(output, "FINGERPRINT")
				output = regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\d`).ReplaceAllString(output, "DATE")
				output = regexp.MustCompile(`\b[0-9a-f]{40}\b`).ReplaceAllString(output, "COMMIT")
				output = regexp.MustCompile(`127\.0\.0\.1:\d+`).ReplaceAllString(output, "git.example.com")
				found[i], _, _ = strings.Cut(output, "\n\n")
				if strings.Count(output, "]\n") != 1 || !strings.Contains(found[i], rule.Severity.String()+": ") || !strings.Contains(found[i], "["+string(rule.ID)+"]") {
					t.Errorf("want just one finding, of this rule:\n%s", output)
				}
			})
		}
	})
	for i, rule := range rules.All() {
		// The page's own words say what to do, so the finding's first line is enough.
		headline, _, _ := strings.Cut(found[i], "\n")
		want := fmt.Sprintf("%s Default: %s. Fix: %s.\n\n```text\n%s\n", rule.Summary, rule.Severity, rule.Repair, headline)
		inManual(t, "rules.md", "\n## "+string(rule.ID)+"\n\n", "```\n\n", want)
	}
}
