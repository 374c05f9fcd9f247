package journal

import (
	"bytes"
	"encoding/json"
	"fmt"

	"skillrun/engine"
	"skillrun/internal/run/store"
)

// A storedEvent is an event with as much of its value as is worth keeping.
type storedEvent struct {
	engine.Event
	Stored any `json:"value,omitempty"`
}

// Append stores an event of a run. Of its value it keeps a part: the names of a fan-out's items, the
// start of what a step computed, and nothing of what a task gave, which [Results] has.
func Append(run *store.Run, event engine.Event) {
	run.Append(encode(storedEvent{event, storedValue(event)}))
}

// Replay calls observe with the stored events of a run. Their values are only for showing: see [Append].
func Replay(s *store.Store, id string, observe func(engine.Event)) error {
	for encoded, err := range s.Events(id) {
		if err != nil {
			return err
		}
		var stored storedEvent
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		if err := decoder.Decode(&stored); err != nil {
			return fmt.Errorf("an event of run %s is damaged: %w", id, err)
		}
		stored.Value = stored.Stored
		observe(stored.Event)
	}
	return nil
}
