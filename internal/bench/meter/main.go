//go:build unix

// Meter runs a command, and writes its wall time, its CPU time (both in nanoseconds) and
// its peak memory (in bytes) to descriptor 3. It exits as the command did.
//
// A process inherits the peak memory of the one that starts it, so that one has to be this small.
package main

import (
	"fmt"
	"os"
	"runtime"
	"syscall"
	"time"
)

func main() {
	syscall.CloseOnExec(3)
	start := time.Now()
	process, err := os.StartProcess(os.Args[1], os.Args[1:], &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stdout, os.Stderr}})
	var state *os.ProcessState
	if err == nil {
		state, err = process.Wait()
	}
	wall := time.Since(start)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(127)
	}
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Fprintln(os.NewFile(3, "figures"), int64(wall), int64(state.UserTime()+state.SystemTime()), peak)
	os.Exit(state.ExitCode())
}
