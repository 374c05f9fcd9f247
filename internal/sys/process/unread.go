package process

import (
	"io"
	"io/fs"
	"os"
)

// HasUnread reports whether data waits in a file or a pipe. It neither blocks nor takes any, as the data may be another reader's.
func HasUnread(r io.Reader) (unread bool) {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	switch info, err := file.Stat(); {
	case err != nil:
	case info.Mode().IsRegular():
		at, err := file.Seek(0, io.SeekCurrent)
		return err == nil && at < info.Size()
	case info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0:
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { unread = pipeHasData(fd) }) // it fails only for a closed file
		}
	}
	return unread
}

// IsPipe reports whether a reader is a pipe, such as a shell puts between two commands.
func IsPipe(r io.Reader) bool {
	file, ok := r.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}
