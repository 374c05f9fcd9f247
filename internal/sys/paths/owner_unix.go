//go:build unix

package paths

import (
	"io/fs"
	"syscall"
)

// Owner returns whose a file is, on a system that says so with numbers.
func Owner(info fs.FileInfo) (uid, gid int, ok bool) {
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok {
		return 0, 0, false
	}
	return int(stat.Uid), int(stat.Gid), true
}
