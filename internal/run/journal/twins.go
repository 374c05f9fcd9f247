package journal

import (
	"encoding/json"
	"strconv"
	"sync"

	"skillrun/internal/run/store"
)

// twins numbers the prompts that open alike: identical items, rounds and attempts. The
// numbers are stored, since after a crash the prompts may come in another order, and one
// that was cut off must not be handed the answer of a twin that had finished.
type twins struct {
	run     *store.Run
	resumed bool

	mu      sync.Mutex
	next    map[uint64]int // by the digest of an opening
	claimed map[string]int // by task, from before a resume
}

// digest is the start of a hash in hex. It takes an eighth of the memory, which each prompt of a run keeps.
func digest(hash string) uint64 {
	n, _ := strconv.ParseUint(hash[:16], 16, 64)
	return n
}

func twinName(opening string, ordinal int) string { return opening + "-" + strconv.Itoa(ordinal) }

// name tells a task from its twins.
func (t *twins) name(opening, task string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, seen := t.next[digest(opening)]; t.resumed && !seen {
		t.recall(opening)
	}
	if ordinal, ok := t.claimed[task]; ok {
		return twinName(opening, ordinal)
	}
	name := twinName(opening, t.next[digest(opening)])
	t.next[digest(opening)]++
	t.run.Note(store.Entry{Key: twinPrefix + name, State: store.Done, Value: encode(task)})
	return name
}

func (t *twins) recall(opening string) {
	for ordinal := 0; ; ordinal++ {
		var task string
		entry, found, _ := t.run.Recall(twinPrefix + twinName(opening, ordinal)) // the task's own recall reports a store that cannot be read
		if !found || json.Unmarshal(entry.Value, &task) != nil {
			t.next[digest(opening)] = ordinal
			return
		}
		t.claimed[task] = ordinal
	}
}
