//go:build !linux

package shell

import "os/exec"

// startReadonly runs the command unconfined, as this system has no way to keep it from writing.
func startReadonly(cmd *exec.Cmd, _, _ []string, _ bool) error { return cmd.Start() }
