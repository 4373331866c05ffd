package survey

// Verify says how much is downloaded to learn and check h1 hashes.
type Verify string

// The levels of verification.
const (
	// VerifyReported takes the hashes that OpenTofu's registry reports, and
	// downloads only where there are none or before calling a locked hash wrong.
	VerifyReported Verify = "reported"
	// VerifyDownload computes the hash of each wanted platform.
	VerifyDownload Verify = "download"
	// VerifyAll also downloads further platforms until every locked hash is accounted for.
	VerifyAll Verify = "all"
)
