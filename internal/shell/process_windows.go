package shell

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/windows"
)

// findShell prefers the bash of Git for Windows: the one on the PATH often starts WSL, which has other paths.
func findShell() (string, error) {
	names := []string{"bash", "sh"}
	if git, err := exec.LookPath("git"); err == nil {
		names = append([]string{filepath.Join(git, `..\..\bin\bash.exe`)}, names...)
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("commands need bash; install Git for Windows, which has it")
}

// A group is a command and the processes that it starts.
type group struct{ cmd *exec.Cmd }

func newGroup(cmd *exec.Cmd) group {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW}
	return group{cmd}
}

func (g group) interrupt() error { return g.cmd.Process.Kill() }

// wait waits for the command, and then ends what it left behind.
func (g group) wait() error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return errors.Join(err, g.interrupt(), g.cmd.Wait())
	}
	defer windows.CloseHandle(job)
	// This fails for a command that has already ended, which is no reason to discard its result.
	_ = g.cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	err = g.cmd.Wait()
	if endErr := windows.TerminateJobObject(job, 1); endErr != nil {
		return endErr
	}
	return err
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
