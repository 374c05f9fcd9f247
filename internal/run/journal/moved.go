package journal

import (
	"bytes"
	"encoding/json"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run/store"
)

// When a resume mends an item that had failed, the items after it move down in the lists that are made
// of them. A writer in a loop over such a list then has another path, and so another key. It is
// known all the same: by its work, and by the fact that its old path now has other work.

// A position is where a writer of a loop is.
type position struct {
	Path string `json:"path"`
	Key  string `json:"key"` // of its task
}

// followMove gives a writer the entry that it had under another item's path, if it has moved from there.
func (c *clerk) followMove(job *engine.Job, key string) error {
	if !job.Writes || job.Question != nil || !ir.InItem(job.Path) || ir.Caller(job.Path) != "" {
		return nil
	}
	task := engine.Task{Path: ir.WithoutItems(job.Path), Attempt: job.Attempt, Command: job.Command, Action: job.Action}
	if job.Prompt != nil { // its history has the mended list in it
		task.Prompt = &engine.Prompt{Agent: job.Prompt.Agent, Text: job.Prompt.Text}
	}
	work := Key(&task)
	workAt := func(path string) string { return placePrefix + hash([]byte(path), encode(job.Attempt)) }

	was, found, err := c.book.read(workAt(job.Path))
	if err != nil || found && bytes.Equal(was.Value, encode(work)) {
		return err
	}
	// The next item must be able to read that this path has other work now.
	if err := c.book.write(store.Entry{Key: workAt(job.Path), State: store.Done, Value: encode(work)}, found); err != nil {
		return err
	}
	var old position
	if entry, found, err := c.book.read(placePrefix + work); err != nil {
		return err
	} else if found && json.Unmarshal(entry.Value, &old) == nil && old.Path != job.Path {
		there, _, err := c.book.read(workAt(old.Path))
		if err == nil && !bytes.Equal(there.Value, encode(work)) {
			err = c.copyEntry(old.Key, key, job.Path)
		}
		if err != nil {
			return err
		}
	}
	return c.book.write(store.Entry{Key: placePrefix + work, State: store.Done, Value: encode(position{job.Path, key})}, false)
}

// copyEntry gives a task the entry of another, unless that one failed.
func (c *clerk) copyEntry(from, to, path string) error {
	entry, found, err := c.book.read(from)
	if err != nil || !found || entry.State == store.Failed {
		return err
	}
	entry.Key, entry.Path = to, path
	return c.book.write(entry, true)
}
