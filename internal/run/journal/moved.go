package journal

import (
	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run/store"
)

// When a failed item succeeds on a resume, the items after it get other indexes in later lists. A writing task in a
// loop over such a list then has another path, and so another key. It is recognized by its content instead,
// provided that its old path now has another task.

// A position is where a writer of a loop is.
type position struct {
	Path string `json:"path"`
	Key  string `json:"key"` // of its task
}

// workOf returns a key that is the same for a task under any item.
func workOf(job *engine.Job) string {
	task := engine.Task{Path: ir.WithoutItems(job.Path), Attempt: job.Attempt, Command: job.Command, Action: job.Action, Worktree: job.Worktree}
	if job.Prompt != nil { // its history has the mended list in it
		task.Prompt = &engine.Prompt{Agent: job.Prompt.Agent, Text: job.Prompt.Text}
	}
	return Key(&task)
}

// followMove gives a writer the entry that it had under another item's path, if it has moved from there.
func (r *recorder) followMove(job *engine.Job, key string) error {
	if !job.Writes || job.Question != nil || !ir.InItem(job.Path) || ir.Caller(job.Path) != "" {
		return nil
	}
	work := workOf(job)
	workAt := func(path string) string { return positionPrefix + hash([]byte(path), encode(job.Attempt)) }

	var workHere, workThere string
	found, err := readValue(r.storage, workAt(job.Path), &workHere)
	if err != nil || workHere == work {
		return err
	}
	// The next item must be able to read that this path has other work now.
	if err := r.storage.write(doneEntry(workAt(job.Path), "", work), found); err != nil {
		return err
	}
	var old position
	if found, err = readValue(r.storage, positionPrefix+work, &old); found && old.Path != job.Path {
		if _, err = readValue(r.storage, workAt(old.Path), &workThere); err == nil && workThere != work {
			err = r.copyEntry(old.Key, key, job.Path)
		}
	}
	if err != nil {
		return err
	}
	return r.storage.write(doneEntry(positionPrefix+work, "", position{job.Path, key}), false)
}

// copyEntry gives a task the entry of another, unless that one failed.
func (r *recorder) copyEntry(from, to, path string) error {
	entry, found, err := r.storage.read(from)
	if err != nil || !found || entry.State == store.Failed {
		return err
	}
	entry.Key, entry.Path = to, path
	return r.storage.write(entry, true)
}
