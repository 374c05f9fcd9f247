package journal

import (
	"encoding/json"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/store"
)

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

// Reopen takes a stored run up again. One that was cut off goes on as if it had not been, with
// its failures as they were. One that came to its end gets another try at what went wrong: at
// the failures that ended it or, if there were none, at those that it went on past.
func Reopen(s *store.Store, info store.Info) (*store.Run, error) {
	run, err := s.Resume(info.ID)
	if status := engine.Status(info.Status); err != nil || status == engine.Interrupted || status == engine.Paused {
		return run, err
	}
	failed, excused := map[string]bool{}, map[string]bool{}
	err = Replay(s, info.ID, func(e engine.Event) {
		if e.Kind == engine.StepFinished && (e.Status == engine.Failed || failed[e.Path]) {
			failed[e.Path], excused[e.Path] = e.Status == engine.Failed, e.Excused
		}
	})
	if err == nil {
		err = run.Forget(func(entry store.Entry) bool {
			step := entry.Path
			if i := strings.LastIndexByte(step, '!'); i >= 0 {
				step = step[:i]
			}
			// What an agent did stays done, and what was cut off stays in doubt. So does what
			// failed for a delegate, or in a round, since the run has moved on from there.
			if !failed[step] || entry.State == store.Started || strings.HasPrefix(entry.Key, actPrefix) || strings.Contains(step, "/") {
				return false
			}
			outer := excuser(step, excused)
			return outer == "" || info.Status != string(engine.Failed) && (!strings.Contains(step, "#") || failed[loopOf(step)])
		})
	}
	if err != nil {
		_ = run.End(info.Status, info.Error, info.Result, info.Usage) // as it was; the first error is the one to tell
		return nil, err
	}
	return run, nil
}

// excuser returns the path of the step at or around path that the run went on past, or "".
func excuser(path string, excused map[string]bool) string {
	for path != "" && !excused[path] {
		path = path[:max(0, strings.LastIndexAny(path, ".[#"))]
	}
	return path
}

func loopOf(path string) string { return path[:strings.LastIndexByte(path, '#')] }
