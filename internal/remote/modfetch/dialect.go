package modfetch

import "github.com/org/lock-guard/internal/tf/module"

// dialect is what one tool does otherwise than the present engines, which have the zero value.
type dialect struct {
	// cutsQuery says that github.com/OWNER/NAME ends at the next slash, even at one in the query.
	cutsQuery bool
	// mayLoseSubdir says that some releases fail on what is cut off there.
	mayLoseSubdir bool
	// knowsGitLab says that gitlab.com/OWNER/NAME is a shorthand too.
	knowsGitLab bool
	// dropsScheme says that https:// before a shorthand is ignored, so that such a source is no web page.
	dropsScheme bool
	// knowsSSH says that ssh:// needs no git::.
	knowsSSH bool
	// savesPages says that a web page is saved as a file, and not followed, unless its path ends in a slash.
	savesPages bool
	// literalSubdir says that a subdirectory is never a glob. After a registry address it is none in any tool.
	literalSubdir bool
	// mayCloneDefault says that some releases take a depth to mean a clone of the default branch, whatever the ref.
	mayCloneDefault bool
	versions        versionRules
}

var dialects = [...]dialect{
	module.AnyEngine:      {},
	module.NewEngine:      {},
	module.OldEngine:      {cutsQuery: true},
	module.TerraformStack: {versions: asForProviders},
	module.TerragruntUnit: {
		cutsQuery: true, knowsGitLab: true, knowsSSH: true, savesPages: true, mayCloneDefault: true,
		dropsScheme: true, literalSubdir: true,
	},
	module.TerragruntTemplate: {
		cutsQuery: true, knowsGitLab: true, knowsSSH: true, savesPages: true, mayCloneDefault: true,
		mayLoseSubdir: true,
	},
	module.TerragruntRegistry: {versions: asWritten},
}

// isForge reports whether HOST/OWNER/NAME stands for a git repository.
func (d dialect) isForge(host string) bool {
	return host == "github.com" || host == "bitbucket.org" || d.knowsGitLab && host == "gitlab.com"
}
