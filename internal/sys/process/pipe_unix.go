//go:build unix

package process

import (
	"os"
	"syscall"
)

// Pipe is like os.Pipe, but another process cannot open its ends through /proc, as they are sockets.
func Pipe() (r, w *os.File, err error) {
	syscall.ForkLock.RLock() // no child may start before the ends are marked as ours
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "pipe"), os.NewFile(uintptr(ends[1]), "pipe"), nil
}
