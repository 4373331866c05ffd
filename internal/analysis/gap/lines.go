package gap

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
)

// wording counts the subjects of a kind of gap in a sentence.
type wording struct{ noun, format string }

func wordingOf(kind Kind) wording {
	switch kind {
	case UnreadSource, UnreadText, UncheckedFile, ForbiddenModule, InvalidConfig:
		return wording{"root", "%s could not be read completely"}
	case InvalidLock:
		return wording{"lock", "%s could not be read"}
	case Provider, RefusedProvider:
		return wording{"provider", "%s could not be verified"}
	case Signer:
		return wording{"release", "the signer of %s could not be looked up"}
	case Date, MootDate:
		return wording{"provider", "the release dates of %s could not be looked up"}
	case NewestProvider:
		return wording{"provider", "the newest version of %s could not be looked up"}
	case NewestModule:
		return wording{"module", "the newest version of %s could not be looked up"}
	case Package:
		return wording{"module package", "%s could not be verified"}
	case Installed, NotInitialised:
		return wording{"root", "the installed modules of %s could not all be verified"}
	case Lockless:
		return wording{"changed root", "no lock tells the versions of %s"}
	case LeftOut:
		return wording{"folder", "the sparse checkout leaves out changed files in %s"}
	}
	return wording{}
}

// Lines says what is unknown, in a line for each kind of cause.
func (l List) Lines() (lines []string) {
	type line struct {
		wording
		atBase bool
		cause  string
	}
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b Gap) int { return cmp.Compare(a.Kind, b.Kind) })
	var order []line
	subjects := map[line]map[string]bool{}
	for _, g := range sorted {
		key := line{wording: wordingOf(g.Kind), atBase: g.AtBase}
		if g.InModule {
			key.noun = "local module"
		}
		if key.format == "" {
			key.cause = g.Cause
		}
		if subjects[key] == nil {
			order, subjects[key] = append(order, key), map[string]bool{}
		}
		subjects[key][g.Subject] = true
	}
	for _, key := range order {
		text := key.cause
		if key.format != "" {
			text = fmt.Sprintf(key.format, english.Plural(len(subjects[key]), key.noun, ""))
		}
		if key.atBase {
			text = "at the base, " + text
		}
		lines = append(lines, text)
	}
	return lines
}
