package audit

import "slices"

// Verify says how much is downloaded to learn and check h1 hashes.
type Verify string

// The levels of verification.
const (
	// VerifyReported takes the hashes that OpenTofu's registry reports, and
	// downloads only where there are none or before calling a locked hash wrong.
	VerifyReported Verify = "reported"
	// VerifyDownload computes each hash that is checked.
	VerifyDownload Verify = "download"
	// VerifyAll also checks the entries that a change leaves alone, and trusts no cached checksums.
	VerifyAll Verify = "all"
)

// Levels lists the levels of verification, the strictest last.
func Levels() []Verify { return []Verify{VerifyReported, VerifyDownload, VerifyAll} }

// Stricter returns the stricter of two levels.
func (v Verify) Stricter(other Verify) Verify {
	return Levels()[max(0, slices.Index(Levels(), v), slices.Index(Levels(), other))]
}
