package treefs

import "slices"

// Below returns those of the sorted names that lie at any depth in dir.
func Below(sorted []string, dir string) []string {
	if dir == "." {
		return sorted
	}
	from, _ := slices.BinarySearch(sorted, dir+"/")
	to, _ := slices.BinarySearch(sorted, dir+string('/'+1))
	return sorted[from:to]
}
