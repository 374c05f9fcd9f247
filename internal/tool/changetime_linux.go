package tool

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime cannot be set back, as the time of modification can.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
