package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// ErrBusy is wrapped by the error of a resume whose run is still going.
var ErrBusy = errors.New("still running in another process")

const useOtherFolder = "set SKILLRUN_HOME to another folder"

// An explainedError is an error that already says what is wrong and what to do.
type explainedError struct{ error }

func (e explainedError) Unwrap() error { return e.error }

func explainf(format string, args ...any) error { return explainedError{fmt.Errorf(format, args...)} }

func unknownRun(name string) error {
	return explainf("there is no run %q; `skillrun runs` lists them", name)
}

// explain words an error of SQLite or of the system for the person, with the path and the cure.
func (s *Store) explain(err error) error {
	if err == nil || errors.As(err, new(explainedError)) {
		return err
	}
	var code int
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		code = e.Code() & 0xff // the rest is detail
	}
	switch {
	case code == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return explainf("the disk that holds the run store %s is full; free some space, or %s", s.dir, useOtherFolder)
	case code == sqlite3.SQLITE_IOERR: // a quota and a limit on file size come as this
		return explainf("the disk that holds the run store %s is full or failing: %w; free some space, or %s", s.dir, err, useOtherFolder)
	case code == sqlite3.SQLITE_READONLY, code == sqlite3.SQLITE_CANTOPEN, code == sqlite3.SQLITE_PERM,
		errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return explainf("cannot write to the run store %s; make that folder and its files writable, or %s", s.dir, useOtherFolder)
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		return explainf("the run store %s is damaged; move that folder away to start an empty store, or %s", s.dir, useOtherFolder)
	case code == sqlite3.SQLITE_BUSY, errors.Is(err, context.DeadlineExceeded):
		return explainf("another process has kept the run store %s locked for %v; let it go on or end it, and try again", s.dir, lockTimeout)
	}
	return explainf("cannot use the run store %s: %w; if this lasts, move that folder away, or %s", s.dir, err, useOtherFolder)
}
