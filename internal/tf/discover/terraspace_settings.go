package discover

import (
	"path"
	"regexp"

	"github.com/org/lock-guard/internal/tf/syntax"
)

// Each of these skips Ruby's comments.
var (
	initHook       = regexp.MustCompile(`(?m)^[^#\n]*\b(?:before|after)\b[\s(]*(?:["':]\w+["']?,\s*)*["':](?:init|build)\b`)
	initArgument   = regexp.MustCompile(`(?m)^[^#\n]*-(?:upgrade|plugin-dir|from-module|test-directory)\b`)
	terrafileStack = regexp.MustCompile(`(?m)^[ \t]*stack[ \t(]+["']([\w-]+)["']`)
)

// terraspaceCommands returns the hooks and arguments under dir that can change what init sees.
func (r *repository) terraspaceCommands(dir string) (unread []syntax.Problem) {
	const hook = "this Terraspace hook runs around the build or init, and may change the files or the lock"
	for _, setting := range []struct {
		file    string
		pattern *regexp.Regexp
		message string
	}{
		{"config/hooks/terraform.rb", initHook, hook},
		{"config/hooks/terraspace.rb", initHook, hook},
		{"config/args/terraform.rb", initArgument, "Terraspace gives init an argument that changes what it reads or installs"},
	} {
		if name := path.Join(dir, setting.file); r.has(name) {
			src := r.content(name)
			if at := setting.pattern.FindIndex(src); at != nil {
				unread = append(unread, problemAt(name, lineAt(src, at[0]), setting.message, "if it changes no provider, set assume-complete"))
			}
		}
	}
	return unread
}

// addBundledStacks notes the stacks that the Terrafile downloads and the repository does not hold.
func (r *repository) addBundledStacks(project terraspaceProject) {
	file := project.in("Terrafile")
	src := r.content(file)
	for _, at := range terrafileStack.FindAllSubmatchIndex(src, -1) {
		name := string(src[at[2]:at[3]])
		if dir := project.in("vendor/stacks/" + name); !r.hasConfigBelow(dir) && !r.hasConfigBelow(project.in("app/stacks/"+name)) {
			r.addMissingFiles(dir, problemAt(file, lineAt(src, at[0]), "Terraspace downloads this stack, and the copy is not committed", "run terraspace bundle, and commit the result"))
		}
	}
}
