package tool

import (
	"io/fs"
	"os"
	"syscall"
	"time"
)

// changeTime cannot be set back, as the time of modification can.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}

func (d *disk) openFile(name string) (*os.File, error) { return d.root.OpenFile(name, noWait, 0) }
