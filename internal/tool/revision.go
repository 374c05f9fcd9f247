package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"skillrun/internal/git"
	"skillrun/internal/paths"
)

// maxBlob is the largest file of a revision that can be read. Git hands one over whole.
const maxBlob = 64 << 20

// A revision is a commit or tree.
type revision struct {
	repo    *git.Repo
	id      string
	entries []entry                // sorted, and without sizes; a submodule is the only folder among them
	sizes   slot[map[string]int64] // by name; they take git far longer, and wait until a file is read
}

// revision lists a commit or tree of the repository that holds dir.
func (w *Workspace) revision(ctx context.Context, dir, at string) (*revision, error) {
	repo, err := w.repository(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("cannot read files at %q: %w", at, err)
	}
	failure := func(err error) error {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return fmt.Errorf("%q is no commit or tree of this repository; check the name, or fetch it (%w)", at, err)
	}
	id := at
	if !git.IsID(id) { // a name can move during a run
		if id, err = repo.Run(ctx, "rev-parse", "--verify", "--end-of-options", at); err != nil {
			return nil, failure(err)
		}
	}
	return w.revisions.get(id, func() (*revision, error) {
		listed, err := repo.TreeWithoutSizes(ctx, id)
		if err != nil {
			return nil, failure(err)
		}
		kinds := [...]fs.FileMode{git.Symlink: fs.ModeSymlink, git.Submodule: fs.ModeDir}
		r := &revision{repo: repo, id: id, entries: make([]entry, 0, len(listed))}
		for _, e := range listed {
			if !paths.InGit(e.Path) {
				r.entries = append(r.entries, entry{name: e.Path, kind: kinds[e.Kind], version: version{name: e.ID}})
			}
		}
		return r, nil
	})
}

func entryName(e entry) string { return e.name }

// search is the index of the first item whose name is not before the given one.
func search[T any](sorted []T, name string, nameOf func(T) string) (int, bool) {
	return slices.BinarySearchFunc(sorted, name, func(item T, name string) int { return strings.Compare(nameOf(item), name) })
}

// under returns the items whose names lie in a folder.
func under[T any](sorted []T, dir string, nameOf func(T) string) []T {
	if dir == "." {
		return sorted
	}
	start, _ := search(sorted, dir+"/", nameOf)
	end, _ := search(sorted, dir+string('/'+1), nameOf)
	return sorted[start:end]
}

func (r *revision) lstat(ctx context.Context, name string) (entry, error) {
	if i, found := search(r.entries, name, entryName); found {
		if r.entries[i].kind == fs.ModeDir {
			return entry{}, errors.New("the files of a submodule are not part of this revision")
		}
		e := r.entries[i]
		sizes, err := r.measured(ctx)
		e.size = sizes[name]
		return e, err
	}
	if name == "." || len(under(r.entries, name, entryName)) > 0 {
		return entry{name: name, kind: fs.ModeDir}, nil
	}
	return entry{}, fs.ErrNotExist
}

func (r *revision) list(_ context.Context, dir string, wanted func(string) bool) (entries []entry, _ error) {
	for _, e := range under(r.entries, dir, entryName) {
		if wanted(e.name) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (r *revision) measured(ctx context.Context) (map[string]int64, error) {
	return r.sizes.get(func() (map[string]int64, error) {
		listed, err := r.repo.Tree(ctx, r.id)
		sizes := make(map[string]int64, len(listed))
		for _, e := range listed {
			sizes[e.Path] = e.Size
		}
		return sizes, err
	})
}

// worthSearching readies listed files for reading, and drops some in which nothing can match.
func (r *revision) worthSearching(ctx context.Context, files []file, m *matcher) ([]file, error) {
	sizes, err := r.measured(ctx)
	if err != nil {
		return nil, err
	}
	var chosen, all, largest int64
	for i, f := range files {
		if f.tree == r { // a link can lead elsewhere
			files[i].size = sizes[f.name]
			chosen += files[i].size
		}
	}
	for _, size := range sizes {
		all, largest = all+size, max(largest, size)
	}
	// Git searches a blob in a quarter of the time that it takes to hand one over. But it searches
	// them all, holds each in memory, and leaves nothing in the cache for the next search.
	if m.needles == nil || chosen <= cacheSize || chosen < all/4 || largest > maxBlob {
		return files, nil
	}
	holding, err := r.repo.Containing(ctx, r.id, m.needles, m.fold)
	if err != nil {
		return files, ctx.Err() // reading them tells which are missing
	}
	return slices.DeleteFunc(files, func(f file) bool { return f.tree == r && !holding[f.name] }), nil
}

func (r *revision) readlink(ctx context.Context, e entry) (string, error) {
	target, err := r.blob(ctx, e)
	return string(target), err
}

func (r *revision) open(ctx context.Context, e entry) (io.ReadCloser, error) {
	content, err := r.blob(ctx, e)
	return io.NopCloser(bytes.NewReader(content)), err
}

func (r *revision) blob(ctx context.Context, e entry) ([]byte, error) {
	if e.size > maxBlob {
		return nil, fmt.Errorf("it is above the limit of %d MiB for a file of a revision", maxBlob>>20)
	}
	content, err := r.repo.Blob(ctx, e.version.name)
	if err != nil {
		return nil, errors.New("git cannot supply it, as happens in a partial clone") // git's words would name the object
	}
	return content, nil
}
