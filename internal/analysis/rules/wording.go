package rules

import (
	"strings"

	"github.com/org/lock-guard/internal/analysis/survey"
	"github.com/org/lock-guard/internal/tf/module"
)

// lines returns the texts that are not empty.
func lines(texts ...string) []string {
	var kept []string
	for _, text := range texts {
		if text != "" {
			kept = append(kept, text)
		}
	}
	return kept
}

// Chain names a series of calls, as in "module.eks (acme/eks/aws 20.1.0) > module.kms (./kms)".
func Chain(chain []module.Call) string {
	calls := make([]string, len(chain))
	for i, call := range chain {
		calls[i] = "module." + call.Name
		if call.Source != "" {
			calls[i] += " (" + strings.TrimSpace(call.Source+" "+call.Version) + ")"
		}
	}
	return strings.Join(calls, " > ")
}

// origin says where a requirement comes from, if its position does not show that.
func origin(requirement *module.Requirement) []string {
	return requiredIn(requirement.Remote, requirement.Chain)
}

func requiredIn(remote string, chain []module.Call) []string {
	if remote == "" {
		return nil
	}
	if len(chain) == 0 {
		return []string{"required in " + remote}
	}
	return []string{"required in " + remote + ", through " + Chain(chain)}
}

// limitFor lowers a finding to a notice in a root that may not be one.
func limitFor(root survey.Root) Severity {
	if root.Probable {
		return Notice
	}
	return Off
}

// withoutNumbers keeps the line numbers that a message may cite out of a finding's identity.
func withoutNumbers(text string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, text)
}

func folderName(dir string) string {
	if dir == "." {
		return "the top folder"
	}
	return dir
}
