package main

import (
	"os"
	"strings"
	"testing"
)

func TestDemoMendsTheExampleAndShowsTheReadmesFinding(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	if !strings.HasSuffix(out.String(), "No findings in 2 roots.\n(exit code 0)\n\n") {
		t.Errorf("the last check is not clean:\n%s", &out)
	}
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, finding, _ := strings.Cut(string(readme), "```text\n")
	finding, _, _ = strings.Cut(finding, "```")
	if finding == "" || !strings.Contains(out.String(), finding) {
		t.Errorf("the README's finding\n%s\nis not in\n%s", finding, &out)
	}
}
