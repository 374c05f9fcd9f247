//go:build !linux

package secret

// Conceal does nothing on this system.
func Conceal() {}
