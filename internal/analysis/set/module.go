package set

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/analysis/pin"
	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/provider"
	"github.com/org/lock-guard/internal/tf/syntax"
)

// Release is what a call is to name.
type Release struct {
	// Name is a registry's version or a git ref. Commit is set where the call is to pin that in its place.
	Name, Commit string
	// Published are the versions of a registry module.
	Published []string
}

var taggedVersion = regexp.MustCompile(`(?:^|[/_-])v?(\d+(?:\.\d+)*(?:[-+].+)?)$`)

// Bare returns the version in a tag such as vpc/v1.2.3, or the whole of any other ref.
func Bare(tag string) string {
	match := taggedVersion.FindStringSubmatch(tag)
	if match == nil {
		return tag
	}
	return match[1]
}

// Fitting returns those of some published names that a user's version stands for, the best first.
// Of two spellings of one version, that is the one which is most like own.
func Fitting(published []string, asked, own string) (names []string) {
	for _, name := range slices.Backward(published) {
		bare := Bare(name)
		isInSeries := !strings.Contains(bare, "-") && (asked == "" || strings.HasPrefix(bare, asked+"."))
		if name == asked || bare == asked || isInSeries {
			names = append(names, name)
		}
	}
	prefix := strings.TrimSuffix(own, Bare(own))
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name != prefix+Bare(name) && slices.Contains(names, prefix+Bare(name)) })
}

// CallWant starts the want of a call.
func CallWant(root string, call *module.Remote, to string) Want {
	want := Want{Root: root, Source: change.ModuleSource(call.Origin), Call: call, From: call.Version, To: to, Ref: call.Version}
	if call.Claim != "" {
		want.From = call.Claim
	}
	return want
}

// Module returns the want that moves one of the repository's calls.
func (wr Writer) Module(root survey.Root, call *module.Remote, to Release) Want {
	want := CallWant(root.Path, call, to.Name)
	want.Ref = to.Name
	if to.Commit != "" {
		want.Ref = to.Commit
	}
	switch {
	case call.Version == want.Ref, to.Commit != "" && call.Ref == module.RefCommit && strings.HasPrefix(to.Commit, call.Version):
		want.Ref = call.Version
	case !call.Registry:
		want.add(wr.moveRef(root, call, want.Ref))
		want.add(wr.moveClaim(call, to.Name))
	case call.Constraint == "":
		want.add(wr.AddVersion(pin.ModuleWant{Call: *call, Version: to.Name}))
	default:
		want.add(wr.moveVersion(root, call, to))
	}
	return want
}

// inSource finds a parameter of a call's source, and returns where its value starts.
func (wr Writer) inSource(root survey.Root, call *module.Remote, parameter, old string) (pin.Value, int, *syntax.Problem) {
	written := regexp.MustCompile(`[?&]` + parameter + `=(` + regexp.QuoteMeta(old) + `)(?:$|&|//)`)
	search := wr.search(root, call.CallPos, call.Name(), "source")
	search.Is = written.MatchString
	value, problem := wr.Find(search)
	if problem != nil {
		return value, 0, problem
	}
	return value, written.FindStringSubmatchIndex(value.Text)[2], nil
}

func (wr Writer) moveRef(root survey.Root, call *module.Remote, ref string) ([]pin.Splice, *syntax.Problem) {
	if call.Version == "" {
		return nil, &syntax.Problem{Pos: call.CallPos, Message: "this source has no ref", Hint: "add ?ref=" + ref}
	}
	value, at, problem := wr.inSource(root, call, "ref", call.Version)
	if problem != nil {
		return nil, problem
	}
	// The start of a tag may be written apart from its version, as in "v${local.version}".
	prefix := strings.TrimSuffix(call.Version, Bare(call.Version))
	if !strings.HasPrefix(ref, prefix) {
		prefix = ""
	}
	return wr.Splices(value, pin.Replacement{Start: at + len(prefix), End: at + len(call.Version), Text: ref[len(prefix):]})
}

// moveClaim makes the comment on a pinned commit follow it.
func (wr Writer) moveClaim(call *module.Remote, tag string) ([]pin.Splice, *syntax.Problem) {
	if call.Claim == "" {
		return nil, nil
	}
	value, problem := wr.OnLine(call.CallPos, `"\s*\}?\s*(?:#|//|/\*)`, Bare(call.Claim))
	if problem != nil {
		return nil, problem
	}
	return wr.Splices(value, pin.Replacement{End: len(value.Text), Text: Bare(tag)})
}

// moveVersion keeps a range only if it then resolves to the release, since no lock chooses for a module.
func (wr Writer) moveVersion(root survey.Root, call *module.Remote, to Release) ([]pin.Splice, *syntax.Problem) {
	search := wr.search(root, call.CallPos, call.Name(), "version")
	search.Is = func(value string) bool { return pin.Unescaped(value) == call.Constraint }
	value, at, problem := wr.inSource(root, call, "version", call.Constraint)
	old := call.Constraint
	if problem != nil {
		value, problem = wr.Find(search)
		old = value.Text
	}
	if problem != nil {
		return nil, problem
	}
	// A registry lists only what parses.
	v, _ := provider.ParseVersion(to.Name)
	replacements, _ := pin.Admit(old, v, func(term string) bool { return newestFitting(term, to.Name) == to.Name })
	if newestFitting(pin.Unescaped(pin.Replaced(old, replacements)), to.Published...) != to.Name {
		replacements = []pin.Replacement{{End: len(old), Text: to.Name}}
	}
	for i := range replacements {
		replacements[i].Start, replacements[i].End = replacements[i].Start+at, replacements[i].End+at
	}
	return wr.Splices(value, replacements...)
}

// newestFitting returns the last of some versions that a module's constraint takes, or "".
func newestFitting(constraint string, versions ...string) string {
	terms, err := version.NewConstraint(constraint)
	for _, text := range slices.Backward(versions) {
		v, invalid := version.NewVersion(text)
		if err == nil && invalid == nil && terms.Check(v) {
			return text
		}
	}
	return ""
}
