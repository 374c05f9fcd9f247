package engine

import (
	"slices"
	"sync"
)

// An Item is one item of a `for`, known by its value, where a path has only its index.
type Item struct {
	list  func() itemIDs
	index int
	outer *Item
}

// itemIDs has the ids of a list's items, in order and as a set.
type itemIDs struct {
	inOrder []string
	set     map[string]bool
}

// lazyIDs hashes a list's items when they are first asked for. Equal ones are numbered.
func lazyIDs(items []any) func() itemIDs {
	return sync.OnceValue(func() itemIDs {
		ids, alike := itemIDs{set: map[string]bool{}}, map[string]int{}
		for _, item := range items {
			name := shortHash(item)
			alike[name]++
			id := shortHash(name, alike[name])
			ids.inOrder, ids.set[id] = append(ids.inOrder, id), true
		}
		return ids
	})
}

// ID is the same wherever the item stands in its list.
func (i Item) ID() string { return i.list().inOrder[i.index] }

// ListHas reports whether the item's list has one with that ID.
func (i Item) ListHas(id string) bool { return i.list().set[id] }

// Items returns the items that a task lies in, the outermost first. A task that was read from JSON has none.
func (t *Task) Items() (items []Item) {
	for item := t.item; item != nil; item = item.outer {
		items = append(items, *item)
	}
	slices.Reverse(items)
	return items
}
