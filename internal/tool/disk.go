package tool

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"skillrun/internal/git"
	"skillrun/internal/paths"
	"skillrun/internal/permit"
)

// A disk is a folder on disk. Its root confines it even if a link appears after a name was checked.
type disk struct {
	workspace *Workspace
	path      string // absolute, without links
	root      *os.Root
}

func (w *Workspace) disk(dir string) (*disk, error) {
	return w.disks.get(dir, func() (*disk, error) {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return nil, err
		}
		if dir, err = filepath.EvalSymlinks(dir); err != nil {
			return nil, err
		}
		root, err := os.OpenRoot(dir)
		return &disk{w, dir, root}, err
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

// noWait keeps a FIFO that has taken the place of a file or folder from holding up its opening.
const noWait = os.O_RDONLY | syscall.O_NONBLOCK

var errReplaced = errors.New("it has just been replaced")

func (d *disk) open(_ context.Context, e entry) (io.ReadCloser, error) {
	f, err := d.root.OpenFile(e.name, noWait, 0)
	if err != nil {
		return nil, err
	}
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		f.Close()
		return nil, errReplaced
	}
	return f, nil
}

func (d *disk) list(ctx context.Context, dir string, wanted func(string) bool) (entries []entry, _ error) {
	var walk func(folder string, visible map[string]bool) error
	walk = func(folder string, visible map[string]bool) error {
		children, err := d.readDir(folder)
		if err != nil && folder == dir {
			return err
		}
		if folder == dir || slices.ContainsFunc(children, func(c fs.DirEntry) bool { return c.Name() == ".git" }) {
			if visible, err = d.visible(ctx, folder); err != nil {
				return err
			}
		}
		for _, child := range children {
			name := path.Join(folder, child.Name())
			switch {
			case permit.IsGit(child.Name()) || visible != nil && !visible[name]:
			case child.IsDir():
				if err := walk(name, visible); err != nil {
					return err
				}
			case wanted(name):
				if info, err := child.Info(); err == nil { // or else it has just gone
					entries = append(entries, d.entry(name, info))
				}
			}
		}
		return ctx.Err()
	}
	err := walk(dir, nil)
	return entries, err
}

// readDir opens a folder by its full path, because one opened through the root asks the system about each of
// its files. The root still vouches for it.
func (d *disk) readDir(name string) ([]fs.DirEntry, error) {
	inside, err := d.root.Lstat(name)
	if err != nil {
		return nil, err
	}
	f, err := os.OpenFile(filepath.Join(d.path, name), noWait, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if opened, err := f.Stat(); err != nil || !os.SameFile(inside, opened) {
		return nil, errReplaced
	}
	return f.ReadDir(-1)
}

// visible returns the files and folders in dir that git does not ignore. It is nil, for all of them, outside
// a repository and where git knows nothing in dir: an ignored folder is only reached by naming it.
func (d *disk) visible(ctx context.Context, dir string) (map[string]bool, error) {
	abs := filepath.Join(d.path, dir)
	repo, err := d.workspace.repository(ctx, abs)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	names, err := repo.WorkingFiles(ctx)
	if err != nil {
		return nil, err
	}
	inRepo, _ := paths.Below(repo.Root(), abs)
	names = under(names, inRepo, func(name string) string { return name })
	if len(names) == 0 && inRepo != "." {
		return nil, nil
	}
	visible := make(map[string]bool, len(names))
	for _, name := range names {
		if dir != inRepo {
			name = path.Join(dir, relative(inRepo, name))
		}
		for ; !visible[name]; name = path.Dir(name) {
			visible[name] = true
		}
	}
	return visible, nil
}
