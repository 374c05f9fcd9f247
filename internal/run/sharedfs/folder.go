// Package sharedfs keeps files that processes on many machines use at once.
//
// A reader sees a file whole or not at all, and a lock dies with its process. The file system
// must rename atomically and honour flock between machines, as local ones and NFS 4 do.
package sharedfs

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// A Folder is the path of a folder, which is made when it is first written to.
type Folder string

// Sub returns a folder inside f.
func (f Folder) Sub(name string) Folder { return Folder(f.Path(name)) }

// Path returns the path of a file inside f.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// Open opens a file as os.OpenFile does, and makes it if there is none.
func (f Folder) Open(name string, flag int) (*os.File, error) {
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return nil, err
	}
	return os.OpenFile(f.Path(name), flag|os.O_CREATE, 0o666)
}

// Read decodes a file's JSON, and reports whether there is such a file.
func (f Folder) Read(name string, into any) (found bool, err error) {
	data, err := os.ReadFile(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return false, fmt.Errorf("%s is damaged: %w", f.Path(name), err)
	}
	return true, nil
}

// Write replaces a file with a value's JSON.
func (f Folder) Write(name string, value any) error { return f.Replace(name, value, false) }

// Replace is Write, but with sync the file is on the disk when it returns.
func (f Folder) Replace(name string, value any, sync bool) error {
	file, err := f.Open("."+rand.Text(), os.O_WRONLY)
	if err != nil {
		return err
	}
	if err = json.NewEncoder(file).Encode(value); err == nil && sync {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), f.Path(name))
	}
	if err != nil {
		os.Remove(file.Name())
	}
	return err
}

// Put keeps a value under the hash of its JSON, which it returns.
func (f Folder) Put(value any) (hash string, err error) {
	data, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(data)
	hash = hex.EncodeToString(sum[:16])
	if _, err := os.Stat(f.Path(hash)); err == nil {
		return hash, nil
	}
	return hash, f.Write(hash, json.RawMessage(data))
}

// Get reads what Put kept.
func (f Folder) Get(hash string, into any) error {
	found, err := f.Read(hash, into)
	if err == nil && !found {
		return fmt.Errorf("%s is missing", f.Path(hash))
	}
	return err
}

// Lock waits until one of the named locks is free, and takes it.
func (f Folder) Lock(ctx context.Context, names ...string) (unlock func(), err error) {
	if err := os.MkdirAll(string(f), 0o777); err != nil {
		return nil, err
	}
	for {
		first := mathrand.N(len(names))
		for i := range names {
			lock := f.lock(names[(first+i)%len(names)])
			if taken, err := lock.TryLock(); taken || err != nil {
				return func() { lock.Close() }, err
			}
		}
		select {
		case <-time.After(time.Millisecond + mathrand.N(9*time.Millisecond)): // random, so that waiters take turns
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Locked reports whether a live process holds a lock.
func (f Folder) Locked(name string) bool {
	lock := f.lock(name)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// lock opens its file for writing too, without which NFS grants no exclusive lock.
func (f Folder) lock(name string) *flock.Flock {
	return flock.New(f.Path(name+".lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
}

// Update lets change have a file's value to itself. Without such a file it gets the zero value.
func Update[T any](f Folder, name string, change func(*T)) error {
	unlock, err := f.Lock(context.Background(), name)
	if err != nil {
		return err
	}
	defer unlock()
	var value T
	if _, err := f.Read(name, &value); err != nil {
		return err
	}
	change(&value)
	return f.Write(name, value)
}
