package initscan

import (
	"slices"
	"testing"
	"testing/fstest"
)

func TestAtlantisIsReportedOnlyForUpgrade(t *testing.T) {
	const config = `workflows:
  custom:
    plan:
      steps:
        - init
        - init:
            extra_args: ["-backend=false", "-upgrade"]
        - run: terraform init
        - run: terraform init -upgrade
        - run:
            command: tofu init --upgrade=true
        - init:
            extra_args: ["-upgrade=false"]
`
	var lines []int
	for _, init := range WritableInits(fstest.MapFS{"atlantis.yaml": {Data: []byte(config)}}, []string{"atlantis.yaml"}) {
		lines = append(lines, init.Pos.Line)
	}
	if !slices.Equal(lines, []int{7, 9, 11}) {
		t.Errorf("reported the lines %v", lines)
	}
}
