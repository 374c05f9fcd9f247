//go:build !linux

package shell

import "os/exec"

// startReadonly takes the command at its word: this system cannot hold it to that.
func startReadonly(cmd *exec.Cmd, _ []string, _ bool) error { return cmd.Start() }

// EnforcesReadonly reports whether this system holds a read-only command to that.
func EnforcesReadonly() bool { return false }
