package cliconfig

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	svchost "github.com/hashicorp/terraform-svchost"
)

const helperTimeout = time.Minute

// Helper is the program that a credentials_helper block names.
type Helper struct {
	Name string
	args []string
	dirs []string
	env  map[string]string
}

// Token runs the helper. It returns "" if the helper has no token for host.
// What the helper prints may be secret, so no error repeats it.
func (h *Helper) Token(ctx context.Context, host svchost.Hostname) (string, error) {
	program := h.program()
	if program == "" {
		return "", fmt.Errorf("the credentials helper %q is not installed", h.Name)
	}
	ctx, cancel := context.WithTimeout(ctx, helperTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, append(slices.Clone(h.args), "get", host.String())...)
	command.WaitDelay = time.Second
	command.Env = []string{}
	for name, value := range h.env {
		command.Env = append(command.Env, name+"="+value)
	}
	output, err := command.Output()
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("the credentials helper %q failed (%w)", h.Name, err)
	}
	var credentials struct{ Token string }
	if json.Unmarshal(output, &credentials) != nil {
		return "", fmt.Errorf("the credentials helper %q printed no JSON object", h.Name)
	}
	return credentials.Token, nil
}

// program finds terraform-credentials-NAME, or the newest terraform-credentials-NAME_vVERSION.
func (h *Helper) program() (path string) {
	var newest *version.Version
	for _, dir := range h.dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name, suffix, versioned := strings.Cut(strings.TrimSuffix(entry.Name(), ".exe"), "_v")
			if !versioned {
				suffix = "0.0.0"
			}
			suffix, _, _ = strings.Cut(suffix, "_x")
			found, err := version.NewVersion(suffix)
			if name == "terraform-credentials-"+h.Name && !entry.IsDir() && err == nil && (newest == nil || found.GreaterThan(newest)) {
				path, newest = filepath.Join(dir, entry.Name()), found
			}
		}
	}
	return path
}
