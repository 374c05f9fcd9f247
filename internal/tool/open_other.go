//go:build !linux

package tool

import "os"

func (d *disk) openFile(name string) (*os.File, error) { return d.root.OpenFile(name, noWait, 0) }
