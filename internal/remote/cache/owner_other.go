//go:build !unix

package cache

// inheritOwner has nothing to do where new files inherit their folder's access rights.
func inheritOwner(string) {}
