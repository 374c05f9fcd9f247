package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// standIn is what a snapshot holds in place of a huge file, or points to in
// place of a nested repository.
const standIn = "This file is too large to be copied into a snapshot.\n"

// SnapshotIndex stores what is staged as a tree and returns the tree's id.
func (r *Repo) SnapshotIndex(ctx context.Context) (string, error) {
	return r.snapshot(ctx, func(g runner) error {
		conflicts, err := g.records(ctx, "ls-files", "-z", "--unmerged")
		if len(conflicts) > 0 {
			_, path, _ := strings.Cut(conflicts[0], "\t")
			return fmt.Errorf("%s is in conflict, so nothing is staged for it: resolve the conflicts and `git add` the files", path)
		}
		return err
	})
}

// SnapshotWorkTree stores the work tree, with its untracked files but not the
// ignored ones, as a tree and returns the tree's id. No filter is applied.
func (r *Repo) SnapshotWorkTree(ctx context.Context) (string, error) {
	return r.snapshot(ctx, func(g runner) error { return g.stageAll(ctx) })
}

// snapshot writes a tree from a copy of the index. All that it leaves behind is
// unreferenced objects, which git collects in time.
func (r *Repo) snapshot(ctx context.Context, prepare func(runner) error) (string, error) {
	index, err := r.path(ctx, "index")
	if err != nil {
		return "", err
	}
	g, remove, err := r.withOwnIndex()
	if err != nil {
		return "", err
	}
	defer remove()
	if err := copyIndex(index, g.index); err != nil {
		return "", err
	}
	if err := prepare(g); err != nil {
		return "", err
	}
	return g.run(ctx, "write-tree")
}

// withOwnIndex returns a runner whose index is a temporary file, as yet absent.
func (g runner) withOwnIndex() (_ runner, remove func(), _ error) {
	dir, err := os.MkdirTemp("", "skillrun-index-")
	g.index = filepath.Join(dir, "index")
	return g, func() { os.RemoveAll(dir) }, err
}

// copyIndex keeps the file's time, by which git tells which entries it may trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing was ever staged
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// stageAll is "git add --all", except that add would store files of any size,
// fail on a nested repository without commits, and run git inside submodules,
// whose settings are not disarmed.
func (g runner) stageAll(ctx context.Context) error {
	status, err := g.records(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=dirty", "--no-renames")
	if err != nil {
		return err
	}
	status = slices.DeleteFunc(status, func(record string) bool { return record[1] == ' ' }) // as staged
	if len(status) == 0 {
		return nil
	}
	id, err := g.given(standIn).run(ctx, "hash-object", "--stdin", "-w")
	if err != nil {
		return err
	}
	var entries, files strings.Builder
	for _, record := range status {
		path, nested := strings.CutSuffix(record[3:], "/")
		info, err := os.Lstat(filepath.Join(g.dir, path))
		conflict := record[0] == 'U' || record[0] == 'D'
		switch {
		case record[1] == 'D' && !conflict:
			fmt.Fprintf(&entries, "0 %s\t%s\x00", id, path)
		case nested:
			fmt.Fprintf(&entries, "160000 %s\t%s\x00", id, path)
		case err == nil && info.Size() > MaxFileSize:
			fmt.Fprintf(&entries, "100644 %s\t%s\x00", id, path)
		default:
			files.WriteString(path + "\x00")
		}
	}
	if _, err := g.given(entries.String()).run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	_, err = g.given(files.String()).run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return err
}

// EmptyTree returns the id of the tree with no files.
func (r *Repo) EmptyTree(ctx context.Context) (string, error) {
	return r.run(ctx, "hash-object", "--stdin", "-t", "tree")
}
