package options

import "github.com/agext/levenshtein"

// Nearest returns the candidate that is nearest to word, or "" if none is near.
func Nearest(word string, candidates []string) string {
	nearest, least := "", len(word)/3+2
	for _, candidate := range candidates {
		if distance := levenshtein.Distance(word, candidate, nil); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}

// Suggestion returns "; did you mean X?" for the Nearest candidate, or "" if there is none.
func Suggestion(word string, candidates []string) string {
	if nearest := Nearest(word, candidates); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	return ""
}
