package pulls

import (
	"slices"
	"strings"
)

const policyFile = ".lock-guard.hcl"

// policy is a settings file, with what it means for the verdict. The zero value is the absent file.
type policy struct {
	text string
	// platforms are the wanted ones, if they are not the default.
	platforms []string
	// silences says that a broken folder may pass under it, and silencesAlarms that a forged one may.
	silences, silencesAlarms bool
	// selects says that a folder's path decides whether it is checked.
	selects         bool
	failsOnWarning  bool
	assumesComplete bool
	// denied is a version of the widget that fix must not choose.
	denied string
}

var (
	onlyAcme = policy{text: "sources {\n  providers = [\"acme/*\", \"hashicorp/*\", \"" + privateHost + "/*/*\"]\n}"}

	// denying is drawn only for repairs.
	denying = policy{text: "deny \"" + widget + "\" {\n  versions = \"2.6.0\"\n  reason   = \"leaks\"\n}", denied: "2.6.0"}

	policies = []policy{
		{},
		onlyAcme,
		{text: `platforms = ["` + strings.Join(allPlatforms, `", "`) + `"]`, platforms: allPlatforms},
		{text: `platforms = ["linux_amd64", "darwin_arm64"]`, platforms: []string{"linux_amd64", "darwin_arm64"}},
		{text: `verify = "all"`},
		{text: `fail-on = "warning"`, failsOnWarning: true},
		{text: "path \"**\" {\n  assume-complete = true\n}", assumesComplete: true},
		{text: `rules = { "missing-platform" = "off", "missing-lock" = "off", "missing-provider" = "notice", "version-mismatch" = "warning" }`, silences: true},
		{text: "ignore {\n  rule   = \"missing-platform\"\n  reason = \"later\"\n}", silences: true},
		{text: `fail-on = "never"`, silences: true, silencesAlarms: true},
		{text: `rules = { "unknown-hash" = "off", "shadowed-provider" = "notice", "changed-module" = "warning" }`, silences: true, silencesAlarms: true},
		{text: "ignore {\n  rule   = \"unknown-hash\"\n  reason = \"known\"\n}\nignore {\n  rule   = \"shadowed-provider\"\n  reason = \"ours\"\n}", silences: true, silencesAlarms: true},
		{text: `globs = ["**", "!alpha/**"]`, silences: true, silencesAlarms: true, selects: true},
	}
)

func policyOf(t tree) policy {
	known := append(slices.Clip(policies), denying)
	return known[slices.IndexFunc(known, func(p policy) bool { return p.text == t[policyFile] })]
}

func (p policy) wanted() []string {
	if p.platforms == nil {
		return platforms
	}
	return p.platforms
}

func (d *draft) setPolicy(p policy) {
	d.tree[policyFile] = p.text
	if p.text == "" {
		delete(d.tree, policyFile)
	}
	if p.selects {
		// Globs that select nothing are a mistake in usage.
		d.tree["omega/envs/bare/backend.tf"] = backendBlock
	}
}

func changePolicy(d *draft) string {
	p := pick(d.dice, policies...)
	if p.text == d.tree[policyFile] {
		return ""
	}
	d.setPolicy(p)
	return policyFile
}
