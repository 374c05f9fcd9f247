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

// These are the most bytes that are stored of a value that no task gave. Such a value is made of
// others, so whole ones would store the same diff again for each item and group.
const (
	maxValueBytes       = 32 << 10
	maxValueBytesInLoop = 1 << 10
)

// storedValue returns what is stored of an event's value. That of a task is left out, as its entry has it.
func storedValue(event engine.Event) any {
	if items, ok := event.Value.([]any); ok && event.Kind == engine.FannedOut {
		const maxNames, maxName = 10_000, 100
		names := make([]any, min(len(items), maxNames))
		for i := range names {
			names[i] = term.Cut(shape.NameOf(items[i]), maxName)
		}
		return names
	}
	if kind := ir.Kind(event.Step); event.Kind != engine.Filled && kind != ir.Value && kind != ir.Group && kind != ir.Skill && kind != ir.Apply {
		return nil
	}
	left := byteBudget(maxValueBytes)
	if ir.InItem(event.Path) {
		left = maxValueBytesInLoop
	}
	return left.truncate(event.Value)
}

// A byteBudget is the number of bytes that a value may still take.
type byteBudget int

// truncate copies as much of a value as fits, and says in its place what does not.
func (b *byteBudget) truncate(value any) any {
	const overhead, shortText = 4, 80
	*b -= overhead
	switch value := value.(type) {
	case string:
		if limit := max(int(*b)/2, shortText); len(value) > max(int(*b), shortText) {
			*b -= byteBudget(limit)
			return strings.ToValidUTF8(value[:limit], "") + notStored(len(value)-limit)
		}
		*b -= byteBudget(len(value))
	case []any:
		list := []any{}
		for i, item := range value {
			if *b <= 0 {
				return append(list, notStored(len(value)-i))
			}
			list = append(list, b.truncate(item))
		}
		return list
	case map[string]any:
		object := map[string]any{}
		for i, key := range slices.Sorted(maps.Keys(value)) {
			if *b -= byteBudget(len(key)); *b <= 0 {
				object["…"] = notStored(len(value) - i)
				break
			}
			object[key] = b.truncate(value[key])
		}
		return object
	}
	return value
}

func notStored(count int) string { return fmt.Sprintf("… (%d more, not stored)", count) }
