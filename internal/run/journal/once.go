package journal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
)

// A book holds a run's entries: in the store, or in a shared folder. Its errors end the run.
type book interface {
	read(key string) (entry store.Entry, found bool, err error)
	// write returns when a durable entry is on the disk. Another may follow later.
	write(entry store.Entry, durable bool) error
	// begin durably writes the entry of a writer that starts, which is under way until end is called.
	begin(entry store.Entry) (end func(), err error)
	// doubt words the question about a writer that was cut off, or says why it cannot be put yet.
	doubt(key, summary string) (question string, err error)
}

// A clerk sees to it that no work is done twice. It is what a Journal and a Shared have in common.
type clerk struct {
	book    book
	options Options
	traces  sync.Map // from each open *engine.Task to its *trace
}

// A trace is what is known of an open task.
type trace struct {
	key     string
	twin    string   // of a prompt: how it opens, and how many did so before it
	turn    string   // a hash of its model's latest reply
	prelude string   // the key of the act that came before its first reply
	files   []string // of the replies that it has used, in a shared folder
}

func (c *clerk) trace(job *engine.Job) *trace {
	t, _ := c.traces.Load(job.Task)
	return t.(*trace)
}

// work is a task, or an act of an agent.
type work struct {
	key, path, summary string
	turn               string // the reply that asked for an act
	writes             bool
	keepsFailure       bool
	notes              replay.Notes // of an act, or nil
}

// task returns the outcome of a task that has a trace.
func (c *clerk) task(ctx context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	defer c.traces.Delete(job.Task)
	w := work{key: c.trace(job).key, path: job.Path, keepsFailure: true}
	switch {
	case job.Command != nil:
		w.summary, w.writes = job.Command.Source, job.Writes
	case job.Action != nil:
		w.summary, w.writes = job.Action.Name, job.Writes
	case job.Prompt != nil && job.Prompt.Agent != "" && job.Writes && ir.Caller(job.Path) != "":
		if err := c.pinDelegate(job, w.key); err != nil {
			return nil, err
		}
	}
	if err := c.followMove(job, w.key); err != nil {
		return nil, err
	}
	value, known, err := c.once(ctx, w, do)
	if known {
		job.Emit(engine.Event{Kind: engine.Recalled})
	}
	return value, err
}

// pinDelegate refuses a writing delegate whose definition has changed, as it would do its writes again.
// The fingerprints of a plan cannot tell, since it is a model that chooses the agent.
func (c *clerk) pinDelegate(job *engine.Job, taskKey string) error {
	key := delegatePrefix + hash(encode([]any{job.Path, job.Attempt, job.Callers, job.Prompt.Agent, job.Prompt.Text}))
	pin := encode(taskKey)
	switch entry, found, err := c.book.read(key); {
	case err != nil:
		return err
	case !found:
		return c.book.write(store.Entry{Key: key, Path: job.Path, State: store.Done, Value: pin}, false)
	case string(entry.Value) != string(pin):
		return engine.Fatal(fmt.Errorf("the agent %s has changed since it worked in this run, and would repeat what it wrote; "+
			"undo the change, or start a new run", job.Prompt.Agent))
	}
	return nil
}

// Once returns the outcome of something that an agent does, which do brings about unless it is known.
func (c *clerk) Once(ctx context.Context, job *engine.Job, act replay.Operation, do func() (string, error)) (string, error) {
	t := c.trace(job)
	w := work{key: actPrefix + hash([]byte(t.key), []byte(act.Key)), turn: t.turn, path: job.Path, summary: act.Summary, writes: act.Writes, notes: act.Notes}
	if t.turn == "" && t.prelude == "" {
		t.prelude = w.key
	}
	value, _, err := c.once(ctx, w, func() (any, error) { return do() })
	if errors.Is(err, engine.ErrSkipped) {
		return "This call was cut off by a crash, and the person chose not to repeat it. It may have taken effect in part or in full.", nil
	}
	output, _ := value.(string)
	return output, err
}

// forgetPrelude has a job's next try read its attachments afresh.
func (c *clerk) forgetPrelude(job *engine.Job) {
	if key := c.trace(job).prelude; key != "" {
		_ = c.note(work{key: key, path: job.Path}, store.Failed, outcome{}) // the job's own entry is next, and fails alike
	}
}

// once does a piece of work, unless its outcome is known.
func (c *clerk) once(ctx context.Context, w work, do func() (any, error)) (value any, known bool, err error) {
	if value, known, err = c.recall(ctx, w); known || err != nil {
		return value, known, err
	}
	if w.writes {
		end, err := c.book.begin(store.Entry{Key: w.key, Path: w.path, State: store.Started})
		if err != nil {
			return nil, false, err
		}
		defer end()
	}
	value, err = do()
	cutOff := ctx.Err() != nil && !errors.Is(context.Cause(ctx), engine.ErrTimeout)
	var lost error
	switch short, fellShort := errors.AsType[*engine.Shortfall](err); {
	case err == nil:
		o := outcome{Done: true, Value: Exact{value}}
		if w.notes != nil {
			o.Notes = w.notes.Take()
		}
		lost = c.note(w, stateOf(value), o)
	case fellShort:
		lost = c.note(w, store.Failed, outcome{Done: true, Value: Exact{short.Value}, Shortfall: short.Reason})
	case cutOff: // a writer stays as started, since nobody knows how far it got
	case w.keepsFailure && !engine.Halts(err):
		lost = c.note(w, store.Failed, outcome{Error: Exact{cmp.Or(err.Error(), "it failed")}})
	case w.writes && ctx.Err() == nil:
		lost = c.note(w, store.Failed, outcome{})
	}
	return value, false, cmp.Or(lost, err)
}

func (c *clerk) note(w work, state store.State, o outcome) error {
	o.Turn = w.turn
	return c.book.write(store.Entry{Key: w.key, Path: w.path, State: state, Value: o.encode()}, w.writes)
}

func (c *clerk) recall(ctx context.Context, w work) (value any, known bool, err error) {
	entry, found, err := c.book.read(w.key)
	if err != nil || !found {
		return nil, false, err
	}
	if entry.State == store.Started {
		if again, err := c.repeats(ctx, w); err != nil || again {
			return nil, false, err
		}
		return nil, true, cmp.Or(c.note(w, store.Done, outcome{Skipped: true}), engine.ErrSkipped)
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
		return c.inherit(w, o)
	}
	if w.notes != nil && o.Notes != nil {
		w.notes.Restore(o.Notes)
	}
	value, err = o.result()
	return value, o.Done, err
}

// inherit deals with an act that a conversation, in starting over, has in common with the one before it.
// What that one read is stale. What it wrote is not written twice unasked, and the model is told.
func (c *clerk) inherit(w work, o outcome) (value any, known bool, err error) {
	if !w.writes {
		return nil, false, nil
	}
	o.Notes = nil // the agent reads afresh what it wrote, too
	o.Value.Value = replay.DoneBefore + strings.TrimPrefix(shape.Text(o.Value.Value), replay.DoneBefore)
	return o.Value.Value, true, c.note(w, store.Done, o)
}

// repeats asks the person about a writer that was cut off.
func (c *clerk) repeats(ctx context.Context, w work) (bool, error) {
	const longest = 200
	question, err := c.book.doubt(w.key, term.Shorten(term.Line(w.summary), longest))
	if err != nil {
		return false, err
	}
	question += " Run it again? No goes on without it."
	if c.options.Ask == nil {
		return false, fmt.Errorf("%w: nobody is there to answer %q", engine.ErrPaused, question)
	}
	again, err := c.options.Ask(ctx, w.path, &engine.Question{Text: question, Output: shape.Publish(shape.Bool)})
	return again == true, err
}
