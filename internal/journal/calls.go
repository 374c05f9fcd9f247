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

func scratchOf(task *engine.Task) []byte { return bytes.Trim(encode(task.Scratch), `"`) }

func withoutScratch(task *engine.Task, data []byte) []byte {
	if task.Scratch == "" {
		return data
	}
	return bytes.ReplaceAll(data, scratchOf(task), scratchMark)
}

// Reply returns the reply to a model request, which ask gets unless a stored call has it.
// Its key is the whole request and the prompt's ordinal, so five votes on one question are five calls.
func (j *Journal) Reply(job *engine.Job, request []byte, shared bool, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	id := j.identity(job)
	key := hash(withoutScratch(job.Task, request), []byte(id.opening), []byte(strconv.Itoa(id.ordinal)))
	if shared = shared && !j.options.NoCache; shared || j.options.Resumed {
		// A store that cannot be read serves nothing, and tells of it at the end of the run.
		if reply, found, _ := j.run.Call(key, id.key, shared); found {
			return bytes.ReplaceAll(reply, scratchMark, scratchOf(job.Task)), true, nil
		}
	}
	reply, err := ask()
	if err == nil {
		j.run.SaveCall(key, id.key, withoutScratch(job.Task, reply))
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
	next    map[string]int // by opening
	claimed map[string]int // by task, from before a resume
}

func (t *twins) ordinal(opening, task string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := func(ordinal int) string { return twinPrefix + opening + "-" + strconv.Itoa(ordinal) }
	next, seen := t.next[opening]
	for ; t.resumed && !seen; next++ {
		entry, found, _ := t.run.Recall(key(next)) // the task's own recall reports a store that cannot be read
		if !found {
			break
		}
		t.claimed[string(entry.Value)] = next
	}
	owner := encode(task)
	if ordinal, ok := t.claimed[string(owner)]; ok {
		t.next[opening] = next
		return ordinal
	}
	t.next[opening] = next + 1
	t.run.Note(store.Entry{Key: key(next), State: store.Done, Value: owner})
	return next
}
