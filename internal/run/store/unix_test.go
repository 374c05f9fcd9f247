//go:build linux || darwin

package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

func init() {
	// Its id is the limit on the size of its files. It writes until something fails.
	roles["limited"] = func(dir, id string) error {
		size := must(strconv.ParseUint(id, 10, 64))
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: size}); err != nil {
			return err
		}
		s, err := Open(dir)
		if err != nil {
			return err
		}
		defer s.Close()
		r, err := s.Begin(Info{ID: id})
		if err != nil {
			return err
		}
		for i := 0; r.SaveEntryNow(Entry{Key: fmt.Sprint(i), Value: filler(20_000)}) == nil; i++ {
			r.Append(number(i))
		}
		return r.End("ok", "", nil, nil)
	}
	roles["unprivileged"] = func(dir, id string) error {
		const nobody = 65534
		if os.Getuid() == 0 { // root may write anywhere
			if err := syscall.Setuid(nobody); err != nil {
				return err
			}
		}
		s, err := Open(dir)
		if err == nil {
			_, err = s.Begin(Info{ID: id})
		}
		return err
	}
}

func TestALimitOnFileSize(t *testing.T) {
	for _, size := range []string{"0", "5000", "40000", "300000"} {
		dir := t.TempDir()
		c := start(t, "limited", dir, size)
		says(t, errors.New(c.line()), dir, "is full", "free some space")
		c.kill()

		s := open(t, dir)
		end(t, begin(s, "later"))
		same(t, must(scanText(s.db.QueryRow("PRAGMA integrity_check"))), "ok")
	}
}

func TestAReadOnlyFolder(t *testing.T) {
	for _, used := range []bool{false, true} {
		dir := t.TempDir()
		check(t, os.Chmod(filepath.Dir(dir), 0o755))
		if used {
			check(t, open(t, dir).Close())
		}
		chmodAll(t, dir, 0o555)
		t.Cleanup(func() { chmodAll(t, dir, 0o700) })
		says(t, errors.New(start(t, "unprivileged", dir, "one").line()), "cannot write to the run store "+dir, "writable")
	}
}

func chmodAll(t *testing.T, dir string, mode fs.FileMode) {
	check(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chmod(path, mode))
	}))
}

func TestAStoreIsPrivate(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0))
	dir := filepath.Join(t.TempDir(), "store")
	begin(open(t, dir), "one").Folder()
	modes := map[string]fs.FileMode{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		modes[path] = must(entry.Info()).Mode().Perm()
		return err
	}))
	same(t, modes, map[string]fs.FileMode{
		".": 0o700, "locks": 0o700, "runs": 0o700, "runs/one": 0o700,
		"store.db": 0o600, "store.db-wal": 0o600, "store.db-shm": 0o600, "store.lock": 0o600, "locks/one": 0o600,
	})
}
