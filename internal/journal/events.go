package journal

import (
	"encoding/json"
	"fmt"

	"skillrun/engine"
	"skillrun/internal/store"
)

// Observe stores an event.
func (j *Journal) Observe(event engine.Event) {
	j.run.Append(encode(event))
}

// Replay folds the stored events of a run.
func Replay(s *store.Store, id string, observe func(engine.Event)) error {
	for encoded, err := range s.Events(id) {
		if err != nil {
			return err
		}
		var event engine.Event
		if err := json.Unmarshal(encoded, &event); err != nil {
			return fmt.Errorf("an event of run %s is damaged: %w", id, err)
		}
		observe(event)
	}
	return nil
}
