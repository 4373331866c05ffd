package pipeline_test

import (
	"slices"
	"testing"

	"github.com/org/lock-guard/internal/analysis/change"
	"github.com/org/lock-guard/internal/pipeline"
	"github.com/org/lock-guard/internal/testkit"
)

// addGizmo checks a change that gives prod someone/gizmo, beside a root "other" with some files whose needs its lock lacks.
func addGizmo(t *testing.T, other files) *pipeline.Result {
	f := newFixture(t, testkit.Platforms()...)
	f.WidgetRoot("other")
	f.Write(other)
	f.StartBranch("topic")
	f.Publish("someone/gizmo", "1.0.0")
	f.Write(files{"prod/more.tf": testkit.Call("gizmo", "./gizmo"), "prod/gizmo/main.tf": testkit.Child("someone/gizmo", "")})
	return f.analyse(nil, pipeline.Request{Since: "main"})
}

func TestANewPublisherParsesNoRootThatCannotNameIt(t *testing.T) {
	result := addGizmo(t, files{"other/more.tf": testkit.Call("part", "../part"), "part/main.tf": testkit.Child("unrelated/thing", "")})
	if result.BaseSources()[change.Source{Kind: change.ProviderKind, Host: testkit.TFHost, Path: "unrelated/thing"}] > 0 {
		t.Error("the other root's modules were parsed")
	}
}

func TestAPublisherCountsWhereverTheBaseNamesIt(t *testing.T) {
	callsPart := testkit.Call("part", "../part")
	for name, c := range map[string]struct {
		other files
		want  []string
	}{
		"nowhere":             {nil, []string{"new-source"}},
		"in a local module":   {files{"other/more.tf": callsPart, "part/main.tf": testkit.Child("SomeOne/thing", "")}, nil},
		"as a module's":       {files{"other/more.tf": testkit.CallVersion("net", "someone/net/aws", "1.0.0")}, nil},
		"with an escape":      {files{"other/more.tf": "module \"net\" {\n  source = \"\\u0073omeone/net/aws\"\n}\n"}, nil},
		"in JSON":             {files{"other/more.tf.json": `{"module": {"net": {"source": "someone\/net\/aws"}}}`}, nil},
		"in a generated file": {files{"other/terragrunt.hcl": "generate \"a\" {\n  path = \"a.tf\"\n  if_exists = \"overwrite\"\n  contents = <<EOT\n" + testkit.CallVersion("net", "someone/net/aws", "1.0.0") + "EOT\n}\n"}, nil},
		"only in a comment":   {files{"other/more.tf": "# someone/gizmo\n"}, []string{"new-source"}},
		"with a slip instead": {files{"other/more.tf": callsPart, "part/main.tf": testkit.Child("someome/gizmo", "")}, []string{"lookalike-source", "new-source"}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, finding := range addGizmo(t, c.other).Found().Findings {
				if rule := string(finding.Rule); rule == "new-source" || rule == "lookalike-source" {
					got = append(got, rule)
				}
			}
			if slices.Sort(got); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
