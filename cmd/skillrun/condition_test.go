package main

import (
	"fmt"
	"os"
	"os/exec"
)

var hasLandlock bool

// condition gives the scripts [landlock], which holds where the kernel can confine a read-only command,
// [mounts], which holds where a process can have a file system that only it sees, and [workers], which holds on Temporal.
func condition(name string) (bool, error) {
	if name == "mounts" {
		return exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", os.TempDir()).Run() == nil, nil
	}
	if name == "workers" {
		return false, nil
	}
	if name != "landlock" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return hasLandlock, nil
}
