package tool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"skillrun/internal/git"
	"skillrun/internal/permit"
)

// maxBlob is the largest file of a revision that can be read. Git hands one over whole.
const maxBlob = 64 << 20

// A revision is a commit or tree.
type revision struct {
	repo    *git.Repo
	entries []entry // sorted; a submodule is the only folder among them
}

var objectID = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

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
	if !objectID.MatchString(id) { // a name can move during a run
		out, err := repo.Run(ctx, "rev-parse", "--verify", "--end-of-options", at)
		if err != nil {
			return nil, failure(err)
		}
		id = string(bytes.TrimSpace(out))
	}
	return w.revisions.get(id, func() (*revision, error) {
		listed, err := repo.Tree(ctx, id)
		if err != nil {
			return nil, failure(err)
		}
		kinds := map[git.Kind]fs.FileMode{git.Symlink: fs.ModeSymlink, git.Submodule: fs.ModeDir}
		r := &revision{repo, make([]entry, 0, len(listed))}
		for _, e := range listed {
			if !slices.ContainsFunc(strings.Split(e.Path, "/"), permit.IsGit) {
				r.entries = append(r.entries, entry{e.Path, kinds[e.Kind], e.Size, version{name: e.ID}})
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

func (r *revision) lstat(_ context.Context, name string) (entry, error) {
	if i, found := search(r.entries, name, entryName); found {
		if r.entries[i].kind == fs.ModeDir {
			return entry{}, errors.New("the files of a submodule are not part of this revision")
		}
		return r.entries[i], nil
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
