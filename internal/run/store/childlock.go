package store

import (
	"errors"
	"io/fs"
	"os"
	"strings"
)

// LockForChildren takes a lock for the work with that key, which must be fit for a file's name. Every process
// that starts before unlock is called inherits the lock, so it lasts until the last of them has ended.
func (r *Run) LockForChildren(key string) (unlock func()) {
	file := r.store.path(locksFolder, r.childLock(key))
	release := lockAcrossExec(file)
	return func() {
		os.Remove(file)
		release()
	}
}

// ChildrenAlive reports whether a process that inherited the work's lock still lives, and names the file that it holds open.
func (r *Run) ChildrenAlive(key string) (file string, alive bool) {
	held, err := r.store.owned(r.childLock(key))
	return r.store.path(locksFolder, r.childLock(key)), held && err == nil
}

func (r *Run) childLock(key string) string { return r.id + "." + key }

// removeChildLocks removes the locks whose run is gone. They are empty, so one that stays does no harm.
func (s *Store) removeChildLocks() {
	files, _ := os.ReadDir(s.path(locksFolder))
	for _, file := range files {
		if id, _, isChildLock := strings.Cut(file.Name(), "."); isChildLock {
			if _, err := os.Stat(s.path(locksFolder, id)); errors.Is(err, fs.ErrNotExist) {
				os.Remove(s.path(locksFolder, file.Name()))
			}
		}
	}
}
