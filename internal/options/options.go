// Package options holds the one table from which flags, action inputs and the
// keys of .lock-guard.hcl are read. A flag or input beats the file, which
// beats the default.
package options

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/org/lock-guard/internal/analysis/audit"
	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/safetext"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
)

// Options are the settings of one run.
type Options struct {
	Globs []string
	// Platforms are sorted.
	Platforms []provider.Platform
	// Engine is empty for auto.
	Engine provider.Engine
	// FailOn is the least severity that fails a run; rules.Off for never.
	FailOn rules.Severity
	// MinSeverity is the least severity that a report shows.
	MinSeverity rules.Severity
	Verify      audit.Verify
	Offline     bool
	CacheDir    string
	Mirror      string
	// Since is a revision, SinceNone, or empty for the default.
	Since                     string
	AssumeComplete, Installed bool
	Format                    Format
	Config                    string
	Verbose                   bool
	Timeout                   time.Duration

	Mode Mode
	// CommitBranches are valid doublestar patterns.
	CommitBranches   []string
	CommitMessage    string
	GitHubToken      string
	Comment          bool
	SARIFFile        string
	WorkingDirectory string

	// Policy comes from the configuration file alone, but for the minimum age.
	Policy rules.Policy

	// repair holds the options from which the Intent is made.
	repair repairOptions
	// providerInstallation is the option of that name, which a mirror overrides.
	providerInstallation bool
	// platformsInFile says that the configuration file names the platforms of all folders.
	platformsInFile bool
	paths           []pathBlock
	// pathIndex numbers the patterns by their place in paths.
	pathIndex discover.PatternIndex
	// alias gives the path by which the path blocks know a folder. It may be nil.
	alias func(dir string) string
	// given holds the text of each flag or input that was set.
	given map[string]string
}

// SinceNone turns the comparison with a base off.
const SinceNone = "none"

// Format is a way to print the report.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	SARIF    Format = "sarif"
	GitHub   Format = "github"
	GitLab   Format = "gitlab"
	Markdown Format = "markdown"
)

// Mode is what the action does with its verdict.
type Mode string

// The modes.
const (
	ModeCheck       Mode = "check"
	ModeFix         Mode = "fix"
	ModeCommit      Mode = "commit"
	ModePullRequest Mode = "pull-request"
)

// FromFlags reads the flags that were set, by their names without dashes. The argument of the command set counts as one.
func FromFlags(flags map[string]string) (Options, error) {
	return read(Flag, "--%s", func(name string) string { return flags[name] })
}

// FromInputs reads the action's inputs. An empty input is unset.
func FromInputs(input func(name string) string) (Options, error) {
	return read(Input, "input %s", input)
}

func read(surface Surface, label string, lookup func(name string) string) (Options, error) {
	o := Options{given: map[string]string{}}
	spelt := func(name string) string {
		if name == SetName && surface == Flag {
			return name
		}
		return fmt.Sprintf(label, name)
	}
	for _, option := range Table() {
		text := ""
		if option.In(surface) || option.Name == SetName {
			text = strings.TrimSpace(lookup(option.Name))
		}
		if text != "" {
			o.given[option.Name] = text
		} else if text = option.Default; text == "" {
			continue
		}
		if err := option.set(&o, text); err != nil {
			return Options{}, fmt.Errorf("%s: %w", spelt(option.Name), err)
		}
	}
	o.Offline = o.Offline || o.Installed
	clash, found := o.contradiction()
	if found {
		return Options{}, fmt.Errorf("%s and %s contradict each other: %s", spelt(clash.first), spelt(clash.second), clash.hint)
	}
	if surface == Input && o.Given(SetName) && o.Mode == ModeCheck {
		return Options{}, errors.New("input set: mode check writes nothing; set mode to fix, commit or pull-request")
	}
	if err := o.repair.checkNames(); err != nil {
		return Options{}, fmt.Errorf("%s: %w", spelt(SetName), err)
	}
	return o, nil
}

// Given reports whether a flag or input set the named option.
func (o Options) Given(name string) bool {
	_, given := o.given[name]
	return given
}

// SeenAs returns options whose path blocks know each folder by another path, as on the other side of a rename.
func (o Options) SeenAs(alias func(dir string) string) Options {
	o.alias = alias
	return o
}

// blocksFor returns the path blocks that match a folder, in the file's order.
func (o Options) blocksFor(dir string) (blocks []pathBlock) {
	if o.alias != nil && len(o.paths) > 0 {
		dir = o.alias(dir)
	}
	for _, i := range o.pathIndex.Match(dir) {
		blocks = append(blocks, o.paths[i])
	}
	return blocks
}

// PlatformsFor returns the platforms that are wanted in a folder.
func (o Options) PlatformsFor(dir string) []provider.Platform {
	for _, block := range slices.Backward(o.blocksFor(dir)) {
		if block.platforms != nil && !o.Given("platforms") {
			return block.platforms
		}
	}
	return o.Platforms
}

// FolderPolicy returns what the user has decided about a folder's engine, and whether it is a root.
func (o Options) FolderPolicy(dir string) discover.Policy {
	policy := discover.Policy{Engine: o.Engine}
	for _, block := range o.blocksFor(dir) {
		if block.root != nil {
			policy.Root = block.root
		}
		if block.engine != nil && !o.Given("engine") {
			policy.Engine = *block.engine
		}
	}
	return policy
}

// RootPolicy returns what the user has decided about the versions of a root.
func (o Options) RootPolicy(dir string) survey.RootPolicy {
	policy := survey.RootPolicy{AssumedComplete: o.AssumeComplete, DefaultPlatforms: !o.Given("platforms") && !o.platformsInFile}
	for _, block := range o.blocksFor(dir) {
		policy.DefaultPlatforms = policy.DefaultPlatforms && block.platforms == nil
		if block.assumeComplete != nil && !o.Given("assume-complete") {
			policy.AssumedComplete = *block.assumeComplete
		}
		if block.follows != nil {
			policy.Follows = o.followedBy(block, dir)
		}
	}
	return policy
}

// FixFlags returns the arguments with which a fix on the command line would judge and repair as this run does.
func (o Options) FixFlags() []string {
	return o.flags("upgrade", "upgrade-provider", "versions-from", "hashes-only", "select", "prune", "pin", "lock-modules", "pin-modules", "accept-module")
}

// SetFlags returns those with which set would judge as this run does.
func (o Options) SetFlags() []string { return o.flags() }

func (o Options) flags(more ...string) []string {
	names := append([]string{"globs", "platforms", "engine", "verify", "config", "provider-installation", "minimum-release-age", "assume-complete"}, more...)
	var args []string
	for _, option := range Table() {
		text, given := o.given[option.Name]
		if !given || !slices.Contains(names, option.Name) {
			continue
		}
		switch on, _ := parseSwitch(text); {
		case option.Shape == Switch && on:
			args = append(args, "--"+option.Name)
		case option.Shape == Switch:
			args = append(args, "--"+option.Name+"=false")
		case option.Name == "platforms":
			args = append(args, "--platforms", strings.Join(provider.PlatformNames(o.Platforms), ","))
		case option.Shape == List:
			args = append(args, "--"+option.Name, joinList(splitList(text)))
		default:
			args = append(args, "--"+option.Name, text)
		}
	}
	_, address, isURL := strings.Cut(o.Mirror, "://")
	_, path, _ := strings.Cut(address, "/")
	// A mirror's URL may hold a credential, also in its path.
	if o.Mirror != "" && (!isURL || !strings.ContainsAny(address, "@?") && safetext.IsPlain(path)) {
		args = append(args, "--mirror", o.Mirror)
	}
	return args
}

// FollowsInstallation reports whether providers are sought where the CLI configuration's provider_installation block says.
func (o Options) FollowsInstallation() bool { return o.providerInstallation && o.Mirror == "" }

// HasGlobs reports whether the globs may leave out a folder.
func (o Options) HasGlobs() bool { return !slices.Equal(o.Globs, []string{"**"}) }
