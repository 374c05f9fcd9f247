package shell

import (
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// findShell returns the path of bash or, failing that, of sh.
func findShell() (string, error) {
	names, missing := []string{"bash", "sh", "/bin/sh"}, "commands need a shell; install bash or put it on the PATH"
	if runtime.GOOS == "windows" {
		names, missing = []string{"bash", "sh"}, "commands need bash; install Git for Windows, which has it"
		// Git's bash comes first, as the one on the PATH often starts WSL, which has other paths.
		if git, err := exec.LookPath("git"); err == nil {
			names = slices.Insert(names, 0, filepath.Join(git, `..\..\bin\bash.exe`))
		}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New(missing)
}
