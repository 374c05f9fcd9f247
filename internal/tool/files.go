package tool

import (
	"context"
	"io/fs"
	"path/filepath"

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
	cached    slot[[]mount]
}

// Files returns the working tree and the folders. With at, that commit or tree takes the place of
// the working tree, and relative paths start at the repository's root.
func (w *Workspace) Files(at string, folders ...Folder) *Files {
	return &Files{workspace: w, at: at, folders: folders}
}

// Check reports whether the commit or tree exists, if there is one.
func (f *Files) Check(ctx context.Context) error {
	if f.at == "" {
		return nil
	}
	_, err := f.mounted(ctx)
	return err
}

// A mount puts a folder of a tree at an absolute path.
type mount struct {
	tree  tree
	path  string
	dir   string // in the tree
	real  string // the path of the tree's root without links, from which its own links lead
	shown string // that root in results
}

// mounted returns the workspace's mounts, and then the folders'. The first is where relative paths start.
func (f *Files) mounted(ctx context.Context) ([]mount, error) {
	return f.cached.get(func() ([]mount, error) {
		mounts, err := f.mountWorkspace(ctx)
		for _, folder := range f.folders {
			mounts = append(mounts, f.mountFolder(folder)...)
		}
		return mounts, err
	})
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
	d, err := f.workspace.home()
	if err != nil {
		return nil, err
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
