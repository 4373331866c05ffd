// Package owner gives a new file the owner of an existing one. An action's container runs as
// root, and the runner's user must be able to change and remove the files that it leaves.
package owner

import "io/fs"

// Copy calls chown with the user and group of model. Only root may give a file away, so others at
// most keep the group. Failures are ignored, because some file systems have no owners.
func Copy(model fs.FileInfo, chown func(uid, gid int) error) {
	if uid, gid, found := of(model); found && chown(uid, gid) != nil {
		_ = chown(-1, gid)
	}
}
