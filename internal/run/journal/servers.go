package journal

import (
	"encoding/json"
	"slices"
	"sync"

	"skillrun/internal/run/store"
)

// servers are those that a run has asked, by the hashes of their addresses.
type servers struct {
	run     *store.Run
	earlier []string // before this resume

	mu  sync.Mutex
	all []string
}

func recallServers(run *store.Run) *servers {
	s := &servers{run: run}
	if entry, found, _ := run.Recall(serversKey); found { // a task's own recall reports a store that cannot be read
		_ = json.Unmarshal(entry.Value, &s.earlier) // without them, calls are only asked again
	}
	s.all = slices.Clone(s.earlier)
	return s
}

func (s *servers) add(server string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.all, server) {
		s.all = append(s.all, server)
		s.run.Note(store.Entry{Key: serversKey, State: store.Done, Value: encode(s.all)})
	}
}
