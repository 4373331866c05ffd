package cli_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/go-version"

	"github.com/org/lock-guard/internal/testkit"
)

var setCount = flag.Int("sets", 30, "how many generated repositories TestSetChangesOnlyVersions tries")

var setVersions = []string{"1.9.0", "2.4.0", "2.4.3", "2.6.0", "3.0.0", "3.1.2", "10.0.1"}

// setCase is a generated repository, with what the test knows of it without the product's help.
type setCase struct {
	*world
	random *rand.Rand
	// templates hold each file with slot in the place of its constraint, and constraintFiles the files that each root loads.
	templates       files
	constraintFiles map[string][]string
}

const slot = "@@"

// constraint returns one that takes 2.4.0.
func (c *setCase) constraint() string {
	return pick(c.random, "2.4.0", "= 2.4.0", "=2.4", "~> 2.4", "~>2.4.0", "~> 2.0", ">= 2.0, < 3.0", ">=2,<3", ">= 2.4.0", "> 2.3.9, <= 2.4",
		"< 2.5.0", "<= 2.4.0", "> 2", ">= 1.0", "~> 2.4, != 2.6.0", " >= 2.1 , < 2.4.2 ", "< 11, > 2.0.1")
}

// write saves a template, with decoys that look like its constraint.
func (c *setCase) write(name, template string) {
	constraint := c.constraint()
	template = strings.ReplaceAll(template, "DECOY", constraint)
	if !strings.HasSuffix(name, ".json") && c.random.IntN(3) == 0 {
		template = strings.ReplaceAll(template, "\n", "\r\n")
	}
	if strings.HasSuffix(name, ".tf") && c.random.IntN(4) == 0 {
		template = "\uFEFF" + template
	}
	c.templates[name] = template
	c.Write(files{name: strings.Replace(template, slot, constraint, 1)})
}

func (c *setCase) hcl() string {
	return pick(c.random,
		child("acme/widget", slot),
		"# version = \"DECOY\"\nterraform {\n  required_providers {\n    widget = {\n      /* version = \"DECOY\" */\n      version=\""+slot+"\" // was \"DECOY\"\n      source = \"acme/widget\"\n    }\n  }\n}\n",
		"locals {\n  text = <<EOT\nwidget = { version = \"DECOY\" }\nEOT\n}\n"+child("acme/widget", slot),
		"terraform {\n  required_providers {\n    widget = { source = \"acme/widget\", /* version = \"DECOY\", */ \"version\" : \""+slot+"\" }\n  }\n}\n",
		"terraform {\n  required_providers {\n    gadget = { source = \"acme/gadget\", version = \"DECOY\" }\n    widget = { source = \"acme/widget\" }\n  }\n}\nprovider \"widget\" { version = \""+slot+"\" }\n",
	)
}

// writeModule gives a folder its constraint in one of the forms, and returns the file that holds it.
func (c *setCase) writeModule(dir string) string {
	name := dir + "/versions.tf"
	switch c.random.IntN(4) {
	case 0:
		name += ".json"
		c.write(name, pick(c.random,
			`{"locals":{"version":"DECOY"},"terraform":{"required_providers":{"gadget":{"version":"DECOY","source":"acme/gadget"},"widget":{"source":"acme/widget","version":"`+slot+`"}}}}`,
			"{\n \"terraform\": [{\"required_providers\": {\"widget\": {\n  \"version\":\n   \""+slot+"\",\n  \"source\": \"acme/widget\"}}}]\n}\n"))
	case 1:
		if c.templates["shared/versions.tf"] == "" {
			c.write("shared/versions.tf", c.hcl())
		}
		c.Write(files{name: "-> ../../shared/versions.tf"})
		return "shared/versions.tf"
	default:
		c.write(name, c.hcl())
	}
	return name
}

func (c *setCase) writeRoot(dir string, modules []string) {
	c.Write(files{dir + "/main.tf": "terraform {\n  required_version = \">= 1.5\"\n  backend \"local\" {}\n}\n"})
	if c.random.IntN(4) == 0 {
		name := dir + "/terragrunt.hcl"
		generate := "generate \"v\" {\n  path = \"v.tf\"\n  if_exists = \"overwrite\"\n  contents = <<-EOT\n%sEOT\n}\n"
		c.write(name, pick(c.random, fmt.Sprintf(generate, child("acme/widget", slot)),
			"locals {\n  other = \"DECOY\"\n  widget = \""+slot+"\"\n}\n"+fmt.Sprintf(generate, child("acme/widget", "${local.widget}"))))
		c.constraintFiles[dir] = []string{name}
	} else {
		c.constraintFiles[dir] = []string{c.writeModule(dir)}
	}
	for i, name := range modules {
		if c.random.IntN(3) == 0 {
			c.Write(files{fmt.Sprintf("%s/call%d.tf", dir, i): call(fmt.Sprint("m", i), fmt.Sprint("../../modules/m", i))})
			c.constraintFiles[dir] = append(c.constraintFiles[dir], name)
		}
	}
}

// constraintIn returns the constraint that a file has now. It fails the test if any other byte has changed.
func (c *setCase) constraintIn(name string) string {
	before, after, _ := strings.Cut(c.templates[name], slot)
	rest, starts := strings.CutPrefix(c.Read(name), before)
	constraint, ends := strings.CutSuffix(rest, after)
	if !starts || !ends {
		c.T.Fatalf("%s changes outside its version:\n%s", name, c.Read(name))
	}
	return constraint
}

func allows(t *testing.T, constraint, v string) bool {
	parsed, err := version.NewConstraint(constraint)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Check(version.Must(version.NewVersion(v)))
}

func (c *setCase) lockedIn(dir string) (versions []string) {
	_, entries := testkit.SplitLock(c.Read(dir + "/" + lock))
	for _, e := range entries {
		versions = append(versions, e.Version)
	}
	return versions
}

// newSetCase returns a repository whose roots all lock 2.4.0, and the constraint that each file has.
func newSetCase(t *testing.T, seed int) (*setCase, map[string]string) {
	c := &setCase{world: newWorld(t), random: rand.New(rand.NewPCG(uint64(seed), 25)), templates: files{}, constraintFiles: map[string][]string{}}
	c.Publish("acme/gadget", "2.4.0")
	c.Publish("acme/widget", "2.4.0")
	modules := []string{c.writeModule("modules/m0"), c.writeModule("modules/m1")}
	for _, dir := range generatedRoots {
		c.writeRoot(dir, modules)
	}
	if fixed := c.Run("fix"); fixed.Code != 0 {
		t.Fatal(fixed.Output)
	}
	c.Commit("Base", nil)
	old := map[string]string{}
	for name := range c.templates {
		old[name] = c.constraintIn(name)
	}
	for _, v := range slices.DeleteFunc(slices.Clone(setVersions), func(v string) bool { return v == "2.4.0" }) {
		c.Publish("acme/widget", v)
	}
	return c, old
}

// worksWith asserts that a root locks a version of the widget which its files allow, and that the gadget stays.
func (c *setCase) worksWith(dir, want string) {
	locked := c.lockedIn(dir)
	refuses := func(name string) bool { return !allows(c.T, c.constraintIn(name), want) }
	hasOtherMoved := len(locked) > 1 && locked[0] != "2.4.0"
	if locked[len(locked)-1] != want || hasOtherMoved || slices.ContainsFunc(c.constraintFiles[dir], refuses) {
		c.T.Errorf("%s locks %s, and should work with %s:\n%s", dir, locked, want, c.Git("diff"))
	}
}

// keepsForms asserts that only the constraints which refused the target have changed, and only in their numbers.
func (c *setCase) keepsForms(old map[string]string, target string) {
	numbers := regexp.MustCompile(`[\d.]+`)
	for name, was := range old {
		is := c.constraintIn(name)
		if is != was && allows(c.T, was, target) || numbers.ReplaceAllString(is, "") != numbers.ReplaceAllString(was, "") {
			c.T.Errorf("%s goes from %q to %q", name, was, is)
		}
	}
}

func TestSetChangesOnlyVersions(t *testing.T) {
	for seed := range *setCount {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			c, old := newSetCase(t, seed)
			target, path := pick(c.random, setVersions...), pick(c.random, ".", ".", "prod", "staging/app")
			args := []string{"set", "acme/widget@" + target, path}
			report := c.JSON(args...)
			t.Log(args, report.Held)
			var held []string
			for _, h := range report.Held {
				held = append(held, h.Roots...)
			}
			// Only "!=", or a root outside the path, can be a reason to stay.
			mayHold := path != "." || target == "2.6.0"
			if report.Code != min(len(held), 1) || len(held) > 0 && !mayHold {
				t.Errorf("exit %d: %s", report.Code, report.Output)
			}
			c.keepsForms(old, target)
			for _, dir := range generatedRoots {
				if (path == "." || strings.HasPrefix(dir, path)) && !slices.Contains(held, dir) {
					c.worksWith(dir, target)
					continue
				}
				c.worksWith(dir, "2.4.0")
				if c.Git("status", "--porcelain", dir) != "" {
					t.Errorf("%s stays, but changes", dir)
				}
			}
			c.JSON(args...).Changed()
		})
	}
}
