package tool

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/paths"
	"skillrun/internal/permit"
)

// A view is the files as one call of a tool may see them.
type view struct {
	*Files
	home   *disk
	mounts []mount // with the caller's scratch folder
	permit func(name string) error
}

func (c *Caller) view(ctx context.Context, tool string) (view, error) {
	f := c.Files
	mounts, err := f.mounted(ctx)
	if err != nil {
		return view{}, err
	}
	if c.Scratch != "" {
		mounts = slices.Concat(mounts, f.mountFolder(Folder{Path: c.Scratch}))
	}
	home, err := f.workspace.home()
	ask := func(name string) error { return c.Permit(ctx, permit.Request{Tool: tool, Subject: name}) }
	return view{f, home, mounts, ask}, err
}

// stat returns the file or folder at a model's path, or says why not and what to do.
func (v view) stat(ctx context.Context, asked string) (file, error) {
	found, err := v.find(ctx, asked)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{}, fmt.Errorf("%s does not exist; %s", printable(asked), v.instead(ctx, asked, found.shown))
	case errors.Is(err, errOutside), errors.Is(err, errGit), errors.Is(err, errLoop):
		return file{}, fmt.Errorf("%s %w", printable(asked), err)
	case err != nil:
		return file{}, unreadable(asked, err)
	}
	if err := v.allowed(found); err != nil {
		return file{}, err
	}
	if found.kind != 0 && found.kind != fs.ModeDir {
		return file{}, fmt.Errorf("%s is a pipe, socket or device; only ordinary files can be read", printable(asked))
	}
	return found, nil
}

// allowed asks about a file, by where it lies and by the name of a link to it. Of a folder only the files count.
func (v view) allowed(found file) error {
	if found.kind == fs.ModeDir {
		return v.permit("")
	}
	name, inside := paths.Below(v.home.path, found.real)
	if !inside {
		name = found.real
	}
	if err := v.permit(name); err != nil || name == found.shown {
		return err
	}
	return v.permit(found.shown)
}

func everything(string) bool { return true }

// list returns the files at any depth in a folder whose paths from it are wanted, sorted. A link counts if
// it leads to a file that can be read.
func (v view) list(ctx context.Context, dir file, wanted func(name string) bool) ([]file, error) {
	entries, err := dir.tree.list(ctx, dir.name, func(name string) bool { return wanted(relative(dir.name, name)) })
	if err != nil {
		return nil, unreadable(dir.shown, err)
	}
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
	files := make([]file, 0, len(entries))
	for _, e := range entries {
		found := file{e, dir.tree, e.name, filepath.Join(dir.real, relative(dir.name, e.name))}
		if dir.shown != dir.name {
			found.shown = path.Join(dir.shown, relative(dir.name, e.name))
		}
		if e.kind == fs.ModeSymlink {
			if found, err = v.find(ctx, found.shown); err != nil {
				continue
			}
		}
		if found.kind == 0 && v.allowed(found) == nil {
			files = append(files, found)
		}
	}
	return files, ctx.Err()
}

// relative is the part of a clean path that follows a folder which holds it.
func relative(dir, name string) string {
	if dir == "." {
		return name
	}
	return name[len(dir)+1:]
}

func unreadable(name string, err error) error {
	return fmt.Errorf("%s cannot be read: %s; go on without it", printable(name), reason(err))
}

// reason is an error without the path on this machine.
func reason(err error) string {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}
