//go:build unix

package shell

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

func findShell() (string, error) {
	for _, name := range []string{"bash", "sh", "/bin/sh"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("commands need a shell; install bash or put it on the PATH")
}

func exitCode(state *os.ProcessState) int {
	if state != nil {
		if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
			return 128 + int(status.Signal())
		}
	}
	return state.ExitCode()
}
