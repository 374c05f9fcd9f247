package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"skillrun/internal/text/lazy"
)

// A statusEntry is a path that differs between HEAD, the index and the work tree.
type statusEntry struct {
	path             string
	staged, unstaged byte   // the two letters of git status
	nested           bool   // it is a repository of its own
	filter           string // as [Repo.workFilters] gives it, or that of the encrypted file that was moved here
	indexed          stamp  // set only for a file with a filter
}

// status lists the paths that differ in g's index or the work tree. Untracked is "all" or "no".
func (r *Repo) status(ctx context.Context, g runner, untracked, base string) ([]statusEntry, error) {
	records, err := g.records(ctx, "status", "--porcelain", "-z", "--untracked-files="+untracked, "--ignore-submodules=dirty", "--no-renames")
	if err != nil || len(records) == 0 {
		return nil, err
	}
	changes, paths := make([]statusEntry, len(records)), make([]string, len(records))
	for i, record := range records {
		path, nested := strings.CutSuffix(record[3:], "/")
		changes[i], paths[i] = statusEntry{path: path, staged: record[0], unstaged: record[1], nested: nested}, path
	}
	filters, err := r.workFilters(ctx, paths, base)
	if err != nil || len(filters) == 0 {
		return changes, err
	}
	stamps, stampsErr := g.stamps(ctx, filters)
	err = g.followMoves(ctx, changes, filters, stamps)
	for i, c := range changes {
		changes[i].filter, changes[i].indexed = filters[c.path], stamps[c.path]
	}
	return changes, cmp.Or(stampsErr, err)
}

// A stamp is a file's time and size. While it stays the same, nobody has written to the file.
type stamp string

func (g runner) stampOnDisk(name string) stamp {
	info, err := os.Lstat(filepath.Join(g.dir, name))
	if err != nil {
		return "absent"
	}
	return stamp(fmt.Sprintf("%d:%d %d", info.ModTime().Unix(), info.ModTime().Nanosecond(), uint32(info.Size())))
}

var indexEntry = lazy.Regexp(`([^\x00]+)\x00  ctime: .*\n  mtime: (\S+)\n.*\n.*\n  size: (\d+).*\n?`)

// stamps returns what the index remembers of the files that have a filter. Git compares the content of a
// file that is as young as the index, as in a fresh clone, and without the filter that always differs.
func (g runner) stamps(ctx context.Context, filters map[string]string) (map[string]stamp, error) {
	stamps := map[string]stamp{}
	out, err := g.Run(ctx, "ls-files", "-z", "--debug")
	for _, m := range indexEntry().FindAllStringSubmatch(out, -1) {
		if filters[m[1]] != "" {
			stamps[m[1]] = stamp(m[2] + " " + m[3])
		}
	}
	return stamps, err
}

// followMoves adds to filters each encrypted file that was moved to where it has none. Such a file is
// new, and has the name, the stamp or the staged content of one that has gone.
func (g runner) followMoves(ctx context.Context, changes []statusEntry, filters map[string]string, stamps map[string]stamp) error {
	byName, byStamp, removalStaged := map[string]string{}, map[stamp]string{}, false
	for _, c := range changes {
		if filter := filters[c.path]; encrypting(filter) && (c.staged == 'D' || c.unstaged == 'D') {
			byName[path.Base(c.path)], byStamp[stamps[c.path]] = filter, filter
			removalStaged = removalStaged || c.staged == 'D'
		}
	}
	for _, c := range changes {
		if len(byName) > 0 && (c.staged == '?' || c.staged == 'A' || c.unstaged == 'A') {
			filters[c.path] = cmp.Or(byName[path.Base(c.path)], byStamp[g.stampOnDisk(c.path)], filters[c.path])
		}
	}
	if !removalStaged {
		return nil
	}
	renames, err := g.records(ctx, "diff-index", "--cached", "-z", "--name-status", "-M100%", "--diff-filter=R", "HEAD", "--")
	for ; len(renames) >= 3; renames = renames[3:] { // a status and two paths
		if filter := filters[renames[1]]; encrypting(filter) {
			filters[renames[2]] = filter
		}
	}
	return err
}
