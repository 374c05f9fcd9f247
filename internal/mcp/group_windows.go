package mcp

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// A group is a server and the processes that it starts.
type group struct {
	server *os.Process
	job    windows.Handle
}

func startGroup(cmd *exec.Cmd) (group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return group{}, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	if err := cmd.Start(); err != nil {
		windows.CloseHandle(job)
		return group{}, err
	}
	// This fails for a server that has already exited, which the connection reports.
	_ = cmd.Process.WithHandle(func(server uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(server)) })
	return group{cmd.Process, job}, nil
}

// end fails only for processes that are already gone.
func (g group) end() {
	_ = windows.TerminateJobObject(g.job, 1)
	_ = g.server.Kill()
	windows.CloseHandle(g.job)
}
