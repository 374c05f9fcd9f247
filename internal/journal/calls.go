package journal

import (
	"bytes"
	"encoding/json"
	"strconv"
	"sync"

	"skillrun/engine"
	"skillrun/internal/store"
)

// scratchMark stands for the scratch folder in stored calls, as each run has its own.
var scratchMark = []byte(`\u0000scratch\u0000`)

// Reply returns the reply to a model request, which ask gets unless a stored call has it.
// Its key is the whole request and the prompt's ordinal, so five votes on one question are five calls.
func (j *Journal) Reply(job *engine.Job, request []byte, shared bool, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	id, scratch := j.identity(job), bytes.Trim(encode(job.Scratch), `"`)
	swap := func(data, old, replacement []byte) []byte {
		if job.Scratch == "" || !bytes.Contains(data, old) {
			return data
		}
		return bytes.ReplaceAll(data, old, replacement)
	}
	key := hash(swap(request, scratch, scratchMark), []byte(strconv.Itoa(id.ordinal)))
	if shared = shared && !j.options.NoCache; shared || j.options.Resumed {
		// A store that cannot be read serves nothing, and tells of it at the end of the run.
		if reply, found, _ := j.run.Call(key, id.key, shared); found {
			return swap(reply, scratchMark, scratch), true, nil
		}
	}
	reply, err := ask()
	if err == nil {
		j.run.SaveCall(key, id.key, swap(reply, scratch, scratchMark))
	}
	return reply, false, err
}

// Spoil keeps the calls of a job's attempt from ever being served.
func (j *Journal) Spoil(job *engine.Job) { j.run.Spoil(j.identity(job).key) }

// twins numbers the prompts that open alike: identical items, rounds and attempts. The
// numbers are stored, since after a crash the prompts may come in another order, and one
// that was cut off must not be handed the answer of a twin that had finished.
type twins struct {
	run     *store.Run
	resumed bool

	mu      sync.Mutex
	next    map[string]int // by content
	claimed map[string]int // by task, from before a resume
}

const twinPrefix = "twin-"

func (t *twins) ordinal(content, task string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := func(ordinal int) string { return twinPrefix + content + "-" + strconv.Itoa(ordinal) }
	next, seen := t.next[content]
	for ; t.resumed && !seen; next++ {
		entry, found, _ := t.run.Recall(key(next)) // the task's own recall reports a store that cannot be read
		if !found {
			break
		}
		t.claimed[string(entry.Value)] = next
	}
	owner := encode(task)
	if ordinal, ok := t.claimed[string(owner)]; ok {
		t.next[content] = next
		return ordinal
	}
	t.next[content] = next + 1
	t.run.Note(store.Entry{Key: key(next), State: store.Done, Value: owner})
	return next
}
