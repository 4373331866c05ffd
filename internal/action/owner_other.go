//go:build !unix

package action

import "os"

// inheritOwner has nothing to do where a new file takes its folder's rights.
func inheritOwner(*os.Root, string) {}
