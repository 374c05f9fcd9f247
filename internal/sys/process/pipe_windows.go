package process

import "os"

// Pipe returns a pipe that has no name by which another process could open it.
func Pipe() (r, w *os.File, err error) { return os.Pipe() }
