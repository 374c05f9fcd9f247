package secret

import (
	"bytes"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Conceal keeps a child from reading, through /proc, the variables that it did not inherit. It blanks the
// environment that /proc shows (Go has its own copy), and closes the memory of this process to all but root.
// It skips a step that the system forbids.
func Conceal() {
	defer unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) //nolint:errcheck // last, as it closes /proc/self/mem too
	stat, _ := os.ReadFile("/proc/self/stat")
	const envStart = 50 - 3 // proc_pid_stat(5) counts from 1, and the name is the second
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= envStart+1 {
		return
	}
	start, _ := strconv.ParseInt(string(fields[envStart]), 10, 64)
	end, _ := strconv.ParseInt(string(fields[envStart+1]), 10, 64)
	if memory, err := os.OpenFile("/proc/self/mem", os.O_WRONLY, 0); err == nil {
		_, _ = memory.WriteAt(make([]byte, max(0, end-start)), start)
		_ = memory.Close()
	}
}
