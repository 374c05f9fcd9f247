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
	"skillrun/internal/suggest"
)

// stat returns the file or folder at a model's path, or says why not and what to do.
func (f *Files) stat(ctx context.Context, asked string) (file, error) {
	mounts, err := f.mounted(ctx)
	if err != nil {
		return file{}, err
	}
	found, err := find(ctx, mounts, asked)
	if err == nil {
		if err := f.allowed(ctx, found); err != nil {
			return file{}, refused{err}
		}
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return file{}, fmt.Errorf("%s does not exist; %s", printable(asked), f.instead(ctx, mounts, asked, found.shown))
	case errors.Is(err, errOutside), errors.Is(err, errGit), errors.Is(err, errLoop):
		return file{}, fmt.Errorf("%s %w", printable(asked), err)
	case err != nil:
		return file{}, unreadable(asked, err)
	case found.kind != 0 && found.kind != fs.ModeDir:
		return file{}, fmt.Errorf("%s is a pipe, socket or device; only ordinary files can be read", printable(asked))
	}
	return found, nil
}

// refused marks an error of [Caller.Permit].
type refused struct{ error }

func (r refused) Unwrap() error { return r.error }

// allowed asks about a file, by where it lies and by the name of a link to it. Of a folder only the files count.
func (f *Files) allowed(ctx context.Context, found file) error {
	if found.kind == fs.ModeDir {
		return f.permit(ctx, "")
	}
	workspace, err := f.workspace.disk(f.workspace.dir)
	if err != nil {
		return err
	}
	name, inside := paths.Below(workspace.path, found.real)
	if !inside {
		name = found.real
	}
	if err := f.permit(ctx, name); err != nil || name == found.shown {
		return err
	}
	return f.permit(ctx, found.shown)
}

func everything(string) bool { return true }

// list returns the files at any depth in a folder whose paths from it are wanted, sorted. A link counts if
// it leads to a file that can be read.
func (f *Files) list(ctx context.Context, dir file, wanted func(name string) bool) ([]file, error) {
	mounts, err := f.mounted(ctx)
	if err != nil {
		return nil, err
	}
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
			if found, err = find(ctx, mounts, found.shown); err != nil {
				continue
			}
		}
		if found.kind == 0 && f.allowed(ctx, found) == nil {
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

// instead suggests what a path that does not exist may have meant.
func (f *Files) instead(ctx context.Context, mounts []mount, asked, shown string) string {
	for _, folder := range f.folders { // a skill's text names its own files by relative paths
		if found, err := find(ctx, mounts, filepath.Join(folder.Path, asked)); err == nil {
			return fmt.Sprintf("did you mean %s?", printable(found.shown))
		}
	}
	start := "."
	if m, _, err := locate(mounts, filepath.FromSlash(shown)); err == nil {
		start = m.shown
	}
	var known []string
	if top, err := find(ctx, mounts, start); err == nil {
		files, _ := f.list(ctx, top, everything) // without them there is only no suggestion
		known = withFolders(start, files)
	}
	if near := nearest(shown, known); near != "" {
		return fmt.Sprintf("did you mean %s?", printable(near))
	}
	if f.at != "" {
		return "paths start at the repository's root, and Glob finds files by name"
	}
	return "use Glob to find files by name"
}

// withFolders returns the paths of files and of the folders between them and top.
func withFolders(top string, files []file) (paths []string) {
	seen := map[string]bool{top: true}
	for _, f := range files {
		for name := f.shown; !seen[name]; name = path.Dir(name) {
			seen[name] = true
			paths = append(paths, name)
		}
	}
	return paths
}

// nearest prefers the same name in another folder, then a similar name in the same folder, then a similar path.
func nearest(name string, known []string) string {
	dir, base := path.Split(name)
	var namesakes, siblings []string
	for _, k := range known {
		switch d, b := path.Split(k); {
		case strings.HasSuffix(k, "/"+name):
			return k
		case strings.EqualFold(b, base):
			namesakes = append(namesakes, k)
		case d == dir:
			siblings = append(siblings, b)
		}
	}
	if near := suggest.Nearest(name, namesakes); near != "" {
		return near
	}
	if near := suggest.Nearest(base, siblings); near != "" {
		return dir + near
	}
	if len(namesakes) > 0 {
		return namesakes[0]
	}
	return suggest.Nearest(name, known)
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
