//go:build unix

package store

import "syscall"

// lockAcrossExec opens a file so that it stays open across exec, which os.OpenFile never
// does, and locks it. If that fails, the only loss is that a resume cannot tell that a process is left.
func lockAcrossExec(file string) (unlock func()) {
	fd, err := syscall.Open(file, syscall.O_RDONLY|syscall.O_CREAT, 0o600)
	if err != nil {
		return func() {}
	}
	_ = syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB)
	return func() { syscall.Close(fd) }
}
