package review

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"skillrun/internal/sys/git"
	"skillrun/internal/text/plaintext"
)

// maxLinks ends a circle of symbolic links.
const maxLinks = 8

// A tree is the files of one side of a change. One listing answers for any number of names.
type tree struct {
	repo    *git.Repo
	id      string
	entries []git.Entry // sorted by path
}

func listTree(ctx context.Context, repo *git.Repo, id string) (tree, error) {
	entries, err := repo.Tree(ctx, id)
	return tree{repo, id, entries}, err
}

func (t tree) entry(name string) (git.Entry, bool) {
	i, ok := slices.BinarySearchFunc(t.entries, name, func(e git.Entry, name string) int { return strings.Compare(e.Path, name) })
	if !ok {
		return git.Entry{}, false
	}
	return t.entries[i], true
}

// follow reads the regular file that name leads to, through links that stay inside
// the repository. If there is none, it reads as empty.
func (t tree) follow(ctx context.Context, name string) (_ git.Entry, text string, _ error) {
	for range maxLinks {
		entry, ok := t.entry(name)
		for dir := path.Dir(name); !ok && dir != "."; dir = path.Dir(dir) {
			entry, ok = t.entry(dir)
		}
		if entry.Path == name && entry.Kind == git.Regular {
			text, err := t.read(ctx, entry)
			return entry, text, err
		}
		if entry.Kind != git.Symlink {
			break
		}
		target, err := t.read(ctx, entry)
		if err != nil || path.IsAbs(target) {
			return git.Entry{}, "", err
		}
		name = path.Join(path.Dir(entry.Path), target, name[len(entry.Path):])
	}
	return git.Entry{}, "", nil
}

// read returns a file's text, however it was saved, and nothing of a huge or binary file.
func (t tree) read(ctx context.Context, file git.Entry) (string, error) {
	if file.Huge() {
		return "", nil
	}
	content, err := t.repo.Blob(ctx, file.ID)
	if err != nil {
		return "", fmt.Errorf("%s: %w (in a partial clone, fetch it with `git show %.12s:%[1]s`)", pathText(file.Path), err, t.id)
	}
	v := newVersion(file, content)
	if v.binary() { // as an encrypted one is
		return "", nil
	}
	return blobText(plaintext.Decode(content)), nil
}
