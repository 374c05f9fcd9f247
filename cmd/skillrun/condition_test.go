package main

import "fmt"

var hasLandlock bool

// condition gives the scripts [landlock], which holds where the kernel can confine a read-only command.
func condition(name string) (bool, error) {
	if name != "landlock" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	return hasLandlock, nil
}
