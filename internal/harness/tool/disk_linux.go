package tool

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// changeTime returns the ctime, which unlike the time of modification cannot be set back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}

// openFile has the kernel keep the name below the folder, in one system call where
// the root needs two for each folder on the way. If that fails, the root's result counts.
func (d *disk) openFile(name string) (*os.File, error) {
	how := unix.OpenHow{Flags: uint64(readNonblocking | unix.O_CLOEXEC), Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	if fd, err := unix.Openat2(int(d.top.Fd()), name, &how); err == nil {
		return os.NewFile(uintptr(fd), name), nil
	}
	return d.root.OpenFile(name, readNonblocking, 0)
}
