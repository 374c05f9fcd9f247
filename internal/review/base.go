package review

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"skillrun/internal/git"
)

// maxLinks ends a circle of symbolic links.
const maxLinks = 8

// baseFiles reads the rules of a review. They come from the base, so that a change
// cannot rewrite the rules it is judged by. One listing answers for any number of folders.
type baseFiles struct {
	repo *git.Repo
	id   string
	tree []git.Entry
}

func listBase(ctx context.Context, repo *git.Repo, id string) (baseFiles, error) {
	tree, err := repo.Tree(ctx, id)
	return baseFiles{repo, id, tree}, err
}

func treeEntry(tree []git.Entry, name string) (git.Entry, bool) {
	i, ok := slices.BinarySearchFunc(tree, name, func(e git.Entry, name string) int { return strings.Compare(e.Path, name) })
	if !ok {
		return git.Entry{}, false
	}
	return tree[i], true
}

// find returns the regular file that name leads to, through links that stay inside the repository.
func (b baseFiles) find(ctx context.Context, name string) (_ git.Entry, found bool, _ error) {
	for range maxLinks {
		entry, ok := treeEntry(b.tree, name)
		for dir := path.Dir(name); !ok && dir != "."; dir = path.Dir(dir) {
			entry, ok = treeEntry(b.tree, dir)
		}
		if !ok || entry.Kind != git.Symlink {
			return entry, entry.Path == name && entry.Kind == git.Regular, nil
		}
		target, err := b.read(ctx, entry)
		if err != nil || path.IsAbs(target) {
			return git.Entry{}, false, err
		}
		name = path.Join(path.Dir(entry.Path), target, name[len(entry.Path):])
	}
	return git.Entry{}, false, nil
}

// read returns a file's text, however it was saved, and nothing of a huge file.
func (b baseFiles) read(ctx context.Context, file git.Entry) (string, error) {
	if file.Huge() {
		return "", nil
	}
	content, err := b.repo.Blob(ctx, file.ID)
	if err != nil {
		return "", fmt.Errorf("%s: %w (in a partial clone, fetch it with `git show %.12s:%[1]s`)", pathText(file.Path), err, b.id)
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return blobText(content), err
}
