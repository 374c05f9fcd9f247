package process

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// A Group is a command and the processes that it starts.
type Group struct {
	cmd *exec.Cmd
	job windows.Handle
}

// NewGroup readies a command that has not started.
func NewGroup(cmd *exec.Cmd) *Group {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return &Group{cmd: cmd}
}

// Started must be called once the command has started. It puts that into a job, which
// fails for a command that has already ended. Without a job the group is the command alone.
func (g *Group) Started() {
	g.job, _ = windows.CreateJobObject(nil, nil)
	_ = g.cmd.Process.WithHandle(func(child uintptr) { _ = windows.AssignProcessToJobObject(g.job, windows.Handle(child)) })
}

// Interrupt ends the command, as Windows has no way to ask.
func (g *Group) Interrupt() error { return g.cmd.Process.Kill() }

// End ends the group. That fails only for processes that are already gone.
func (g *Group) End() {
	_ = windows.TerminateJobObject(g.job, 1)
	_ = g.Interrupt()
	_ = windows.CloseHandle(g.job)
}
