package plan_test

import (
	"testing"

	"github.com/org/lock-guard/internal/analysis/permit"
	"github.com/org/lock-guard/internal/analysis/survey"
	st "github.com/org/lock-guard/internal/testkit/surveytest"
	"github.com/org/lock-guard/internal/tf/module"
	"github.com/org/lock-guard/internal/tf/sumfile"
)

var (
	netKey = sumfile.Key{Source: "registry.terraform.io/acme/net/aws", Version: "1.0.0"}
	locked = sumfile.Content{Sum: "h1:47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU="}
	other  = sumfile.Content{Sum: "h1:AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="}
)

// sumFile returns a file with a line for net, if it is given content, and the other lines.
func sumFile(version sumfile.Version, net sumfile.Content, others ...sumfile.Entry) string {
	if net.Sum != "" {
		others = append(others, sumfile.Entry{Key: netKey, Content: net})
	}
	return string(sumfile.Format(version, others, sumfile.Style{}))
}

func sumsWith(content string) survey.Sums {
	if content == "" {
		return survey.Sums{Path: sumfile.Name}
	}
	return survey.Sums{Path: sumfile.Name}.With([]byte(content))
}

func TestWhatFixWritesInTheSumFile(t *testing.T) {
	const v1, v2 = sumfile.Version1, sumfile.Newest
	type content = sumfile.Content
	goal := func(g permit.Goal) st.Setup { return st.Setup{Permit: permit.Permit{Intent: permit.Intent{Goal: g}}} }
	seeing := func(sight permit.Sight) st.Setup { return st.Setup{Permit: permit.Permit{Sight: sight}} }
	accepting := func(key sumfile.Key) st.Setup {
		return st.Setup{Aim: permit.Aim{Accepted: map[sumfile.Key]bool{key: true}}}
	}
	creating, little := with(permit.Extras{LockModules: true}), seeing(permit.SeesLittle)
	unused := sumfile.Entry{Key: sumfile.Key{Source: "a", Version: "1"}, Content: other}
	dotted := content{Sum: locked.Sum, Dots: other.Sum}
	for name, c := range map[string]struct {
		// file is empty if there is none, and want if none is written.
		file, base       string
		served           content
		stale, installed bool
		setup            st.Setup
		want             string
	}{
		"a missing line is added":             {file: sumFile(v2, content{}), served: dotted, want: sumFile(v2, dotted)},
		"but not from an earlier run":         {file: sumFile(v2, content{}), served: locked, stale: true},
		"nor from what is installed":          {file: sumFile(v2, content{}), served: locked, installed: true},
		"nor with hashes-only":                {file: sumFile(v2, content{}), served: locked, setup: goal(permit.HashesOnly)},
		"nor beside a request":                {file: sumFile(v2, content{}), served: locked, setup: goal(permit.UpgradeProviders)},
		"a dropped line comes back as it was": {file: sumFile(v2, content{}), base: sumFile(v2, locked), served: other, want: sumFile(v2, locked)},

		"a line is not replaced":      {file: sumFile(v2, locked), served: other, setup: seeing(permit.SeesAll)},
		"unless it is accepted":       {file: sumFile(v2, locked), served: other, setup: accepting(netKey), want: sumFile(v2, other)},
		"which another's name is not": {file: sumFile(v2, locked), served: other, setup: accepting(unused.Key)},

		"an unused line stays":      {file: sumFile(v2, locked, unused), served: locked},
		"unless every root is seen": {file: sumFile(v2, locked, unused), served: locked, setup: seeing(permit.SeesAll), want: sumFile(v2, locked)},

		"no file is made unasked":         {served: locked},
		"one is made on request":          {served: locked, setup: creating, want: sumFile(v2, locked)},
		"an unreadable one is left alone": {file: "lock-guard-sum 9\n", served: locked, setup: creating},

		"format 1 stays unless it may move":  {file: sumFile(v1, locked), served: dotted, setup: little},
		"and takes a line in its own format": {file: sumFile(v1, content{}), served: dotted, setup: little, want: sumFile(v1, locked)},
		"it moves once it is verified":       {file: sumFile(v1, locked), served: dotted, want: sumFile(v2, dotted)},
		"not with other content":             {file: sumFile(v1, other), served: dotted},
		"not on an earlier run's word":       {file: sumFile(v1, locked), served: dotted, stale: true},
		"not with a line that was not seen":  {file: sumFile(v1, locked, unused), served: dotted},
	} {
		t.Run(name, func(t *testing.T) {
			facts := c.setup.Audit(t, st.Prod("1.0.0", st.Full(widget, "1.0.0")))
			facts.Sums = sumsWith(c.file)
			root, lock := &facts.Locks[0].Roots[0], module.Lock{Ref: module.RefExact, Key: netKey, Content: c.served, Stale: c.stale}
			root.Tree.Remotes = []module.Remote{{Target: &module.Target{Lock: lock}}}
			if c.installed {
				root.Installed = &survey.Installation{Packages: []survey.Package{{Lock: lock, InstalledIn: "prod/.terraform/modules/net"}}}
			}
			planner := plannerFor(t, c.setup, facts, nil)
			planner.BaseSums = sumsWith(c.base)
			got := ""
			for _, written := range planner.Make(t.Context(), facts).Changes {
				got += string(written.After)
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
