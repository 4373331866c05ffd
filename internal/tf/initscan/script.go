package initscan

import (
	"maps"
	"regexp"
	"strings"

	shell "mvdan.cc/sh/v3/syntax"
)

// The shell parser recurses on nesting, which a script's size bounds.
const maxScriptBytes = 32 << 10

// unknown stands for text that is known only when the workflow runs.
const unknown = "\uFFFD"

// call is a writable init in a script.
type call struct {
	// ordinal counts the times that "init" occurs in the script before this one.
	ordinal int
	command string
	upgrade bool
	// chdir is the value of -chdir, if there is one.
	chdir string
}

// script is the state of a shell as far as it bears on init.
type script struct {
	text     string
	env      environment
	vars     map[string]string
	exported environment
	calls    []call
	// counted is the offset up to which seen has counted "init".
	counted, seen int
}

// readScript returns a script's writable inits, and what it sets for later steps.
func readScript(text string, env environment) ([]call, environment) {
	if len(text) > maxScriptBytes || !strings.Contains(text, "init") && !strings.Contains(text, "TF_CLI_ARGS") {
		return nil, nil
	}
	s := &script{text: text, env: env, vars: map[string]string{}, exported: environment{}}
	masked := maskExpressions(text, env)
	if !s.read(masked, 0) {
		// PowerShell and cmd scripts do not parse as shell programs, but their plain commands do.
		offset := 0
		for line := range strings.Lines(masked) {
			s.read(line, offset)
			offset += len(line)
		}
	}
	return s.calls, s.exported
}

var expression = regexp.MustCompile(`(?s)\$\{\{.*?\}\}`)

// maskExpressions turns each ${{ }} into a shell word of the same length, so that offsets hold.
func maskExpressions(text string, env environment) string {
	return expression.ReplaceAllStringFunc(text, func(found string) string {
		name, isVariable := strings.CutPrefix(strings.TrimSpace(found[3:len(found)-2]), "env.")
		prefix := "$_"
		if _, isSet := env[name]; isVariable && isSet {
			prefix = "${" + name + "}$_"
		} else if strings.Contains(found, readOnlyFlag) {
			prefix = readOnlyFlag + "$_"
		}
		return prefix + strings.Repeat("_", len(found)-len(prefix))
	})
}

func (s *script) read(text string, offset int) bool {
	file, err := shell.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return false
	}
	shell.Walk(file, func(node shell.Node) bool {
		switch node := node.(type) {
		case *shell.Stmt:
			s.recordExport(node)
		case *shell.DeclClause:
			s.assign(s.env, node.Args)
		case *shell.CallExpr:
			s.command(node, offset)
		}
		return true
	})
	return true
}

func (s *script) assign(env environment, assigns []*shell.Assign) {
	for _, assign := range assigns {
		if assign.Name == nil || assign.Naked {
			continue
		}
		name, value := assign.Name.Value, s.word(assign.Value)
		if assign.Array != nil {
			for _, element := range assign.Array.Elems {
				value += " " + s.word(element.Value)
			}
		}
		if assign.Append {
			value = s.variable(name) + " " + value
		}
		if addsArguments(name) {
			env[name] = value
		} else {
			s.vars[name] = value
		}
	}
}

// recordExport follows `echo NAME=VALUE >> "$GITHUB_ENV"`.
func (s *script) recordExport(statement *shell.Stmt) {
	command, isCall := statement.Cmd.(*shell.CallExpr)
	if !isCall || len(statement.Redirs) == 0 || s.word(statement.Redirs[0].Word) != "GITHUB_ENV" {
		return
	}
	for _, arg := range command.Args {
		if name, value, _ := strings.Cut(s.word(arg), "="); addsArguments(name) {
			s.exported[name] = value
		}
	}
}

func (s *script) command(command *shell.CallExpr, offset int) {
	if len(command.Args) == 0 {
		s.assign(s.env, command.Assigns)
		return
	}
	env := maps.Clone(s.env)
	s.assign(env, command.Assigns)
	words := make([]string, len(command.Args))
	for i, arg := range command.Args {
		words[i] = s.word(arg)
	}
	if found, at, isWritable := writableInit(words, env); isWritable {
		found.ordinal = s.ordinal(offset + int(command.Args[at].Pos().Offset()))
		s.calls = append(s.calls, found)
	}
}

func (s *script) ordinal(offset int) int {
	offset = min(offset, len(s.text))
	if offset < s.counted {
		return s.seen - strings.Count(s.text[offset:s.counted], "init")
	}
	s.seen += strings.Count(s.text[s.counted:offset], "init")
	s.counted = offset
	return s.seen
}

// maxWordBytes keeps variables that are built from each other small.
const maxWordBytes = 4096

// word is a word's text without its quotes.
func (s *script) word(word *shell.Word) string {
	if word == nil {
		return ""
	}
	return s.join(word.Parts)
}

func (s *script) join(parts []shell.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		if text.Len() > maxWordBytes {
			return text.String()[:maxWordBytes]
		}
		switch part := part.(type) {
		case *shell.Lit:
			text.WriteString(part.Value)
		case *shell.SglQuoted:
			text.WriteString(part.Value)
		case *shell.DblQuoted:
			text.WriteString(s.join(part.Parts))
		case *shell.ParamExp:
			if part.Param != nil {
				text.WriteString(s.variable(part.Param.Value))
			}
		default:
			text.WriteString(unknown)
		}
	}
	return text.String()[:min(text.Len(), maxWordBytes)]
}

func (s *script) variable(name string) string {
	if value, isSet := s.vars[name]; isSet {
		return value
	}
	switch value, isSet := s.env[name]; {
	case name == "GITHUB_ENV":
		return name
	case isSet || addsArguments(name):
		return value
	}
	return unknown
}
