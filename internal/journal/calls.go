package journal

import (
	"bytes"
	"encoding/json"
	"strconv"
	"sync"

	"skillrun/engine"
	"skillrun/internal/memory"
	"skillrun/internal/store"
)

// scratchMark stands for the scratch folder in stored calls, as each run has its own.
var scratchMark = []byte(`\u0000scratch\u0000`)

func scratchOf(task *engine.Task) []byte { return bytes.Trim(encode(task.Scratch), `"`) }

func withoutScratch(task *engine.Task, data []byte) []byte {
	if task.Scratch == "" || !bytes.Contains(data, scratchOf(task)) {
		return data
	}
	return bytes.ReplaceAll(data, scratchOf(task), scratchMark)
}

// Reply returns the reply to a model request, which ask gets unless a stored call has it. Its key is
// the server, the whole request and the prompt's ordinal, so five votes on one question are five calls.
func (j *Journal) Reply(job *engine.Job, call memory.Call, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	id, server := j.identity(job), hash([]byte(call.Server))
	request := hash(withoutScratch(job.Task, call.Request), []byte(id.opening), []byte(strconv.Itoa(id.ordinal)))
	j.servers.add(server)
	stored, found := j.stored(id.key, server, request, call.Shared && !j.options.NoCache)
	if !found {
		reply, err := ask()
		if err != nil {
			return nil, false, err
		}
		stored = withoutScratch(job.Task, reply)
		j.run.SaveCall(server+request, id.key, stored)
	}
	id.turn = hash(stored)
	j.tasks.Store(job.Task, id)
	return bytes.ReplaceAll(stored, scratchMark, scratchOf(job.Task)), found, nil
}

// stored looks for a reply. The run's own calls serve it whichever server answered them, since a local
// one may come back on another port. A store that cannot be read serves nothing, and tells of it at the end.
func (j *Journal) stored(task, server, request string, shared bool) (reply json.RawMessage, found bool) {
	for _, other := range j.servers.earlier {
		if other == server {
			continue
		}
		if reply, found, _ = j.run.Call(other+request, task, false); found {
			return reply, true
		}
	}
	if shared || j.options.Resumed {
		reply, found, _ = j.run.Call(server+request, task, shared)
	}
	return reply, found
}

// Spoil keeps the calls of a job's attempt from ever being served. The next try reads its attachments afresh too.
func (j *Journal) Spoil(job *engine.Job) {
	id := j.identity(job)
	if id.prelude != "" {
		j.note(work{key: id.prelude, path: job.Path}, store.Failed, outcome{})
	}
	j.run.Spoil(id.key)
}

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
