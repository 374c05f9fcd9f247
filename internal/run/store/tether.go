package store

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/gofrs/flock"
)

// Tether ties every process that starts before untie is called to the work with that key, which
// must be fit for a file's name. They inherit a lock, which lasts until the last of them has ended.
func (r *Run) Tether(key string) (untie func()) {
	file := r.tether(key)
	unlock := lockForChildren(file)
	return func() {
		os.Remove(file)
		unlock()
	}
}

// Outlived reports whether a process that was tied to the work still lives, and names the file that it holds open.
func (r *Run) Outlived(key string) (file string, alive bool) {
	lock := flock.New(r.tether(key), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return lock.Path(), err == nil && !free
}

func (r *Run) tether(key string) string { return r.store.path(locksFolder, r.id+"."+key) }

// removeTethers clears away those whose run is gone. They are empty, so one that stays does no harm.
func (s *Store) removeTethers() {
	files, _ := os.ReadDir(s.path(locksFolder))
	for _, file := range files {
		if id, _, isTether := strings.Cut(file.Name(), "."); isTether {
			if _, err := os.Stat(s.path(locksFolder, id)); errors.Is(err, fs.ErrNotExist) {
				os.Remove(s.path(locksFolder, file.Name()))
			}
		}
	}
}
