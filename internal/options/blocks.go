package options

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/org/lock-guard/internal/analysis/rules"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/discover"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// pathBlock holds the settings for the folders that match a pattern. Those it does not make are nil.
type pathBlock struct {
	pattern        discover.Pattern
	platforms      []provider.Platform
	engine         *provider.Engine
	root           *bool
	follows        *survey.Follows
	assumeComplete *bool
}

func (o *Options) readBlocks(blocks hclsyntax.Blocks) *syntax.Problem {
	o.paths, o.pathIndex, o.Policy.Ignores, o.Policy.Sources = nil, discover.PatternIndex{}, nil, rules.SourcePolicy{}
	readers := map[string]func(*hclsyntax.Block) *syntax.Problem{"path": o.readPath, "ignore": o.readIgnore, "sources": o.readSources, "deny": o.readDeny}
	for _, block := range blocks {
		var problem *syntax.Problem
		switch {
		case block.Type == "rules":
			problem = blockProblem(block, `rules is a key, not a block`, `write rules = { "version-drift" = "off" }`)
		case readers[block.Type] == nil:
			problem = unknownWord(block.TypeRange, "block", block.Type, slices.Sorted(maps.Keys(readers)), "the blocks are path, ignore, sources and deny")
		case len(block.Body.Blocks) > 0:
			problem = blockProblem(block.Body.Blocks[0], "a block cannot stand inside "+block.Type, "move it to the top of the file")
		default:
			problem = readers[block.Type](block)
		}
		if problem != nil {
			return problem
		}
	}
	return nil
}

func blockProblem(block *hclsyntax.Block, message, hint string) *syntax.Problem {
	return &syntax.Problem{Pos: syntax.At(block.TypeRange), Message: message, Hint: hint}
}

func (o *Options) readPath(block *hclsyntax.Block) *syntax.Problem {
	if len(block.Labels) != 1 {
		return blockProblem(block, "a path block takes one pattern", `write path "infra/**" { ... }`)
	}
	pattern, err := discover.ParsePattern(block.Labels[0])
	if err != nil {
		return blockProblem(block, err.Error(), "")
	}
	read := pathBlock{pattern: pattern}
	problem := readAttributes(block.Body, keys{
		"platforms": textKey(List, func(text string) (err error) {
			read.platforms, err = parsePlatforms(text)
			return err
		}),
		"engine": textKey(Single, func(text string) error {
			engine, err := provider.ParseEngine(text)
			read.engine = &engine
			return err
		}),
		"root":            switchKey(&read.root),
		"assume-complete": switchKey(&read.assumeComplete),
		"follows": func(expr hcl.Expression) *syntax.Problem {
			read.follows = &survey.Follows{Pos: syntax.At(expr.Range())}
			return textKey(Single, func(text string) (err error) {
				read.follows.Dir, err = parseFollows(text)
				return err
			})(expr)
		},
	})
	o.pathIndex.Add(pattern, len(o.paths))
	o.paths = append(o.paths, read)
	return problem
}

func switchKey(into **bool) func(hcl.Expression) *syntax.Problem {
	return textKey(Switch, func(text string) error {
		on, err := parseSwitch(text)
		*into = &on
		return err
	})
}

func (o *Options) readIgnore(block *hclsyntax.Block) *syntax.Problem {
	ignore := rules.Ignore{Pos: syntax.At(block.TypeRange)}
	problem := readAttributes(block.Body, keys{
		"rule": func(expr hcl.Expression) (problem *syntax.Problem) {
			ignore.Rule, problem = readRuleID(expr)
			return problem
		},
		"paths": textKey(List, func(text string) error {
			for _, item := range splitList(text) {
				pattern, err := discover.ParsePattern(item)
				if err != nil {
					return err
				}
				ignore.Paths = append(ignore.Paths, pattern)
			}
			if len(ignore.Paths) == 0 {
				return errors.New("the list is empty; leave paths out to ignore the rule everywhere")
			}
			return nil
		}),
		"provider": textKey(Single, func(text string) (err error) {
			ignore.Provider, err = provider.ParseAddress(text, provider.Terraform)
			ignore.AnyHost = strings.Count(text, "/") < 2
			return err
		}),
		"version": constraintKey(&ignore.Versions),
		"until": textKey(Single, func(text string) (err error) {
			if ignore.Until, err = time.Parse(time.DateOnly, text); err != nil {
				return fmt.Errorf(`%q is not a date; write YYYY-MM-DD in quotes, as in "2027-01-15"`, text)
			}
			return nil
		}),
		"reason": textKey(Single, func(string) error { return nil }),
	})
	switch {
	case problem != nil:
		return problem
	case len(block.Labels) > 0 || ignore.Rule == "":
		return blockProblem(block, "an ignore block takes no label, and needs a rule", `write ignore { rule = "unavailable-platform" }`)
	}
	o.Policy.Ignores = append(o.Policy.Ignores, ignore)
	return nil
}

func (o *Options) readRules(expr hcl.Expression) *syntax.Problem {
	pairs, diags := hcl.ExprMap(expr)
	if diags.HasErrors() {
		return &syntax.Problem{Pos: syntax.At(expr.Range()), Message: "rules must map rules to severities", Hint: `write rules = { "version-drift" = "off" }`}
	}
	o.Policy.Severities = map[rules.ID]rules.Severity{}
	for _, pair := range pairs {
		id, problem := readRuleID(pair.Key)
		if problem != nil {
			return problem
		}
		readSeverity := textKey(Single, func(text string) (err error) {
			o.Policy.Severities[id], err = parseSeverity(text, severityWords(rules.Off.String()))
			return err
		})
		if problem := readSeverity(pair.Value); problem != nil {
			return problem
		}
	}
	return nil
}

func readRuleID(expr hcl.Expression) (rules.ID, *syntax.Problem) {
	text, problem := readText(expr)
	if problem != nil {
		return "", problem
	}
	id, err := ParseRuleID(text)
	if err != nil {
		return "", &syntax.Problem{Pos: syntax.At(expr.Range()), Message: err.Error()}
	}
	return id, nil
}

// ParseRuleID reads the id of a rule.
func ParseRuleID(text string) (rules.ID, error) {
	var ids []string
	for _, rule := range rules.All() {
		if string(rule.ID) == text {
			return rule.ID, nil
		}
		ids = append(ids, string(rule.ID))
	}
	return "", fmt.Errorf("unknown rule %q%s", text, cmp.Or(Suggestion(strings.ToLower(text), ids), "; `lock-guard rules` lists them"))
}
