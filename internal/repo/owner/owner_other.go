//go:build !unix

package owner

import "io/fs"

// of finds no owner on Windows, where a new file inherits its folder's access list.
func of(fs.FileInfo) (uid, gid int, found bool) { return 0, 0, false }
