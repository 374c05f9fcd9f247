//go:build unix

package shell

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
	"time"
)

func findShell() (string, error) {
	for _, name := range []string{"bash", "sh", "/bin/sh"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("commands need a shell; install bash or put it on the PATH")
}

// A group is a command and the processes that it starts.
type group struct{ cmd *exec.Cmd }

// newGroup gives the command a session of its own. That has no terminal, so a prompt for a password
// fails instead of waiting.
func newGroup(cmd *exec.Cmd) group {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return group{cmd}
}

func (g group) signal(s syscall.Signal) error { return syscall.Kill(-g.cmd.Process.Pid, s) }

func (g group) interrupt() error { return g.signal(syscall.SIGTERM) }

// wait waits for the command, and then ends what it left behind.
func (g group) wait() error {
	err := g.cmd.Wait()
	deadline := time.Now().Add(grace)
	for alive := g.interrupt() == nil; alive; alive = g.signal(0) == nil {
		if time.Now().After(deadline) {
			_ = g.signal(syscall.SIGKILL) // fails only if the last of them has just gone
			break
		}
		time.Sleep(5 * time.Millisecond)
	}
	return err
}

func exitCode(state *os.ProcessState) int {
	if state != nil {
		if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
			return 128 + int(status.Signal())
		}
	}
	return state.ExitCode()
}
