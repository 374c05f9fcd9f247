package git

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"skillrun/internal/text/lazy"
)

// A pending is a path that differs between HEAD, the index and the work tree.
type pending struct {
	path             string
	staged, unstaged byte // the two letters of git status
	nested           bool // it is a repository of its own
}

func (g runner) status(ctx context.Context, untracked string) ([]pending, error) {
	records, err := g.records(ctx, "status", "--porcelain", "-z", "--untracked-files="+untracked, "--ignore-submodules=dirty", "--no-renames")
	changes := make([]pending, len(records))
	for i, record := range records {
		path, nested := strings.CutSuffix(record[3:], "/")
		changes[i] = pending{path, record[0], record[1], nested}
	}
	return changes, err
}

func pathsOf(changes []pending) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.path
	}
	return paths
}

// A stamp is a file's size and time, which tell that nobody has written to it.
type stamp string

func (g runner) stampOnDisk(name string) stamp {
	info, err := os.Lstat(filepath.Join(g.dir, name))
	if err != nil {
		return "absent"
	}
	return stamp(fmt.Sprintf("%d:%d %d", info.ModTime().Unix(), info.ModTime().Nanosecond(), uint32(info.Size())))
}

// stamps returns what the index remembers of the files that have a filter. Git compares the content of a
// file that is as young as the index, as in a fresh clone, and without the filter that always differs.
func (g runner) stamps(ctx context.Context, filters map[string]string) (map[string]stamp, error) {
	stamps := map[string]stamp{}
	if len(filters) == 0 {
		return stamps, nil
	}
	out, err := g.run(ctx, "ls-files", "-z", "--debug")
	for _, m := range indexEntry().FindAllStringSubmatch(out, -1) {
		if filters[m[1]] != "" {
			stamps[m[1]] = stamp(m[2] + " " + m[3])
		}
	}
	return stamps, err
}

var indexEntry = lazy.Regexp(`([^\x00]+)\x00  ctime: .*\n  mtime: (\S+)\n.*\n.*\n  size: (\d+).*\n?`)

// workFilters maps the changed paths that are encrypted or in Git LFS to their filter's name, and to their stamp in the index.
func (r *Repo) workFilters(ctx context.Context, changes []pending, base string) (map[string]string, map[string]stamp, error) {
	paths := pathsOf(changes)
	large, lfsErr := r.filtered(ctx, paths, func(filter string) bool { return filter == lfsFilter })
	encrypted, err := r.Encrypted(ctx, paths, base)
	if err := cmp.Or(lfsErr, err); err != nil {
		return nil, nil, err
	}
	filters := map[string]string{}
	maps.Copy(filters, large)
	maps.Copy(filters, encrypted)
	stamps, err := r.stamps(ctx, filters)
	if err != nil {
		return nil, nil, err
	}
	return filters, stamps, r.followMoves(ctx, changes, filters, stamps)
}

// followMoves gives its filter to each encrypted file that was moved to where it has none. Such a file is
// new, and has the name, the stamp or the staged content of one that has gone.
func (r *Repo) followMoves(ctx context.Context, changes []pending, filters map[string]string, stamps map[string]stamp) error {
	names, stamped, gone := map[string]string{}, map[stamp]string{}, false
	for _, c := range changes {
		if filter := filters[c.path]; encrypting(filter) && (c.staged == 'D' || c.unstaged == 'D') {
			names[path.Base(c.path)], stamped[stamps[c.path]], gone = filter, filter, gone || c.staged == 'D'
		}
	}
	if len(names) == 0 {
		return nil
	}
	for _, c := range changes {
		if c.staged == '?' || c.staged == 'A' || c.unstaged == 'A' {
			if filter := cmp.Or(names[path.Base(c.path)], stamped[r.stampOnDisk(c.path)]); filter != "" {
				filters[c.path] = filter
			}
		}
	}
	if !gone {
		return nil
	}
	renames, err := r.records(ctx, "diff-index", "--cached", "-z", "--name-status", "-M100%", "--diff-filter=R", "HEAD", "--")
	for ; len(renames) >= 3; renames = renames[3:] { // a status and two paths
		if filter := filters[renames[1]]; encrypting(filter) {
			filters[renames[2]] = filter
		}
	}
	return err
}
