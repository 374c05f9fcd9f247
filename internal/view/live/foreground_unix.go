//go:build unix

package live

import (
	"os"

	"golang.org/x/sys/unix"
)

// inForeground is false for a background job, which the system would stop for taking the terminal.
func inForeground(terminal *os.File) bool {
	owner, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err != nil || owner == own
}
