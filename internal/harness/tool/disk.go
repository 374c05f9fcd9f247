package tool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// A disk is a folder on disk. Its root confines it even if a link appears after a name was checked.
type disk struct {
	workspace *Workspace
	given     string // absolute
	path      string // the same without links
	root      *os.Root
	top       *os.File // the root's own folder
}

// openDir opens the workspace's own folder.
func (w *Workspace) openDir() (*disk, error) {
	d, err := w.disk(w.dir)
	if err != nil {
		return nil, fmt.Errorf("the workspace cannot be opened: %w", withoutPath(err))
	}
	return d, nil
}

func (w *Workspace) disk(dir string) (*disk, error) {
	return w.disks.Try(dir, func() (*disk, error) {
		given, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		dir, err := filepath.EvalSymlinks(given)
		if err != nil {
			return nil, err
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			return nil, err
		}
		top, err := root.Open(".")
		if err != nil {
			root.Close()
			return nil, err
		}
		return &disk{w, given, dir, root, top}, nil
	})
}

func (d *disk) lstat(_ context.Context, name string) (entry, error) {
	info, err := d.root.Lstat(name)
	if err != nil {
		return entry{}, err
	}
	return d.entry(name, info), nil
}

func (d *disk) entry(name string, info fs.FileInfo) entry {
	e := entry{name: name, kind: info.Mode().Type(), size: info.Size()}
	// A file can change twice within one tick of its clock, so its time tells nothing until the tick is over.
	changed, tick := changeTime(info), 50*time.Millisecond
	if changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if time.Since(changed) > tick {
		e.version = version{d.path, name, e.size, changed.UnixNano()}
	}
	return e
}

func (d *disk) readlink(_ context.Context, e entry) (string, error) { return d.root.Readlink(e.name) }

// readNonblocking keeps a FIFO that has taken the place of a file or folder from holding up its opening.
const readNonblocking = os.O_RDONLY | syscall.O_NONBLOCK

var errReplaced = errors.New("it has just been replaced")

func (d *disk) open(_ context.Context, e entry) (io.ReadCloser, error) {
	f, err := d.openFile(e.name)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		f.Close()
		return nil, errReplaced
	}
	return f, nil
}
