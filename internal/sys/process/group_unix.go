//go:build unix

package process

import (
	"os/exec"
	"syscall"
	"time"
)

// A Group is a command and the processes that it starts.
type Group struct{ cmd *exec.Cmd }

// NewGroup readies a command that has not started. It gets a session of its own. That has no
// terminal, so a prompt for a password fails instead of waiting.
func NewGroup(cmd *exec.Cmd) *Group {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return &Group{cmd}
}

// Started must be called once the command has started.
func (*Group) Started() {}

func (g *Group) signal(s syscall.Signal) error { return syscall.Kill(-g.cmd.Process.Pid, s) }

// Interrupt asks the group to end.
func (g *Group) Interrupt() error { return g.signal(syscall.SIGTERM) }

// End returns when the group has ended, by force if it takes longer than Grace.
func (g *Group) End() {
	deadline := time.Now().Add(Grace)
	for alive := g.Interrupt() == nil; alive; alive = g.signal(0) == nil {
		if time.Now().After(deadline) {
			_ = g.signal(syscall.SIGKILL) // fails only if the last of them has just gone
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}
