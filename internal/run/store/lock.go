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

// lock takes a run's lock, or returns ErrBusy. An owner holds it exclusively. A process that only
// checks for an owner shares it for an instant, and is waited for.
func (s *Store) lock(id string) (*flock.Flock, error) {
	if !validID().MatchString(id) {
		return nil, explainf("%q cannot be a run's id; use letters, digits, - and _, with a letter or digit first", id)
	}
	lock := flock.New(s.path(locksFolder, id))
	for deadline := time.Now().Add(lockTimeout); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if taken, err := lock.TryLock(); taken || err != nil {
			return lock, err
		}
		if owned, err := s.owned(id); err != nil {
			return nil, err
		} else if owned {
			return nil, explainf("run %s is %w; wait for it to end, or stop it first", id, ErrBusy)
		}
	}
	return nil, context.DeadlineExceeded
}

// owned reports whether a live process holds a lock, such as that of a run by its id.
func (s *Store) owned(name string) (bool, error) {
	lock := flock.New(s.path(locksFolder, name), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	shared, err := lock.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !shared, err
}
