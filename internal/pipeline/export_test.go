package pipeline

import "github.com/org/lock-guard/internal/analysis/change"

// BaseSources shows how much of the base was read to tell which sources are new.
func (r *Result) BaseSources() change.Sources { return r.base.Sources }
