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

	"skillrun/internal/harness/permission"
	"skillrun/internal/sys/git"
	"skillrun/internal/sys/paths"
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
	pinned    slot[*revision] // what at meant when it was first used, as a name can move
}

// Files returns the working tree and the folders. With at, that commit or tree takes the place of
// the working tree, and relative paths start at the repository's root. Of BASE..HEAD it shows HEAD.
func (w *Workspace) Files(at string, folders ...Folder) *Files {
	_, at = git.SplitRange(at)
	return &Files{workspace: w, at: at, folders: folders}
}

// Check reports whether the commit or tree exists, if there is one.
func (f *Files) Check(ctx context.Context) error {
	if f.at == "" {
		return nil
	}
	_, err := f.revision(ctx)
	return err
}

func (f *Files) revision(ctx context.Context) (*revision, error) {
	return f.pinned.get(func() (*revision, error) { return f.workspace.revision(ctx, f.at) })
}

// A view is the files as one call of a tool may see them.
type view struct {
	*Files
	home   *disk   // the workspace's folder
	mounts []mount // the first is where relative paths start
	permit func(name string, listed, committed bool) error

	listing bool     // files are not asked about one by one
	leftOut *leftOut // of the latest listing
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

// allowed asks whether a file may be read, both by its real path and by that of the link that led to it.
// For a folder it asks only whether the tool may run, as each file is asked about when it is listed.
func (v view) allowed(found file) error {
	if found.kind == fs.ModeDir {
		return v.permit("", false, false)
	}
	name := v.subject(found.real)
	_, committed := found.tree.(*revision)
	if err := v.permit(name, v.listing, committed); err != nil || name == found.shown {
		return err
	}
	asked := filepath.FromSlash(found.shown)
	if !rooted(asked) {
		asked = filepath.Join(v.mounts[0].real, asked) // a revision's paths start at the repository's root
	}
	if asked == found.real {
		return nil
	}
	return v.permit(v.subject(asked), v.listing, true) // a filter goes by the real path alone
}

// subject is an absolute path as the rules know it.
func (v view) subject(abs string) string {
	if name, inside := paths.Below(v.home.path, abs); inside {
		return name
	}
	return abs
}

// leftOut counts the files that a listing may not show.
type leftOut struct {
	count int
	first error // of those that a grant would show; a denied file is not even named
}

func (l *leftOut) add(err error) {
	l.count++
	if refusal, ok := errors.AsType[*permission.Refusal](err); ok && refusal.Grantable() && l.first == nil {
		l.first = err
	}
}

// note keeps a model from taking what it was shown for all that there is.
func (l *leftOut) note() string {
	if l.count == 0 {
		return ""
	}
	note := "\n(This leaves out " + plural(l.count, "withheld file") + "."
	if l.first != nil {
		note += " " + printable(l.first.Error()) + "."
	}
	return note + ")"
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
	v.listing, *v.leftOut = true, leftOut{}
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
		if found.kind != 0 {
			continue
		}
		if err := v.allowed(found); err != nil {
			v.leftOut.add(err)
		} else {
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
