//go:build unix

package tool

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters to root in a container, and for a file of a shared group.
func keepOwner(f *os.File, old fs.FileInfo) {
	if stat, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = f.Chown(int(stat.Uid), int(stat.Gid)) // whoever may not give the file away keeps it
	}
}
