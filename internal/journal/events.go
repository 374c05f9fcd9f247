package journal

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/store"
	"skillrun/planner"
)

// A storedEvent is an event with as much of its value as is worth keeping.
type storedEvent struct {
	engine.Event
	Kept Exact `json:"value,omitzero"`
}

// The bytes that are kept of a value that no task gave. Such a value is made of
// others, so whole ones would store the same diff again for each item and group.
const (
	roomForValue = 32 << 10
	roomInLoop   = 1 << 10
)

// Observe stores an event.
func (j *Journal) Observe(event engine.Event) { Append(j.run, event) }

// Append stores an event of a run. A task's value is left out, as [Results] has it, and any other is abridged.
func Append(run *store.Run, event engine.Event) {
	stored := storedEvent{Event: event}
	if kind := planner.Kind(event.Step); kind == planner.Value || kind == planner.Group || kind == planner.Skill {
		left := room(roomForValue)
		if strings.Contains(event.Path, "[") {
			left = roomInLoop
		}
		stored.Kept.Value = left.abridge(event.Value)
	}
	run.Append(encode(stored))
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

// Replay folds the stored events of a run.
func Replay(s *store.Store, id string, observe func(engine.Event)) error {
	for encoded, err := range s.Events(id) {
		if err != nil {
			return err
		}
		var stored storedEvent
		if err := json.Unmarshal(encoded, &stored); err != nil {
			return fmt.Errorf("an event of run %s is damaged: %w", id, err)
		}
		stored.Value = stored.Kept.Value
		observe(stored.Event)
	}
	return nil
}

// Results returns what the last task at each wanted path gave: nil if it failed or was cut off.
func Results(s *store.Store, id string, wanted func(path string) bool) (map[string]any, error) {
	entries, err := s.Entries(id)
	if err != nil {
		return nil, err
	}
	results := map[string]any{}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Key, taskPrefix) || !wanted(entry.Path) {
			continue
		}
		var o outcome
		if entry.Value != nil {
			if err := json.Unmarshal(entry.Value, &o); err != nil {
				return nil, fmt.Errorf("the result of %s in run %s is damaged: %w", entry.Path, id, err)
			}
		}
		results[entry.Path] = o.Value.Value
	}
	return results, nil
}
