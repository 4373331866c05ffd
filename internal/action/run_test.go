package action

import "testing"

func TestTheActionTrustsNeitherItsMachineNorTheRepositoryWithSecrets(t *testing.T) {
	r := &run{config: Config{Env: map[string]string{"INPUT_GITHUB-TOKEN": "a", "ACTIONS_RUNTIME_TOKEN": "b", "HOME": "/home"}}}
	if config := r.pipelineConfig("."); config.TrustMachine || config.Env["HOME"] == "" || config.Env["INPUT_GITHUB-TOKEN"]+config.Env["ACTIONS_RUNTIME_TOKEN"] != "" {
		t.Errorf("TrustMachine is %t, and the environment %q", config.TrustMachine, config.Env)
	}
}
