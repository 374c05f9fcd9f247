//go:build unix

package mcp

import (
	"os/exec"
	"syscall"
	"time"
)

// A group is a server and the processes that it starts, by the server's process id.
type group int

// startGroup gives the server a session of its own, out of reach of the terminal.
func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return group(cmd.Process.Pid), nil
}

func (g group) end() {
	reaches := func(signal syscall.Signal) bool { return syscall.Kill(-int(g), signal) == nil }
	reaches(syscall.SIGTERM)
	for asked := time.Now(); reaches(0); time.Sleep(5 * time.Millisecond) {
		if time.Since(asked) > grace {
			reaches(syscall.SIGKILL)
			return
		}
	}
}
