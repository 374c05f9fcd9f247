package review

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"skillrun/internal/sys/git"
)

// maxIndexes is for a batch, whose changes are reviewed side by side.
const maxIndexes = 8

// A Surveyor gathers what stands around the groups of changes in one repository. What does not depend on the
// group is worked out once for each change. It is safe for concurrent use.
type Surveyor struct {
	Dir string // a folder of the repository

	mu      sync.Mutex
	indexes []*changeIndex // the newest last
}

// A changeIndex is what all groups of a change share. No rule about what may reach a model has shaped it.
type changeIndex struct {
	base, head tree
	ignored    ignoreRules
	same       []git.Entry // the unchanged files, without links and without lock, minified and encrypted files
	changed    int         // how many of the head's files are not as in the base
	defined    sync.Map    // the names that an unchanged file defines, by its path
}

func (v *Surveyor) index(ctx context.Context, repo *git.Repo, base, head string) (*changeIndex, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if i := slices.IndexFunc(v.indexes, func(x *changeIndex) bool { return x.base.id == base && x.head.id == head }); i >= 0 {
		return v.indexes[i], nil
	}
	if !git.IsID(base) || !git.IsID(head) {
		return nil, ErrNoChange
	}
	files, err := listTree(ctx, repo, head)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrNoChange, err)
	}
	c, err := newCollector(ctx, repo, Change{Base: base, Head: head})
	if err != nil {
		return nil, err
	}
	x := &changeIndex{base: c.base, head: files, ignored: c.ignored}
	var same []git.Delta
	for _, e := range files.Listing {
		if old, _ := c.base.Find(e.Path); old.ID != e.ID {
			x.changed++
		} else if e.Kind == git.Regular && !isLockFile(e) && !minifiedName().MatchString(e.Path) {
			same = append(same, git.Delta{Old: e, New: e})
		}
	}
	filters, err := c.encryptingFilters(ctx, same)
	if err != nil {
		return nil, err
	}
	for _, d := range same {
		if filters[d.Path()] == "" {
			x.same = append(x.same, d.New)
		}
	}
	v.indexes = append(v.indexes[max(0, len(v.indexes)-maxIndexes+1):], x)
	return x, nil
}
