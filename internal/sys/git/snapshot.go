package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// What a snapshot holds in place of the files that it does not copy.
const (
	standIn         = "This file is too large to be copied into a snapshot.\n" // a nested repository points to it too
	withheldStandIn = "This file is withheld.\n"
	lfsStandIn      = "version https://git-lfs.github.com/spec/v1\noid sha256:0000000000000000000000000000000000000000000000000000000000000000\nsize 0\n"
)

// A Snapshot is uncommitted work, stored as a tree.
type Snapshot struct {
	Tree      string
	Encrypted map[string]string // the filter of each file that was left out for it
}

// SnapshotIndex stores what is staged, except for the changes to files that are [Repo.Encrypted].
func (r *Repo) SnapshotIndex(ctx context.Context) (s Snapshot, err error) {
	s.Tree, err = r.snapshot(ctx, func(g runner) error {
		conflicts, err := g.records(ctx, "ls-files", "-z", "--unmerged")
		if len(conflicts) > 0 {
			_, path, _ := strings.Cut(conflicts[0], "\t")
			return fmt.Errorf("%s is in conflict, so nothing is staged for it: resolve the conflicts and `git add` the files", path)
		}
		if err != nil {
			return err
		}
		s.Encrypted, err = r.hideEncrypted(ctx, g)
		return err
	})
	return s, err
}

// SnapshotWorkTree stores the work tree, with its untracked files but not the ignored ones. It leaves out what
// has changed in a file that is secret, or that is [Repo.Encrypted] now or was at base, and runs no filter.
func (r *Repo) SnapshotWorkTree(ctx context.Context, base string, secret func(path string) bool) (s Snapshot, err error) {
	s.Tree, err = r.snapshot(ctx, func(g runner) (err error) {
		s.Encrypted, err = r.stageAll(ctx, g, base, secret)
		return err
	})
	return s, err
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

// stageAll is "git add --all" in g's index, except that add would store files of any size or
// secrecy, fail on a nested repository without commits, and run git inside submodules, whose
// settings are not disarmed. It returns the filters of the encrypted files that it left out.
func (r *Repo) stageAll(ctx context.Context, g runner, base string, secret func(string) bool) (map[string]string, error) {
	changes, err := g.status(ctx, "all")
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	filters, stamps, err := r.workFilters(ctx, changes, base)
	if err != nil {
		return nil, err
	}
	encrypted := map[string]string{}
	var standIns []replacement
	var files strings.Builder
	for _, c := range changes {
		filter := filters[c.path]
		info, err := os.Lstat(filepath.Join(g.dir, c.path))
		regular := err == nil && info.Mode().IsRegular()
		conflict := c.staged == 'U' || c.staged == 'D'
		switch {
		case c.unstaged == 'D' && !conflict:
			standIns = append(standIns, replacement{"0", standIn, c.path})
		case c.nested:
			standIns = append(standIns, replacement{"160000", standIn, c.path})
		case c.staged == ' ' && stamps[c.path] == g.stampOnDisk(c.path): // only its filter makes it differ
		case regular && encrypting(filter):
			encrypted[c.path] = filter
			standIns = append(standIns, replacement{"100644", withheldStandIn, c.path})
		case c.unstaged == ' ': // as staged
		case regular && secret(c.path):
			standIns = append(standIns, replacement{"100644", withheldStandIn, c.path})
		case regular && filter == lfsFilter:
			standIns = append(standIns, replacement{"100644", lfsStandIn, c.path})
		case regular && info.Size() > MaxFileSize:
			standIns = append(standIns, replacement{"100644", standIn, c.path})
		default:
			files.WriteString(c.path + "\x00")
		}
	}
	if err := g.replace(ctx, standIns); err != nil {
		return nil, err
	}
	_, err = g.given(files.String()).run(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
	return encrypted, err
}

// hideEncrypted leaves the staged changes of encrypted files out of g's index. They
// are in the clear if the filter was removed, or was not defined yet, when they were staged.
func (r *Repo) hideEncrypted(ctx context.Context, g runner) (map[string]string, error) {
	changes, err := g.status(ctx, "no")
	if err != nil {
		return nil, err
	}
	filters, _, err := r.workFilters(ctx, changes, "")
	if err != nil {
		return nil, err
	}
	encrypted := map[string]string{}
	var standIns []replacement
	for _, c := range changes {
		if filter := filters[c.path]; encrypting(filter) && c.staged != ' ' && c.staged != 'D' {
			encrypted[c.path] = filter
			standIns = append(standIns, replacement{"100644", withheldStandIn, c.path})
		}
	}
	return encrypted, g.replace(ctx, standIns)
}

// A replacement is an entry of the index that does not come from a file. The mode "0" removes it.
type replacement struct{ mode, content, path string }

func (g runner) replace(ctx context.Context, replacements []replacement) (err error) {
	if len(replacements) == 0 {
		return nil
	}
	ids := map[string]string{}
	var entries strings.Builder
	for _, r := range replacements {
		if ids[r.content] == "" {
			if ids[r.content], err = g.store(ctx, r.content); err != nil {
				return err
			}
		}
		fmt.Fprintf(&entries, "%s %s\t%s\x00", r.mode, ids[r.content], r.path)
	}
	_, err = g.given(entries.String()).run(ctx, "update-index", "-z", "--index-info")
	return err
}

// store writes a blob and returns its id.
func (g runner) store(ctx context.Context, content string) (string, error) {
	return g.given(content).run(ctx, "hash-object", "--stdin", "-w")
}

// EmptyTree returns the id of the tree with no files.
func (r *Repo) EmptyTree(ctx context.Context) (string, error) {
	return r.run(ctx, "hash-object", "--stdin", "-t", "tree")
}
