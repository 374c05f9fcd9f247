package journal

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/term"
)

// The bytes that are kept of a value that no task gave. Such a value is made of
// others, so whole ones would store the same diff again for each item and group.
const (
	roomForValue = 32 << 10
	roomInLoop   = 1 << 10
)

// abridged is what is stored of an event's value. That of a task is left out, as its entry has it.
func abridged(event engine.Event) any {
	if items, ok := event.Value.([]any); ok && event.Kind == engine.FannedOut {
		const mostNames, longestName = 10_000, 100
		names := make([]any, min(len(items), mostNames))
		for i := range names {
			names[i] = term.Cut(shape.NameOf(items[i]), longestName)
		}
		return names
	}
	if kind := ir.Kind(event.Step); event.Kind != engine.Filled && kind != ir.Value && kind != ir.Group && kind != ir.Skill {
		return nil
	}
	left := room(roomForValue)
	if ir.InItem(event.Path) {
		left = roomInLoop
	}
	return left.abridge(event.Value)
}

// room is the number of bytes that a value may still take.
type room int

// abridge copies as much of a value as fits, and says in its place what does not.
func (r *room) abridge(value any) any {
	const overhead, shortText = 4, 80
	*r -= overhead
	switch value := value.(type) {
	case string:
		if most := max(int(*r)/2, shortText); len(value) > max(int(*r), shortText) {
			*r -= room(most)
			return strings.ToValidUTF8(value[:most], "") + notStored(len(value)-most)
		}
		*r -= room(len(value))
	case []any:
		list := []any{}
		for i, item := range value {
			if *r <= 0 {
				return append(list, notStored(len(value)-i))
			}
			list = append(list, r.abridge(item))
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for i, key := range slices.Sorted(maps.Keys(value)) {
			if *r -= room(len(key)); *r <= 0 {
				object["…"] = notStored(len(value) - i)
				break
			}
			object[key] = r.abridge(value[key])
		}
		return object
	}
	return value
}

func notStored(count int) string { return fmt.Sprintf("… (%d more, not stored)", count) }
