//go:build unix

package owner

import (
	"io/fs"
	"syscall"
)

func of(info fs.FileInfo) (uid, gid int, found bool) {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Uid), int(stat.Gid), true
	}
	return 0, 0, false
}
