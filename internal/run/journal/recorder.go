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

// A recorder records work, so that none is done twice. It is what a Journal and a Shared have in common.
type recorder struct {
	storage storage
	options Options
	tasks   sync.Map // from each open *engine.Task to its *taskState
}

// A taskState is what is known of an open task.
type taskState struct {
	key            string
	promptID       string   // tells a prompt from the run's others that start alike
	lastReply      string   // a hash of its model's latest reply
	attachmentsKey string   // of the operation before its first reply, which reads its attachments
	files          []string // of the replies that it has used, in a shared folder
}

func (r *recorder) state(job *engine.Job) *taskState {
	t, _ := r.tasks.Load(job.Task)
	return t.(*taskState)
}

// A unit of work is a task, or an operation of an agent.
type unit struct {
	key, path, summary string
	reply              string // a hash of the reply that asked for an operation
	writes             bool
	storesError        bool
	notes              replay.Notes // of an operation, or nil
}

// Do returns the outcome of a task that has been admitted, and calls do only if that is not stored.
func (r *recorder) Do(ctx context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	defer r.tasks.Delete(job.Task)
	w := unit{key: r.state(job).key, path: job.Path, storesError: true}
	switch {
	case job.Command != nil:
		w.summary, w.writes = job.Command.Source, job.Writes
	case job.Action != nil:
		w.summary, w.writes = job.Action.Name, job.Writes
	case job.Prompt != nil && job.Prompt.Agent != "" && job.Writes && ir.Caller(job.Path) != "":
		if err := r.pinDelegate(job, w.key); err != nil {
			return nil, err
		}
	}
	if err := r.followMove(job, w.key); err != nil {
		return nil, err
	}
	value, known, err := r.once(ctx, w, do)
	if known {
		job.Emit(engine.Event{Kind: engine.Recalled})
	}
	return value, err
}

// pinDelegate refuses a writing delegate whose definition has changed, as it would do its writes again.
// The fingerprints of a plan cannot tell, since it is a model that chooses the agent.
func (r *recorder) pinDelegate(job *engine.Job, taskKey string) error {
	key := delegatePrefix + hash(encode([]any{job.Path, job.Attempt, job.Callers, job.Prompt.Agent, job.Prompt.Text}))
	var pinned string
	switch found, err := readValue(r.storage, key, &pinned); {
	case err != nil:
		return err
	case !found:
		return r.storage.write(doneEntry(key, job.Path, taskKey), false)
	case pinned != taskKey:
		return engine.Fatal(fmt.Errorf("the agent %s has changed since it worked in this run, and would repeat what it wrote; "+
			"undo the change, or start a new run", job.Prompt.Agent))
	}
	return nil
}

// Once returns the outcome of something that an agent does, and calls do only if that is not stored.
func (r *recorder) Once(ctx context.Context, job *engine.Job, op replay.Operation, do func() (string, error)) (string, error) {
	t := r.state(job)
	w := unit{key: operationPrefix + hash([]byte(t.key), []byte(op.Key)), reply: t.lastReply, path: job.Path, summary: op.Summary, writes: op.Writes, notes: op.Notes}
	if t.lastReply == "" && t.attachmentsKey == "" {
		t.attachmentsKey = w.key
	}
	value, _, err := r.once(ctx, w, func() (any, error) { return do() })
	if errors.Is(err, engine.ErrSkipped) {
		return "This call was cut off by a crash, and the person chose not to repeat it. It may have taken effect in part or in full.", nil
	}
	output, _ := value.(string)
	return output, err
}

// once does a unit of work, unless its outcome is stored.
func (r *recorder) once(ctx context.Context, w unit, do func() (any, error)) (value any, known bool, err error) {
	if value, known, err = r.recall(ctx, w); known || err != nil {
		return value, known, err
	}
	if w.writes {
		end, err := r.storage.begin(store.Entry{Key: w.key, Path: w.path, State: store.Started})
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
		o := record{Done: true, Value: Lossless{value}}
		if w.notes != nil {
			o.Notes = w.notes.Take()
		}
		lost = r.save(w, stateOf(value), o)
	case fellShort:
		lost = r.save(w, store.Failed, record{Done: true, Value: Lossless{short.Value}, Shortfall: short.Reason})
	case cutOff: // a writer stays as started, since nobody knows how far it got
	case w.storesError && !engine.Halts(err):
		lost = r.save(w, store.Failed, record{Error: Lossless{cmp.Or(err.Error(), "it failed")}})
	case w.writes && ctx.Err() == nil:
		lost = r.save(w, store.Failed, record{})
	}
	return value, false, cmp.Or(lost, err)
}

func (r *recorder) save(w unit, state store.State, o record) error {
	o.Reply = w.reply
	return r.storage.write(store.Entry{Key: w.key, Path: w.path, State: state, Value: o.encode()}, w.writes)
}

func (r *recorder) recall(ctx context.Context, w unit) (value any, known bool, err error) {
	entry, found, err := r.storage.read(w.key)
	if err != nil || !found {
		return nil, false, err
	}
	if entry.State == store.Started {
		if again, err := r.askToRepeat(ctx, w); err != nil || again {
			return nil, false, err
		}
		return nil, true, cmp.Or(r.save(w, store.Done, record{Skipped: true}), engine.ErrSkipped)
	}
	var o record
	if err := json.Unmarshal(entry.Value, &o); err != nil {
		return nil, false, engine.Fatal(fmt.Errorf("the stored result is damaged; start a new run: %w", err))
	}
	if o.Done && o.Reply != w.reply {
		return r.reuse(w, o)
	}
	if w.notes != nil && o.Notes != nil {
		w.notes.Restore(o.Notes)
	}
	value, err = o.result()
	return value, o.Done || err != nil, err
}

// reuse handles an operation that a restarted conversation has in common with the one before it.
// A read is stale, and is done again. A write is not repeated unasked, and the model is told so.
func (r *recorder) reuse(w unit, o record) (value any, known bool, err error) {
	if !w.writes {
		return nil, false, nil
	}
	o.Notes = nil // the agent reads afresh what it wrote, too
	o.Value.Value = replay.DoneBefore + strings.TrimPrefix(shape.Text(o.Value.Value), replay.DoneBefore)
	return o.Value.Value, true, r.save(w, store.Done, o)
}

// askToRepeat asks the person about a writer that was cut off.
func (r *recorder) askToRepeat(ctx context.Context, w unit) (bool, error) {
	const maxSummary = 200
	question, err := r.storage.describeInterrupted(w.key, term.Shorten(term.Line(w.summary), maxSummary))
	if err != nil {
		return false, err
	}
	question += " Run it again? No goes on without it."
	if r.options.Ask == nil {
		return false, fmt.Errorf("%w: nobody is there to answer %q", engine.ErrPaused, question)
	}
	again, err := r.options.Ask(ctx, w.path, &engine.Question{Text: question, Output: shape.Publish(shape.Bool)})
	return again == true, err
}
