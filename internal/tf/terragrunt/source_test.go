package terragrunt

import "testing"

func TestTheEnvironmentChoosesTheDefaultRegistry(t *testing.T) {
	env := map[string]string{"TG_TF_DEFAULT_REGISTRY_HOST": "own.example.test"}
	for source, want := range map[string]string{
		"tfr:///a/b/c?version=1.0.0":                   "remote own.example.test/a/b/c 1.0.0",
		"tfr://other.example.test/a/b/c?version=1.0.0": "remote other.example.test/a/b/c 1.0.0",
	} {
		if got := describeSource(readUnit(withSource(`"`+source+`"`), env)); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}
