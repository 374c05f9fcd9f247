package tool

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/paths"
)

// A Folder is a place outside the workspace that tools may read.
type Folder struct {
	Path string // the absolute path that prompts use, and that results show
	FS   fs.FS  // for an embedded folder; nil means on disk
}

// Files is all that one agent's tools can see. It is safe for concurrent use.
type Files struct {
	workspace *Workspace
	at        string
	folders   []Folder
	mounts    *slot[[]mount] // the first is where relative paths start

	// Of a caller's view:
	scratch string
	permit  func(ctx context.Context, name string) error
}

// Files returns a view of the working tree and the folders. With at, that commit or tree takes the place of
// the working tree, and relative paths start at the repository's root.
func (w *Workspace) Files(at string, folders ...Folder) *Files {
	return &Files{workspace: w, at: at, folders: folders, mounts: new(slot[[]mount])}
}

// Check reports whether the view's commit or tree exists.
func (f *Files) Check(ctx context.Context) error {
	if f.at == "" {
		return nil
	}
	_, err := f.mounted(ctx)
	return err
}

// A tree is a store of files. Its names are clean, have slashes and pass through no link.
type tree interface {
	lstat(ctx context.Context, name string) (entry, error)
	readlink(ctx context.Context, e entry) (string, error)
	// list returns the wanted files and links at any depth in a folder, in any order. Those of a revision lack their sizes.
	list(ctx context.Context, dir string, wanted func(name string) bool) ([]entry, error)
	open(ctx context.Context, e entry) (io.ReadCloser, error)
}

type entry struct {
	name    string
	kind    fs.FileMode // the type bits
	size    int64
	version version
}

// A file is an entry that a tool has found. It is no link.
type file struct {
	entry
	tree  tree
	shown string // the path by which the model knows it
	real  string // absolute, without links
}

// A mount puts a folder of a tree at an absolute path.
type mount struct {
	tree  tree
	path  string
	dir   string // in the tree
	real  string // the path of the tree's root without links, from which its own links lead
	shown string // that root in results
}

func (f *Files) mounted(ctx context.Context) ([]mount, error) {
	mounts, err := f.mounts.get(func() ([]mount, error) {
		mounts, err := f.mountWorkspace(ctx)
		for _, folder := range f.folders {
			mounts = append(mounts, f.mountFolder(folder)...)
		}
		return mounts, err
	})
	if f.scratch != "" {
		mounts = slices.Concat(mounts, f.mountFolder(Folder{Path: f.scratch}))
	}
	return mounts, err
}

func (f *Files) mountFolder(folder Folder) []mount {
	shown := filepath.ToSlash(folder.Path)
	if folder.FS != nil {
		return []mount{{embedded{folder.FS}, folder.Path, ".", folder.Path, shown}}
	}
	d, err := f.workspace.disk(folder.Path)
	if err != nil {
		return nil // a folder that is not there holds nothing to read
	}
	return []mount{{d, d.path, ".", d.path, shown}, {d, folder.Path, ".", d.path, shown}}
}

// mountWorkspace mounts the workspace both at the path that it was given and at its real one.
func (f *Files) mountWorkspace(ctx context.Context) ([]mount, error) {
	d, err := f.workspace.disk(f.workspace.dir)
	if err != nil {
		return nil, errors.New("the workspace cannot be opened: " + reason(err))
	}
	given, err := filepath.Abs(f.workspace.dir)
	if err != nil {
		return nil, err
	}
	if f.at == "" {
		return []mount{{d, d.path, ".", d.path, "."}, {d, given, ".", d.path, "."}}, nil
	}
	r, err := f.workspace.revision(ctx, d.path, f.at)
	if err != nil {
		return nil, err
	}
	top := r.repo.Root()
	dir, _ := paths.Below(top, d.path)
	return []mount{{r, top, ".", top, "."}, {r, d.path, dir, top, "."}, {r, given, dir, top, "."}}, nil
}

var (
	errOutside = errors.New("leads outside the workspace; only the workspace and the folders that your task names can be read")
	errGit     = errors.New("is in .git, which cannot be read; use the project's own files")
	errLoop    = errors.New("is a loop of symbolic links; use another path")
)

// find returns what a model's path stands for. The error is a predicate of that path.
func find(ctx context.Context, mounts []mount, asked string) (file, error) {
	m, name, err := locate(mounts, filepath.FromSlash(asked))
	if errors.Is(err, errOutside) && !rooted(asked) {
		m, name, err = step(mounts, mounts[0], filepath.ToSlash(asked))
	}
	if err != nil {
		return file{}, err
	}
	shown := path.Join(m.shown, name)
	for range 40 {
		e, rest, err := descend(ctx, m.tree, name)
		if err != nil || e.kind != fs.ModeSymlink {
			return file{e, m.tree, shown, filepath.Join(m.real, name)}, err
		}
		target, err := m.tree.readlink(ctx, e)
		if err != nil {
			return file{}, err
		}
		if rooted(target) {
			m, name, err = locate(mounts, filepath.Join(target, rest))
		} else {
			m, name, err = step(mounts, m, path.Join(path.Dir(e.name), filepath.ToSlash(target), rest))
		}
		if err != nil {
			return file{}, err
		}
	}
	return file{}, errLoop
}

func rooted(name string) bool {
	return filepath.VolumeName(name) != "" || strings.HasPrefix(filepath.ToSlash(name), "/")
}

// step follows a relative path from the root of a mount's tree.
func step(mounts []mount, from mount, name string) (mount, string, error) {
	name = path.Clean(name)
	if filepath.IsLocal(name) {
		return from, name, nil
	}
	return locate(mounts, filepath.Join(from.real, name))
}

// locate finds the innermost mount that holds an absolute path.
func locate(mounts []mount, abs string) (found mount, name string, err error) {
	err = errOutside
	for _, m := range mounts {
		if rel, ok := paths.Below(m.path, abs); ok && len(m.path) > len(found.path) {
			found, name, err = m, path.Join(m.dir, rel), nil
		}
	}
	return found, name, err
}

// descend goes down a name to its end or its first link, and returns the rest.
func descend(ctx context.Context, t tree, name string) (e entry, rest string, err error) {
	if paths.InGit(name) {
		return entry{}, "", errGit
	}
	parts := strings.Split(name, "/")
	for i := range parts {
		if i > 0 && e.kind != fs.ModeDir {
			return entry{}, "", fs.ErrNotExist
		}
		if e, err = t.lstat(ctx, path.Join(e.name, parts[i])); err != nil || e.kind == fs.ModeSymlink {
			return e, path.Join(parts[i+1:]...), err
		}
	}
	return e, "", nil
}
