package options

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
)

func fromFile(t *testing.T, text string) (Options, error) {
	t.Helper()
	o, err := FromFlags(nil)
	if err != nil {
		t.Fatal(err)
	}
	o.Policy.Today = time.Date(2027, 1, 15, 23, 0, 0, 0, time.UTC)
	return o.WithFile(FileName, []byte(strings.ReplaceAll(text, ";", "\n")))
}

func TestABadPatternConstraintOrDateIsAnErrorAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		`sources {;providers = [;"hashicorp/*",;"aws"];}`:        `:4: "aws" can match no address`,
		`sources {;modules = ["acme/*"];}`:                       `:2: "acme/*" can match no address`,
		`sources {;modules = ["git::https://github.com/a/**"];}`: `:2: "git::https://github.com/a/**" is not a pattern`,
		`sources {;providers = ["acme/[a"];}`:                    `:2: the pattern "acme/[a" is malformed`,
		`sources {;provider = [];}`:                              `:2: unknown key "provider"; did you mean providers?`,
		`sources {};sources {}`:                                  `:2: there can be one sources block`,
		`deny {}`:                                                `:1: a deny block takes one address`,
		`deny "a/b" {;versions = "< five";}`:                     `:2: "< five" is not a version constraint`,
		`ignore {;rule = "dead-pin";version = "v1";}`:            `:3: "v1" is not a version constraint`,
		`ignore {;rule = "dead-pin";until = "15/01/2027";}`:      `:3: "15/01/2027" is not a date`,
		`ignore {;rule = "dead-pin";until = 2027-01-15;}`:        `is not a date; write YYYY-MM-DD in quotes`,
	} {
		if _, err := fromFile(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestWhatASourcePatternAllows(t *testing.T) {
	o, err := fromFile(t, `sources {;providers = ["hashicorp/*", "Integrations/github", "tf.corp.example/*/*"];modules = ["acme/**", "github.com/acme/**"];}`)
	if err != nil {
		t.Fatal(err)
	}
	for source, allowed := range map[string]bool{
		"hashicorp/aws": true, "registry.opentofu.org/hashicorp/aws": true, "integrations/github": true, "tf.corp.example/a/b": true,
		"integrations/other": false, "evil.example/hashicorp/aws": false, "tf.corp.example.evil.example/a/b": false,
	} {
		address, _ := provider.ParseAddress(source, provider.Terraform)
		if o.Policy.ForbidsProvider([]string{"."}, provider.ReleaseID{Address: address}) == allowed {
			t.Errorf("%s: want allowed %t", source, allowed)
		}
	}
	for source, allowed := range map[string]bool{
		"registry.terraform.io acme/net/aws": true, "github.com Acme/net": true, "github.com acme-evil/net": false, "gitlab.com acme/net": false,
	} {
		if host, path, _ := strings.Cut(source, " "); o.Policy.ForbidsModule(".", module.Origin{Host: host, Path: path}) == allowed {
			t.Errorf("%s: want allowed %t", source, allowed)
		}
	}
}

func TestWhichChangesLoosenThePolicy(t *testing.T) {
	ignore := func(more string) string { return `ignore {;rule = "dead-pin";` + more + `;}` }
	providers := func(list string) string { return `sources {;providers = [` + list + `];}` }
	deny := func(versions string) string { return `deny "a/b" {;versions = "` + versions + `";}` }
	// Each row goes from the stricter file to the looser. The other way must loosen nothing.
	for _, c := range [][3]string{
		{``, `rules = { "dead-pin" = "notice" }`, "dead-pin goes from warning to notice"},
		{`rules = { "dead-pin" = "error" }`, ``, "dead-pin goes from error to warning"},
		{`fail-on = "warning"`, ``, "fail-on goes from warning to error"},
		{`verify = "all"`, `verify = "download"`, "verify goes from all to download"},
		{``, `path "prod" {;platforms = ["linux_amd64", "darwin_arm64", "darwin_amd64"];}`, "platforms drops linux_arm64 in prod"},
		{``, ignore(""), "hides more of dead-pin"},
		{ignore(`paths = ["envs/a/*"]`), ignore(`paths = ["envs"]`), "hides more"},
		{ignore(`provider = "registry.terraform.io/a/b"`), ignore(`provider = "a/b"`), "hides more"},
		{ignore(`version = "1.0.0"`), ignore(`version = "~> 1.0"`), "hides more"},
		{ignore(`until = "2027-01-14"`), ignore(`until = "2027-01-15"`), "hides more"},
		{providers(`"a/b"`), providers(`"a/*"`), `now allows the providers "a/*"`},
		{providers(`"a/*"`), providers(`"**"`), `now allows the providers "**"`},
		{providers(`"a/*"`), ``, "now allows all providers"},
		{deny("< 5.0"), deny("< 4.9"), `deny "a/b" is gone, or denies less`},
		{`deny "a/*" {}`, deny("< 5.0"), `deny "a/*" is gone`},
	} {
		strict, strictErr := fromFile(t, c[0])
		loose, looseErr := fromFile(t, c[1])
		if err := errors.Join(strictErr, looseErr); err != nil {
			t.Fatal(err)
		}
		loosened, tightened := loose.LooserThan(strict, []string{"prod"}), strict.LooserThan(loose, []string{"prod"})
		if len(loosened) != 1 || !strings.Contains(loosened[0], c[2]) || len(tightened) > 0 {
			t.Errorf("%q: loosening gives %q, and tightening %q", c, loosened, tightened)
		}
	}
}
