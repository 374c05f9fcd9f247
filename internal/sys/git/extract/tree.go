package extract

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/sys/git"
	"skillrun/internal/sys/paths"
)

const (
	maxLinkSize = 4096
	maxHops     = 40
)

// A tree is a commit's files, and those that are wanted so far.
type tree struct {
	entries []git.Entry       // sorted by path
	links   map[string]string // what each link says
	targets map[string]string // where each wanted link ends up, as a path without links
	wanted  map[string]bool   // files and folders
}

func readTree(ctx context.Context, repo *git.Repo, commit string) (*tree, error) {
	entries, err := repo.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	t := &tree{entries: slices.DeleteFunc(entries, isOdd), links: map[string]string{}, targets: map[string]string{}, wanted: map[string]bool{}}
	for _, e := range t.entries {
		if e.Kind == git.Symlink {
			text, err := repo.Blob(ctx, e.ID)
			if err != nil {
				return nil, err
			}
			t.links[e.Path] = string(text)
		}
	}
	return t, nil
}

// isOdd reports whether an entry cannot be written safely, or at all.
func isOdd(e git.Entry) bool {
	_, err := filepath.Localize(e.Path)
	return err != nil || e.Kind == git.Submodule || e.Kind == git.Symlink && e.Size > maxLinkSize || paths.InGit(e.Path)
}

// choose returns the part's files and links, and all that those lead to, sorted by path.
func (t *tree) choose(part Part) []git.Entry {
	for _, e := range t.entries {
		for _, name := range part.Needs(e.Path) {
			t.want(name)
		}
	}
	for _, name := range part.Named {
		if target, ok := t.follow(name); ok {
			if _, isFile := t.search(target); isFile {
				t.want(path.Dir(target))
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(t.entries), func(e git.Entry) bool {
		return !t.wanted[e.Path] || e.Kind == git.Symlink && t.targets[e.Path] == ""
	})
}

// want marks a file, or all that a folder holds.
func (t *tree) want(name string) {
	if t.wanted[name] {
		return
	}
	t.wanted[name] = true
	if _, isLink := t.links[name]; isLink {
		if target, ok := t.follow(name); ok {
			t.targets[name] = target
			t.want(target)
		}
		return
	}
	prefix := strings.TrimPrefix(name+"/", "./")
	for i, _ := t.search(prefix); i < len(t.entries) && strings.HasPrefix(t.entries[i].Path, prefix); i++ {
		t.want(t.entries[i].Path)
	}
}

func (t *tree) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t.entries, name, func(e git.Entry, name string) int { return strings.Compare(e.Path, name) })
}

// follow resolves the links in a path, and marks each as wanted. It fails for a path that leaves the tree.
func (t *tree) follow(name string) (string, bool) {
	at, rest := ".", strings.Split(name, "/")
	for hops := 0; len(rest) > 0; {
		next := path.Join(at, rest[0])
		text, isLink := t.links[next]
		rest = rest[1:]
		switch {
		case !filepath.IsLocal(next) || path.IsAbs(text) || hops > maxHops:
			return "", false
		case isLink:
			t.want(next)
			rest, hops = append(strings.Split(text, "/"), rest...), hops+1
		default:
			at = next
		}
	}
	return at, true
}
