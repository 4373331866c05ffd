package github

// Await returns when the search is done.
func (l *Listing) Await() { <-l.done }

// Outdate makes the search too old to be used.
func (l *Listing) Outdate() { l.started = l.started.Add(-2 * maxListingAge) }
