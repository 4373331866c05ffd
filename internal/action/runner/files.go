package runner

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strings"
)

// MaxSummaryBytes is the size of a step's summary above which GitHub shows none of it.
const MaxSummaryBytes = 1 << 20

// Output is one of a step's outputs.
type Output struct {
	Name, Value string
}

// SetOutputs hands outputs to the runner. No value can end its own record or start another.
func SetOutputs(env map[string]string, outputs []Output) error {
	var records strings.Builder
	for _, output := range outputs {
		if !strings.ContainsAny(output.Value, "\r\n") {
			fmt.Fprintf(&records, "%s=%s\n", output.Name, output.Value)
			continue
		}
		delimiter := "end-" + rand.Text()
		fmt.Fprintf(&records, "%s<<%s\n%s\n%s\n", output.Name, delimiter, output.Value, delimiter)
	}
	return appendTo(env, "GITHUB_OUTPUT", records.String())
}

// AddSummary adds Markdown to the step's summary.
func AddSummary(env map[string]string, markdown string) error {
	return appendTo(env, "GITHUB_STEP_SUMMARY", markdown)
}

// appendTo does nothing where the runner offers no such file.
func appendTo(env map[string]string, variable, text string) error {
	if env[variable] == "" {
		return nil
	}
	file, err := os.OpenFile(env[variable], os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing to the runner's %s: %w", variable, err)
	}
	return nil
}
