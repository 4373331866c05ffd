package eval

import "testing"

func TestOnlyPlainlyHarmlessValuesArePublic(t *testing.T) {
	listed := []string{".gitignore", "envs/blue.hcl", "modules/net/main.tf"}
	for _, tc := range []struct {
		name, value string
		public      bool
	}{
		{"TF_VAR_version", "~> 1.2", true},
		{"STAGE", "production", true},
		{"REGION", "eu-west-1", true},
		{"COLOUR", "blue", true},
		{"TF_VAR_from", "../modules/net", true},
		{"API_TOKEN", "", true},
		{"API_TOKEN", "blue", false},
		{"TF_VAR_db", "hunter2", false},
		{"TF_VAR_from", "./modules/hunter2", false},
		{"TF_VAR_from", "/modules", false},
		{"PIN", "48151623", false},
	} {
		if got := PublicVariables(map[string]string{tc.name: tc.value}, listed)[tc.name]; got != tc.public {
			t.Errorf("%s=%s: public is %v", tc.name, tc.value, got)
		}
	}
}
