package provider

import "time"

// DateQuery asks when a release was published.
type DateQuery struct {
	Release ReleaseID
	// OldEnough is the latest date that passes. Up to it, an answer may be later than the true date.
	OldEnough time.Time
	// Candidate says that the release is one of many to choose from, for which only so many requests are made.
	Candidate bool
}
