package options

import "github.com/agext/levenshtein"

// suggestion returns "; did you mean X?" for the candidate nearest to word, or
// "" if none is near.
func suggestion(word string, candidates []string) string {
	nearest, least := "", len(word)/3+2
	for _, candidate := range candidates {
		if distance := levenshtein.Distance(word, candidate, nil); distance < least {
			nearest, least = candidate, distance
		}
	}
	if nearest == "" {
		return ""
	}
	return "; did you mean " + nearest + "?"
}
