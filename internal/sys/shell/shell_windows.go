package shell

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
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

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
