package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Kind says what an [Entry] is.
type Kind int

// The kinds of entry.
const (
	Regular   Kind = iota
	Symlink        // its blob holds the link's target
	Submodule      // its ID names a commit of another repository
)

func kindOf(mode string) Kind {
	switch mode {
	case "120000":
		return Symlink
	case "160000":
		return Submodule
	}
	return Regular
}

// An Entry is one file of a tree.
type Entry struct {
	Path string // from the root, with slashes
	ID   string
	Size int64 // 0 for a submodule, and for a blob that a partial clone lacks
	Kind Kind
}

// Tree lists every file of a commit or tree, sorted by path.
func (r *Repo) Tree(ctx context.Context, rev string) ([]Entry, error) {
	records, err := r.records(ctx, "ls-tree", "-r", "-z", "--long", "--full-tree", "--end-of-options", rev)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(records))
	for i, record := range records {
		about, path, _ := strings.Cut(record, "\t")
		fields := strings.Fields(about) // mode, type, id, size
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-tree printed %q", record)
		}
		size, _ := strconv.ParseInt(fields[3], 10, 64)
		entries[i] = Entry{Path: path, ID: fields[2], Size: size, Kind: kindOf(fields[0])}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return entries, nil
}

// WorkingFiles lists the tracked files and the untracked ones that are not
// ignored, from the root, with slashes and sorted. A tracked file may have been
// deleted from the disk, and a submodule or nested repository is one name.
func (r *Repo) WorkingFiles(ctx context.Context) ([]string, error) {
	paths, err := r.records(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for i, path := range paths {
		paths[i] = strings.TrimSuffix(path, "/")
	}
	slices.Sort(paths)
	return slices.Compact(paths), err // a file in conflict is listed once a side
}
