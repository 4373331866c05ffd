package terragrunt

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/org/lock-guard/internal/tf/syntax"
)

const whatFiles = "which files the engine sees"

// schema lists the settings of a body that are either modelled, or cannot change the files, pins or lock.
type schema struct {
	attributes []string
	blocks     map[string]schema
	// open says that nothing in the body needs checking.
	open bool
}

func withAttributes(names string) schema { return schema{attributes: strings.Fields(names)} }

var unitSchema = sync.OnceValue(func() schema {
	open, hook := schema{open: true}, withAttributes("commands execute if working_dir run_on_error suppress_stdout")
	terraform := withAttributes("source version update_source_with_cas mutable include_in_copy exclude_from_copy copy_terraform_lock_file")
	terraform.blocks = map[string]schema{
		"before_hook": hook, "after_hook": hook, "error_hook": open,
		"extra_arguments": withAttributes("commands arguments env_vars required_var_files optional_var_files"),
	}
	unit := withAttributes(`inputs generate remote_state terraform_binary terraform_version_constraint terragrunt_version_constraint
		download_dir prevent_destroy iam_role iam_assume_role_duration iam_assume_role_session_name iam_web_identity_token
		skip retryable_errors retry_max_attempts retry_sleep_interval_sec`)
	unit.blocks = map[string]schema{
		"terraform": terraform, "generate": generateSchema(), "include": withAttributes("path expose merge_strategy"), "feature": withAttributes("default"),
		"remote_state": withAttributes("backend config generate encryption disable_init disable_dependency_optimization"),
		"locals":       open, "dependency": open, "dependencies": open, "catalog": open, "exclude": open, "errors": open,
	}
	return unit
})

var generateSchema = sync.OnceValue(func() schema {
	return withAttributes("path contents if_exists if_disabled disable disable_signature comment_prefix hcl_fmt mutable")
})

var stackSchema = sync.OnceValue(func() schema {
	component := withAttributes("source path values enabled no_dot_terragrunt_stack no_validation update_source_with_cas mutable")
	component.blocks = map[string]schema{"autoinclude": {open: true}}
	return schema{blocks: map[string]schema{"locals": {open: true}, "include": withAttributes("path"), "unit": component, "stack": component}}
})

// checkSettings makes the unit unread for each setting that the schema lacks.
func (e *evaluation) checkSettings(f *file, known schema) {
	e.checkBlock(block{attributes: f.attributes, blocks: f.blocks}, known)
}

func (e *evaluation) checkBlock(b block, known schema) {
	if known.open {
		return
	}
	report := func(pos syntax.Pos, name string) {
		e.unread(whatFiles, &syntax.Problem{Pos: pos, Message: "the effect of the setting " + quote(name) + " is not known"})
	}
	for name, expr := range b.attributes {
		if !slices.Contains(known.attributes, name) {
			report(syntax.At(expr.Range()), name)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(b.blocks)) {
		inner, isKnown := known.blocks[kind]
		if !isKnown {
			report(b.blocks[kind][0].pos, kind)
			continue
		}
		for _, nested := range b.blocks[kind] {
			e.checkBlock(nested, inner)
		}
	}
}
