package journal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/shape"
	"skillrun/internal/store"
	"skillrun/internal/term"
)

// work is a task, or an act of an agent.
type work struct {
	key, path, summary string
	turn               string // the reply that asked for an act
	writes             bool
	keepsFailure       bool
}

// An outcome is what an entry holds. One that is all empty says that nothing was done.
type outcome struct {
	Done    bool   `json:"done,omitempty"`
	Value   Exact  `json:"value,omitzero"`
	Error   Exact  `json:"error,omitzero"`
	Skipped bool   `json:"skipped,omitempty"`
	Turn    string `json:"turn,omitempty"`
}

// doneBefore comes before the output of a write that another conversation made.
const doneBefore = "This call was not run now: an earlier try at this task made it, and got the output below. " +
	"Things may have changed since. To run it once more, call it again.\n\n"

// encode writes an outcome into a buffer of just its size.
func (o outcome) encode() json.RawMessage {
	value := o.Value.Value
	if value == nil {
		return encode(o)
	}
	o.Value = Exact{}
	head := append(bytes.TrimSuffix(encode(o), []byte("}")), `,"value":`...)
	var size length
	writeExact(&size, value)
	b := bytes.NewBuffer(slices.Grow(head, int(size)+1))
	writeExact(b, value)
	return append(b.Bytes(), '}')
}

// once does a piece of work, unless its outcome is known.
func (j *Journal) once(ctx context.Context, w work, do func() (any, error)) (value any, known bool, err error) {
	if j.options.Resumed {
		if value, known, err = j.recall(ctx, w); known || err != nil {
			return value, known, err
		}
	}
	if w.writes {
		if err := j.run.NoteNow(store.Entry{Key: w.key, Path: w.path, State: store.Started}); err != nil {
			return nil, false, engine.Fatal(fmt.Errorf("a step that writes is not started unless it can be recorded: %w", err))
		}
		defer j.run.Tether(w.key)()
	}
	value, err = do()
	cutOff := ctx.Err() != nil && !errors.Is(context.Cause(ctx), engine.ErrTimeout)
	switch {
	case err == nil:
		j.note(w, stateOf(value), outcome{Done: true, Value: Exact{value}})
	case cutOff: // a writer stays as started, since nobody knows how far it got
	case w.keepsFailure && !engine.Halts(err):
		j.note(w, store.Failed, outcome{Error: Exact{cmp.Or(err.Error(), "it failed")}})
	case w.writes && ctx.Err() == nil:
		j.note(w, store.Failed, outcome{})
	}
	return value, false, err
}

// stateOf counts a command's exit code other than 0 as a failure. Only its step knows whether it is one.
func stateOf(value any) store.State {
	if status, _ := value.(map[string]any); status["code"] != nil && status["code"] != 0 {
		return store.Failed
	}
	return store.Done
}

// note keeps an outcome. If it cannot, the run goes on, and the store tells of it at the end.
func (j *Journal) note(w work, state store.State, o outcome) {
	o.Turn = w.turn
	entry := store.Entry{Key: w.key, Path: w.path, State: state, Value: o.encode()}
	if w.writes {
		_ = j.run.NoteNow(entry)
	} else {
		j.run.Note(entry)
	}
}

func (j *Journal) recall(ctx context.Context, w work) (value any, known bool, err error) {
	entry, found, err := j.run.Recall(w.key)
	switch {
	case err != nil:
		return nil, false, engine.Fatal(err)
	case !found:
		return nil, false, nil
	case entry.State == store.Started:
		if again, err := j.repeats(ctx, w); err != nil || again {
			return nil, false, err
		}
		j.note(w, store.Done, outcome{Skipped: true})
		return nil, true, engine.ErrSkipped
	}
	var o outcome
	switch err := json.Unmarshal(entry.Value, &o); {
	case err != nil:
		return nil, false, engine.Fatal(fmt.Errorf("the stored result is damaged; start a new run: %w", err))
	case o.Skipped:
		return nil, true, engine.ErrSkipped
	case o.Error.Value != nil:
		return nil, true, errors.New(shape.Text(o.Error.Value))
	case o.Done && o.Turn != w.turn:
		value, known = j.inherit(w, o)
		return value, known, nil
	}
	return o.Value.Value, o.Done, nil
}

// inherit deals with an act that a conversation, in starting over, has in common with the one before it.
// What that one read is stale. What it wrote is not written twice unasked, and the model is told.
func (j *Journal) inherit(w work, o outcome) (value any, known bool) {
	if !w.writes {
		return nil, false
	}
	o.Value.Value = doneBefore + strings.TrimPrefix(shape.Text(o.Value.Value), doneBefore)
	j.note(w, store.Done, o)
	return o.Value.Value, true
}

// repeats asks the person about a writer that was cut off. While its processes live, neither answer is safe.
func (j *Journal) repeats(ctx context.Context, w work) (bool, error) {
	summary := term.Shorten(term.Line(w.summary), 200)
	if file, alive := j.run.Outlived(w.key); alive {
		return false, fmt.Errorf("%w: `%s` has outlived the skillrun that started it; wait for it, or end the processes that `lsof %s` lists",
			engine.ErrPaused, summary, file)
	}
	question := fmt.Sprintf("`%s` was cut off, and may have taken effect in part or in full. Run it again? No goes on without it.", summary)
	again, err := j.options.Ask(ctx, w.path, &engine.Question{Text: question, Output: shape.Bool})
	return again == true, err
}
