package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"skillrun/internal/text/lazy"
)

// An id is also the name of a file.
var validID = lazy.Regexp(`^[0-9A-Za-z][\w-]*$`)

// lock takes a run's lock, or returns ErrBusy. An owner holds it exclusively. Those who only
// look share it for an instant, and are waited for.
func (s *Store) lock(id string) (*flock.Flock, error) {
	if !validID().MatchString(id) {
		return nil, refuse("%q cannot be a run's id; use letters, digits, - and _, with a letter or digit first", id)
	}
	lock := flock.New(s.path(locksFolder, id))
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if taken, err := lock.TryLock(); taken || err != nil {
			return lock, err
		}
		if owned, err := s.owned(id); err != nil {
			return nil, err
		} else if owned {
			return nil, refuse("run %s is %w; wait for it to end, or stop it first", id, ErrBusy)
		}
	}
	return nil, context.DeadlineExceeded
}

// owned reports whether a live process holds the run's lock.
func (s *Store) owned(id string) (bool, error) {
	lock := flock.New(s.path(locksFolder, id), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	shared, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !shared, err
}
