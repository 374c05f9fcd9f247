package worktree

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"sync/atomic"
)

// A checkpoint is a worktree's files before the last writer began in it.
type checkpoint struct{ Writer, Tree string }

func checkpointFile(name string) string { return name + ".checkpoint" }

// Begin counts a writer as at work in a worktree, until end is called. If the writer has a key, and was also
// the last to begin there, what it changed that time is undone. So a command that was cut off can be run again.
func (s *Set) Begin(ctx context.Context, name, key string) (end func(), _ error) {
	w, err := s.begin(ctx, Rules{})
	if err != nil {
		return nil, err
	}
	defer s.lock(name)()
	counter, _ := s.writers.LoadOrStore(name, new(atomic.Int32))
	writers := counter.(*atomic.Int32)
	if key == "" || writers.Load() > 0 { // no undoing could tell its changes from another's
		err = s.forget(name)
	} else {
		err = w.rewind(ctx, name, key)
	}
	if err != nil {
		return nil, wrap("cannot store the worktree", err)
	}
	writers.Add(1)
	return func() { writers.Add(-1) }, nil
}

// rewind takes a worktree back to a writer's checkpoint, or else makes that.
func (w session) rewind(ctx context.Context, name, key string) error {
	var last checkpoint
	if err := w.read(checkpointFile(name), &last); err != nil {
		return err
	}
	now, err := w.current(ctx, name)
	if err != nil {
		return err
	}
	if last.Writer == key {
		return w.apply(ctx, update{w.folder(name).Top, now, last.Tree}, true)
	}
	return w.write(checkpointFile(name), checkpoint{key, now})
}

// current returns the tree that a worktree has now. It need not look at one in which no writer has been since this process made it.
func (w session) current(ctx context.Context, name string) (string, error) {
	if tree, untouched := w.untouched.LoadAndDelete(name); untouched {
		return tree.(string), nil
	}
	return w.record(ctx, name, nil)
}

// forget drops a worktree's checkpoint, as something else is about to change its files.
func (s *Set) forget(name string) error {
	s.untouched.Delete(name)
	if err := os.Remove(s.path("state", checkpointFile(name)+".json")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
