package tool

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

// changeTime returns the ctime, which unlike the time of modification cannot be set back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}

func (d *disk) openFile(name string) (*os.File, error) {
	return d.root.OpenFile(name, readNonblocking, 0)
}
