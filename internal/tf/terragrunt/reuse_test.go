package terragrunt

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sourcegraph/conc/iter"

	"github.com/org/lock-guard/internal/tf/eval"
)

// sharedParent is a repository in which each of four environments has its own YAML file, and ten units.
func sharedParent(local string) (reader *Reader, units []string) {
	files := fstest.MapFS{"root.hcl": {Data: []byte("locals {\n  common = " + local + "\n}\n" + withSource(`"git::https://h.test/m?ref=${local.common.ref}"`))}}
	for env := range 4 {
		files[fmt.Sprintf("env%d/common.yaml", env)] = &fstest.MapFile{Data: fmt.Appendf(nil, "ref: env%d\npadding: [%s]\n", env, strings.Repeat("1,", 200))}
		for unit := range 10 {
			name := fmt.Sprintf("env%d/unit%d/terragrunt.hcl", env, unit)
			files[name], units = &fstest.MapFile{Data: []byte(`include { path = find_in_parent_folders("root.hcl") }`)}, append(units, name)
		}
	}
	return NewReader(files, slices.Sorted(maps.Keys(files)), nil), units
}

const decodeCommon = `yamldecode(file(find_in_parent_folders("common.yaml")))`

func TestUnitsThatShareAParentKeepTheirOwnValues(t *testing.T) {
	ofEnv, ofUnit := path.Dir, func(dir string) string { return dir }
	for local, ref := range map[string]func(dir string) string{
		decodeCommon: ofEnv,
		`try(yamldecode(file("${get_terragrunt_dir()}/../common.yaml")), {})`:     ofEnv,
		"merge(" + decodeCommon + ", { ref = path_relative_to_include() })":       ofUnit,
		"{ all = " + decodeCommon + ", ref = path_relative_to_include() }":        ofUnit,
		"{ ref = " + decodeCommon + ".ref, padding = [for n in range(200) : n] }": ofEnv,
	} {
		reader, units := sharedParent(local)
		iter.ForEach(units, func(name *string) {
			dir, unit := path.Dir(*name), reader.Unit(*name)
			if got, want := describeSource(unit), "remote git::https://h.test/m?ref="+ref(dir); got != want {
				t.Errorf("%s in %s: got %q, want %q", local, dir, got, want)
			}
			// A change to the file must reach each unit, also one that reused its value.
			if !slices.Contains(unit.Reads, path.Dir(dir)+"/common.yaml") {
				t.Errorf("%s in %s: it reads only %q", local, dir, unit.Reads)
			}
		})
	}
}

func TestAUnitPaysNothingForTheSizeOfItsParentsFile(t *testing.T) {
	allocations := func(local string) float64 {
		reader, units := sharedParent(local)
		return testing.AllocsPerRun(10, func() { reader.Unit(units[0]) })
	}
	small, large := allocations(`yamldecode("ref: a")`), allocations(`yamldecode("ref: a\npadding: [`+strings.Repeat("{a: 1},", 1000)+`]")`)
	if large > 1.5*small {
		t.Errorf("%.0f allocations for the large text, and %.0f for the small one", large, small)
	}
}

func TestAStoppedReaderCallsNoUnitBroken(t *testing.T) {
	reader, units := sharedParent(decodeCommon)
	done := make(chan struct{})
	reader.Done = done
	wantProblems(t, reader.Unit(units[0]).Root.Unread, "")
	close(done)
	stopped := reader.Unit(units[1]).Root
	wantProblems(t, stopped.Unread, eval.CutShort)
	wantProblems(t, stopped.Problems, "")
}
