//go:build !linux && !darwin

package tool

import (
	"io/fs"
	"os"
	"time"
)

func changeTime(info fs.FileInfo) time.Time { return info.ModTime() }

func (d *disk) openFile(name string) (*os.File, error) {
	return d.root.OpenFile(name, readNonblocking, 0)
}
