package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/tf/provider"
)

// untrustedPackage gives one finding for each release, however many of its packages fail.
func untrustedPackage(s subject) []Finding {
	var findings []Finding
	var last provider.ReleaseID
	for _, failure := range s.failures {
		if failure.Fault.Kind != provider.Untrusted {
			continue
		}
		if failure.Release != last {
			last = failure.Release
			f := s.finding(UntrustedPackage)
			f.Version = failure.Release.Version
			f.Message = fmt.Sprintf("%s cannot be trusted: %s", failure.Release, failure.Fault.Cause)
			f.Details = lines(failure.Fault.Hint, "nothing is locked from it; ask its publisher, or whoever runs "+failure.Fault.Host)
			findings = append(findings, f)
		}
		if f := &findings[len(findings)-1]; failure.Platform != (provider.Platform{}) {
			f.Platforms = append(f.Platforms, failure.Platform)
		}
	}
	return findings
}
