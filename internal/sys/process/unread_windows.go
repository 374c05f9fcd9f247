package process

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// pipeHasData reports whether bytes wait in a pipe.
func pipeHasData(handle uintptr) bool {
	var n uint32
	ok, _, _ := windows.NewLazySystemDLL("kernel32.dll").NewProc("PeekNamedPipe").Call(handle, 0, 0, 0, uintptr(unsafe.Pointer(&n)), 0)
	return ok != 0 && n != 0
}
