package journal

import (
	"strconv"
	"sync"
)

// ordinals numbers the prompts that start alike, such as identical items, rounds and attempts. The numbers
// are stored, since after a crash the prompts may come in another order, and one that was cut off must
// not be handed the answer of another that had finished.
type ordinals struct {
	storage storage

	mu     sync.Mutex
	next   map[uint64]int // by the start of a prompt's hash, which takes an eighth of the memory of the whole
	stored map[string]int // by a task's key, from before a resume
}

// PromptID names the prompt that is the nth, from 0, with that [PromptHash].
func PromptID(hash string, n int) string { return hash + "-" + strconv.Itoa(n) }

// promptID numbers the prompt of a task.
func (o *ordinals) promptID(hash, taskKey string) string {
	short, _ := strconv.ParseUint(hash[:16], 16, 64)
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, seen := o.next[short]; !seen {
		o.next[short] = o.load(hash)
	}
	if n, ok := o.stored[taskKey]; ok {
		return PromptID(hash, n)
	}
	id := PromptID(hash, o.next[short])
	o.next[short]++
	_ = o.storage.write(doneEntry(ordinalPrefix+id, "", taskKey), false) // the task's own entry reports a failure
	return id
}

// load reads the ordinals that were given out before a resume, and returns how many there are.
func (o *ordinals) load(hash string) int {
	for n := 0; ; n++ {
		var task string
		if found, _ := readValue(o.storage, ordinalPrefix+PromptID(hash, n), &task); !found {
			return n
		}
		o.stored[task] = n
	}
}
