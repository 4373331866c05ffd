package pipeline

import (
	"slices"
	"testing"
)

func TestHelpersAndLocalRepositoriesNeedATrustedMachine(t *testing.T) {
	for _, trusted := range []bool{false, true} {
		s := &Session{config: Config{TrustMachine: trusted}}
		if helper, local := s.registryConfig(nil, nil).AllowHelper, s.fetcherConfig(nil, nil).AllowLocal; helper != trusted || local != trusted {
			t.Errorf("with TrustMachine %t, AllowHelper is %t and AllowLocal %t", trusted, helper, local)
		}
	}
}

func TestWhichFoldersAChangedFileTouches(t *testing.T) {
	for file, want := range map[string][]string{
		"envs/prod/main.tf":        {"envs/prod"},
		"envs/prod/terragrunt.hcl": {"envs/prod"},
		"envs/prod/README.md":      nil,
		"envs/main.tf":             nil,
		"envs":                     {"envs/prod", "envs/test"},
	} {
		c := settings{}.index([]string{file})
		if got := slices.DeleteFunc([]string{"envs/prod", "envs/test", "other"}, func(dir string) bool { return !c.touches(dir) }); !slices.Equal(got, want) || c.everything {
			t.Errorf("%s touches %q, want %q", file, got, want)
		}
	}
}
