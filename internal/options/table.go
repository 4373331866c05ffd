package options

import (
	"time"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

// Surface is a place where an option can be set.
type Surface int

// The surfaces. The file comes from the pull request, so it takes policy only:
// no host, token, path or command.
const (
	Flag Surface = 1 << iota
	Input
	File
)

// Shape is the kind of value that an option takes.
type Shape int

// The shapes.
const (
	Single Shape = iota
	List
	Switch
)

// Option describes one option. Its name is the same on every surface.
type Option struct {
	Name  string
	Shape Shape
	// Default is the value as a user would type it; empty if Help describes it.
	Default string
	// Choices are the values that it takes, where those can be listed.
	Choices []string
	// Help is the same text in --help, action.yml and the manual.
	Help string

	surfaces Surface
	set      func(o *Options, text string) error
}

// In reports whether the option can be set on a surface.
func (o Option) In(surface Surface) bool { return o.surfaces&surface != 0 }

// verifyLevels runs from the default to the strictest.
var verifyLevels = audit.Levels()

const anywhere = Flag | Input | File

// Group holds the options for one job.
type Group struct {
	Job     string
	Options []Option
}

// Groups returns every option, in the order in which --help and the manual list them.
func Groups() []Group {
	return []Group{
		{"What to check", scopeOptions()},
		{"The report", reportOptions()},
		{"What fix may change", fixOptions()},
		{"Moving versions", moveOptions()},
		{"Locking modules", moduleOptions()},
		{"The network", networkOptions()},
		{"The action", actionOptions()},
	}
}

// Table returns the options of all groups.
func Table() (table []Option) {
	for _, group := range Groups() {
		table = append(table, group.Options...)
	}
	return table
}

func scopeOptions() []Option {
	return []Option{
		option("globs", anywhere, List, "**",
			"Patterns for the folders to check; a leading ! excludes.",
			parseGlobs, func(o *Options) *[]string { return &o.Globs }),
		option("platforms", anywhere, List, "linux_amd64, linux_arm64, darwin_amd64, darwin_arm64",
			"The platforms that every lock must cover. Unless this is set, an entry that had windows_amd64 must keep it.",
			parsePlatforms, func(o *Options) *[]provider.Platform { return &o.Platforms }),
		option("since", Flag|Input, Single, "",
			"Check only the roots that changed since this revision, and fail only on new findings. The action defaults to the base of the pull request or merge group, and mode commit compares any other pushed branch with the default one; none turns it off.",
			parseSince, func(o *Options) *string { return &o.Since }),
		engineOption(),
		choice("verify", anywhere, verifyLevels,
			"How h1 hashes are verified: reported accepts those that OpenTofu's registry publishes, download computes each one, all also checks the entries that a change leaves alone.",
			func(o *Options) *audit.Verify { return &o.Verify }),
		option("minimum-release-age", anywhere, Single, "",
			"Fail on a release that is younger than this, such as 7d, and let fix choose none unless it is named.",
			parseAge, func(o *Options) *time.Duration { return &o.Policy.MinimumAge }),
		text("config", Flag|Input,
			"The configuration file. By default it is "+FileName+" at the repository's top, if that exists.",
			func(o *Options) *string { return &o.Config }),
	}
}

func reportOptions() []Option {
	return []Option{
		choice("format", Flag, []Format{Text, JSON, SARIF, GitHub, GitLab, Markdown},
			"How to print the report: text, json, sarif, github, gitlab or markdown.",
			func(o *Options) *Format { return &o.Format }),
		failOnOption(),
		minSeverityOption(),
		toggle("verbose", Flag|Input,
			"Log each stage, request and git call with its time. In the action, the runner's debug logging does so too.",
			func(o *Options) *bool { return &o.Verbose }),
	}
}

func fixOptions() []Option {
	return []Option{
		toggle("hashes-only", anywhere,
			"Let fix only complete hashes and repair syntax: it creates no lock or entry, and moves no version.",
			func(o *Options) *bool { return &o.repair.hashesOnly }),
		toggle("prune", anywhere,
			"Let fix drop lock entries that the configuration does not need.",
			func(o *Options) *bool { return &o.repair.Prune }),
		toggle("pin", anywhere,
			"Let fix constrain unpinned providers to ~> MAJOR.MINOR of their locked version.",
			func(o *Options) *bool { return &o.repair.Pin }),
		toggle("assume-complete", anywhere,
			"Take whatever cannot be read to change no provider. It is then no finding, and fix may create locks and move versions there.",
			func(o *Options) *bool { return &o.AssumeComplete }),
	}
}

func moveOptions() []Option {
	return []Option{
		toggle("upgrade", anywhere,
			"Let fix move providers to the newest allowed versions.",
			func(o *Options) *bool { return &o.repair.upgrade }),
		option(SetName, Input, List, "",
			"Move these providers, modules or engines, and the constraints that exclude their versions: NAME@VERSION, NAME@MAJOR, NAME for the newest, or all with versions-from. On the command line it is lock-guard set.",
			parseNames, func(o *Options) *[]permit.Name { return &o.repair.names }),
		option("upgrade-provider", Flag|Input, List, "",
			"Move just these providers, up or down: ADDRESS for the newest allowed version, or ADDRESS@VERSION.",
			parseReleases, func(o *Options) *[]provider.ReleaseID { return &o.repair.providers }),
		text("versions-from", Flag|Input,
			"Move providers to the versions of this lock, root or folder of roots, and change nothing else.",
			func(o *Options) *string { return &o.repair.from }),
		choice("select", anywhere, []permit.Select{permit.Smallest, permit.Newest, permit.Nearest},
			"How fix chooses where no locked version fits: the smallest step from the version that was in use, the newest as the engines do, or the nearest to what is installed or locked nearby.",
			func(o *Options) *permit.Select { return &o.repair.selection }),
	}
}

func moduleOptions() []Option {
	return []Option{
		toggle("lock-modules", anywhere,
			"Let fix create "+sumfile.Name+", which locks the content of every remote module. Once it exists, it is always enforced.",
			func(o *Options) *bool { return &o.repair.LockModules }),
		toggle("pin-modules", anywhere,
			"Let fix write the exact version that each registry module's call resolves to today.",
			func(o *Options) *bool { return &o.repair.PinModules }),
		option("accept-module", Flag, List, "",
			"Let fix replace the line of this module, SOURCE or SOURCE@VERSION, with what its host serves now, and change nothing else.",
			func(text string) ([]string, error) { return splitList(text), nil }, func(o *Options) *[]string { return &o.repair.modules }),
		toggle("installed", Flag|Input,
			"Let check compare the modules that init has installed with "+sumfile.Name+". This implies offline.",
			func(o *Options) *bool { return &o.Installed }),
	}
}

func networkOptions() []Option {
	return []Option{
		toggle("offline", Flag|Input,
			"Use the cache and no network.",
			func(o *Options) *bool { return &o.Offline }),
		text("cache-dir", Flag|Input,
			"The folder for verified hashes and module requirements. By default it lies in the user's cache folder, or in the action under RUNNER_TEMP.",
			func(o *Options) *string { return &o.CacheDir }),
		text("mirror", Flag|Input,
			"A network mirror's URL or a filesystem mirror's folder, used in place of the providers' registries.",
			func(o *Options) *string { return &o.Mirror }),
		option("provider-installation", Flag|Input, Switch, "true",
			"Get each provider from where init would, by the provider_installation block of the CLI configuration. With false, each comes from its own registry.",
			parseSwitch, func(o *Options) *bool { return &o.providerInstallation }),
		timeoutOption(),
	}
}

func actionOptions() []Option {
	return []Option{
		choice("mode", Input, []Mode{ModeCheck, ModeFix, ModeCommit, ModePullRequest},
			"What to do: check annotates, fix rewrites the workspace, commit pushes one commit to the branch, pull-request opens or updates one pull request.",
			func(o *Options) *Mode { return &o.Mode }),
		option("commit-branches", Input, List, "dependabot/**, renovate/**, lock-guard/**",
			"Patterns for the branches on which mode commit may push; ** for all.",
			parseBranches, func(o *Options) *[]string { return &o.CommitBranches }),
		text("commit-message", Input,
			"The commit's message. By default it is a conventional subject, with a body that lists what changed.",
			func(o *Options) *string { return &o.CommitMessage }),
		text("github-token", Input,
			"The token for commits, comments, pull requests and private modules on the same GitHub host.",
			func(o *Options) *string { return &o.GitHubToken }),
		toggle("comment", Input,
			"Keep one comment on the pull request up to date.",
			func(o *Options) *bool { return &o.Comment }),
		text("sarif-file", Input,
			"Also write the findings to this file as SARIF, for code scanning.",
			func(o *Options) *string { return &o.SARIFFile }),
		text("working-directory", Input,
			"The folder to check, from the workspace's top.",
			func(o *Options) *string { return &o.WorkingDirectory }),
	}
}
