package journal

import (
	"context"
	"fmt"
	"testing"

	"skillrun/engine"
	"skillrun/internal/run/store"
)

// The first release stored neither a writer's position nor its item.
func TestShiftedWritersOfAnOldRunAreNotRepeated(t *testing.T) {
	s := &fixture{T: t}
	runs, err := store.Open(t.TempDir())
	s.check(err)
	defer runs.Close()
	write := func(index int, item string) engine.Task {
		return engine.Task{Path: fmt.Sprintf("write[%d]", index), Writes: true, Command: &engine.Command{Script: "push", Values: []string{item}}}
	}
	info := store.Info{ID: "old"}
	run, err := runs.Begin(info)
	s.check(err)
	for i, item := range []string{"a", "b"} {
		task := write(i, item)
		run.SaveEntry(store.Entry{Key: Key(&task), Path: task.Path, State: store.Done, Value: record{Done: true, Value: Lossless{item}}.encode()})
	}
	s.check(run.End(string(engine.Partial), info.Error, info.Result, info.Usage))

	run, earlier, err := ReopenWithEarlier(runs, info, nil)
	s.check(err)
	resumed := New(run, Options{Resumed: true, Earlier: earlier})
	var ran []string
	for i, item := range []string{"new", "a", "b"} {
		got, err := do(t.Context(), resumed, write(i, item), func(context.Context, *engine.Job) (any, error) {
			ran = append(ran, item)
			return item, nil
		})
		s.check(err)
		s.same("the result", got, item)
	}
	s.same("what ran", ran, []string{"new"})
}
