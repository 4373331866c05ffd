package options

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/tf/provider"
)

// SetName is the option that the command of that name sets.
const SetName = "set"

// namedVersion is what may follow the last "@" of a name: a version, its start, or a tag that ends in one. A source may hold an "@" too.
var namedVersion = regexp.MustCompile(`^(?:v?(\d+(?:\.\d+){0,2}(?:[-+][\w.+-]+)?)|([\w./-]+[/_-]v?\d+(?:\.\d+)+(?:[-+][\w.+-]+)?))$`)

func parseNames(text string) (names []permit.Name, err error) {
	for _, item := range splitList(text) {
		name, err := ParseName(item)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(names, func(other permit.Name) bool { return other.Text == name.Text && other != name }) {
			return nil, fmt.Errorf("%s is named twice, with different versions; name it once", name.Text)
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return nil, errors.New("nothing is named; write NAME@VERSION, as in hashicorp/aws@6.50.0")
	}
	return slices.Compact(names), nil
}

// ParseName reads NAME or NAME@VERSION.
func ParseName(item string) (permit.Name, error) {
	at := strings.LastIndex(item, "@")
	if at < 0 {
		return permit.Name{Text: item}, nil
	}
	text, version := strings.TrimSpace(item[:at]), strings.TrimSpace(item[at+1:])
	match := namedVersion.FindStringSubmatch(version)
	switch {
	case match != nil && text != "":
		return permit.Name{Text: text, Version: match[1] + match[2]}, nil
	case strings.ContainsAny(version, ":/"):
		return permit.Name{Text: item}, nil
	}
	return permit.Name{}, fmt.Errorf("%q does not end in a version; write %s@6.50.0, @6 for the newest 6.x, or no @ for the newest", item, text)
}

// checkNames fails if what set names does not go with versions-from, or with its absence.
func (r repairOptions) checkNames() error {
	for _, name := range r.names {
		engine, _ := provider.ParseEngine(name.Text)
		switch {
		case name.Text == permit.All && r.from == "":
			return errors.New("all needs versions-from, as in `lock-guard set all --versions-from envs/staging envs/prod`; for the newest of everything, use `lock-guard fix --upgrade`")
		case engine != "" && r.from != "":
			return fmt.Errorf("versions-from gives providers and modules, and not the engine; write %s@VERSION in a run of its own", engine)
		case engine != "" && strings.Count(name.Version, ".") < 2:
			return fmt.Errorf("the engine's versions are not looked up, so name one exactly, as in %s@1.10.3", engine)
		case r.from != "" && name.Version != "":
			return fmt.Errorf("both @%s and versions-from say which version to take; write %s alone, or leave out versions-from", name.Version, name.Text)
		}
	}
	return nil
}

// SetNames returns the names of set as one argument. It is empty for any other run.
func (o Options) SetNames() string { return joinList(splitList(o.given[SetName])) }
