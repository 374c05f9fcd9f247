package tool

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// changeTime cannot be set back, as the time of modification can.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}

// openFile has the kernel keep the name below the folder, in one system call where
// the root needs two for each folder on the way. If that fails the root has the last word.
func (d *disk) openFile(name string) (*os.File, error) {
	how := unix.OpenHow{Flags: uint64(noWait | unix.O_CLOEXEC), Resolve: unix.RESOLVE_BENEATH | unix.RESOLVE_NO_SYMLINKS}
	if fd, err := unix.Openat2(int(d.top.Fd()), name, &how); err == nil {
		return os.NewFile(uintptr(fd), name), nil
	}
	return d.root.OpenFile(name, noWait, 0)
}
