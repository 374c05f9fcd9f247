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

const elsewhere = "set SKILLRUN_HOME to another folder"

// A refusal is an error that already says what is wrong and what to do.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

func unknownRun(name string) error {
	return refuse("there is no run %q; `skillrun runs` lists them", name)
}

// explain words an error of SQLite or of the system for the person, with the path and the cure.
func (s *Store) explain(err error) error {
	if err == nil || errors.As(err, new(refusal)) {
		return err
	}
	var code int
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		code = e.Code() & 0xff // the rest is detail
	}
	switch {
	case code == sqlite3.SQLITE_FULL, errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return refuse("the disk that holds the run store %s is full; free some space, or %s", s.dir, elsewhere)
	case code == sqlite3.SQLITE_IOERR: // a quota and a limit on file size come as this
		return refuse("the disk that holds the run store %s is full or failing: %w; free some space, or %s", s.dir, err, elsewhere)
	case code == sqlite3.SQLITE_READONLY, code == sqlite3.SQLITE_CANTOPEN, code == sqlite3.SQLITE_PERM,
		errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return refuse("cannot write to the run store %s; make that folder and its files writable, or %s", s.dir, elsewhere)
	case code == sqlite3.SQLITE_CORRUPT, code == sqlite3.SQLITE_NOTADB:
		return refuse("the run store %s is damaged; move that folder away to start an empty store, or %s", s.dir, elsewhere)
	case code == sqlite3.SQLITE_BUSY, errors.Is(err, context.DeadlineExceeded):
		return refuse("another process has kept the run store %s locked for %v; let it go on or end it, and try again", s.dir, patience)
	}
	return refuse("cannot use the run store %s: %w; if this lasts, move that folder away, or %s", s.dir, err, elsewhere)
}
