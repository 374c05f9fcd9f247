package tool

import (
	"context"
	"path/filepath"

	"skillrun/internal/harness/permission"
	"skillrun/internal/sys/paths"
)

// A mount puts a folder of a tree at an absolute path.
type mount struct {
	tree  tree
	path  string
	dir   string // in the tree
	real  string // the path of the tree's root without links, from which its own links lead
	shown string // that root in results
}

// view mounts the workspace, the folders and the caller's scratch folder.
func (c *Caller) view(ctx context.Context, tool string) (view, error) {
	home, err := c.Files.workspace.home()
	if err != nil {
		return view{}, err
	}
	ask := func(name string, listed, committed bool) error {
		return c.Permit(ctx, permission.Request{Tool: tool, Subject: name, Listed: listed, Committed: committed})
	}
	v := view{Files: c.Files, home: home, mounts: home.mounts("."), permit: ask, leftOut: new(leftOut)}
	if v.at != "" {
		r, err := v.revision(ctx)
		if err != nil {
			return view{}, err
		}
		top := r.repo.Root()
		dir, _ := paths.Below(top, home.path)
		v.mounts = []mount{{r, top, ".", top, "."}, {r, home.path, dir, top, "."}, {r, home.given, dir, top, "."}}
	}
	for _, folder := range v.folders {
		v.mount(folder)
	}
	if c.Scratch != "" {
		v.mount(Folder{Path: c.Scratch})
	}
	return v, nil
}

func (v *view) mount(folder Folder) {
	shown := filepath.ToSlash(folder.Path)
	if folder.FS != nil {
		v.mounts = append(v.mounts, mount{embedded{folder.FS}, folder.Path, ".", folder.Path, shown})
	} else if d, err := v.workspace.disk(folder.Path); err == nil { // a folder that is not there holds nothing to read
		v.mounts = append(v.mounts, d.mounts(shown)...)
	}
}

// mounts puts a folder both at its real path and at the one that it was given by.
func (d *disk) mounts(shown string) []mount {
	return []mount{{d, d.path, ".", d.path, shown}, {d, d.given, ".", d.path, shown}}
}
