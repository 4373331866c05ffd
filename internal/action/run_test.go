package action

import "testing"

func TestTheActionTrustsNeitherItsMachineNorTheRepositoryWithSecrets(t *testing.T) {
	r := &run{config: Config{Env: map[string]string{"INPUT_GITHUB-TOKEN": "a", "ACTIONS_RUNTIME_TOKEN": "b", "HOME": "/home"}}}
	if config := r.pipelineConfig("."); config.TrustMachine || len(config.Env) != 1 {
		t.Errorf("TrustMachine is %t, and the environment %q", config.TrustMachine, config.Env)
	}
}
