package rules

import (
	"fmt"

	"github.com/org/lock-guard/internal/tf/provider"
)

// UntrustedPackage is the rule untrusted-package.
var UntrustedPackage = Rule{
	ID: "untrusted-package", Severity: Error, Repair: ByHand,
	Summary:  "A release's signature or a package's checksum is wrong.",
	Kind:     Alarm,
	provider: untrustedPackage,
}

// untrustedPackage gives one finding for each release, however many of its packages fail.
func untrustedPackage(s subject) []Finding {
	var findings []Finding
	var last provider.ReleaseID
	for _, failed := range s.errs {
		if !failed.IsUntrusted() {
			continue
		}
		if failed.Release != last {
			last = failed.Release
			f := s.finding()
			f.Version, f.Effect = failed.Release.Version, Effect{Trust: OneFalse, Identity: wholeOf(s.Group, s.Provider)}
			f.Message = fmt.Sprintf("%s cannot be trusted: %s", failed.Release, failed.Err.Cause)
			f.Details = lines(failed.Err.Hint, "nothing is locked from it; ask its publisher, or whoever runs "+failed.Err.Host)
			findings = append(findings, f)
		}
		if f := &findings[len(findings)-1]; failed.Platform != (provider.Platform{}) {
			f.Platforms = append(f.Platforms, failed.Platform)
		}
	}
	return findings
}
