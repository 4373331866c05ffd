//go:build unix

package git

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/org/lock-guard/internal/testkit/enginetest"
)

// This is not parallel: a script cannot be started while another test's fork holds it open for writing.
func TestAGitThatDropsOurSettingsIsRefused(t *testing.T) {
	for version, want := range map[string]string{
		"git version 1.99.0":                 "git 1.99 is too old (2.31 or later is needed)",
		"git version 2.9.5":                  "git 2.9 is too old (2.31 or later is needed)",
		"git version 2.30.1 (Apple Git-130)": "git 2.30 is too old (2.31 or later is needed)",
		"git version 2.31.0":                 "<nil>",
		"git version 2.47.1.windows.2":       "<nil>",
		"git version 3.0.0":                  "<nil>",
		"a wrapper of its own":               "<nil>",
	} {
		dir := t.TempDir()
		enginetest.WriteProgram(t, filepath.Join(dir, "git"), []byte("#!/bin/sh\necho '"+version+"'\n"))
		if _, err := Find(t.Context(), map[string]string{"PATH": dir}); fmt.Sprint(err) != want {
			t.Errorf("%s: got %v, want %s", version, err, want)
		}
	}
}
