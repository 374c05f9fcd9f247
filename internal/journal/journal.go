// Package journal makes a run durable. It sits between the engine and the store, so
// that no finished task is done again and no answered model call is paid for again.
//
// A resume simply runs the plan from its top. The scheduler is deterministic, so it
// hands out the same tasks, and those that the journal knows return at once. A task is
// known by its path, its attempt and all that it was given.
//
// The start and the end of a writer are on the disk before anything goes on. If a
// crash falls between the two, only the person can say whether to repeat it.
package journal

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/shape"
	"skillrun/internal/store"
	"skillrun/internal/term"
)

// Options are what a Journal works with.
type Options struct {
	Resumed bool
	// NoCache keeps other runs' model calls from being served.
	NoCache bool
	Ask     func(ctx context.Context, path string, question *engine.Question) (any, error)
}

// A Journal is the engine.Journal and the agents.Memory of one run.
type Journal struct {
	run     *store.Run
	options Options

	tasks sync.Map // from each open *engine.Task to its identity
	twins twins
}

type identity struct {
	key     string
	ordinal int // among the prompts that open alike
}

// New returns the journal of a run.
func New(run *store.Run, options Options) *Journal {
	return &Journal{run: run, options: options, twins: twins{run: run, resumed: options.Resumed, next: map[string]int{}, claimed: map[string]int{}}}
}

// Observe stores an event.
func (j *Journal) Observe(event engine.Event) {
	if encoded, err := json.Marshal(event); err == nil {
		j.run.Append(encoded)
	}
}

// Admit gives a task its identity.
func (j *Journal) Admit(task *engine.Task) {
	given := engine.Task{Command: task.Command, Question: task.Question, Action: task.Action}
	at := ""
	if task.Prompt != nil {
		// The revision is no part of what a model sees: its tools read it for real.
		prompt := *task.Prompt
		at, prompt.At, given.Prompt = prompt.At, "", &prompt
	}
	encoded, _ := json.Marshal(given) // a task is plain data
	content := hash(encoded)
	id := identity{key: hash(fmt.Appendf(nil, "%q %d %q %s", task.Path, task.Attempt, at, content))}
	if task.Prompt != nil {
		id.ordinal = j.twins.ordinal(content, id.key)
	}
	j.tasks.Store(task, id)
}

func (j *Journal) identity(job *engine.Job) identity {
	id, _ := j.tasks.Load(job.Task)
	return id.(identity)
}

func hash(parts ...[]byte) string {
	h := sha256.New()
	for _, part := range parts {
		h.Write(part)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// Do returns the outcome of a task, which do brings about unless it is known.
func (j *Journal) Do(ctx context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	defer j.tasks.Delete(job.Task)
	w := work{key: j.identity(job).key, path: job.Path, keepsFailure: true}
	switch {
	case job.Command != nil:
		w.summary, w.writes = job.Command.Source, job.Writes
	case job.Action != nil:
		w.summary, w.writes = job.Action.Name, job.Writes
	}
	value, known, err := j.once(ctx, w, do)
	if known {
		job.Emit(engine.Event{Kind: engine.Recalled})
	}
	return value, err
}

// Act returns the outcome of something that an agent does, which do brings about unless it is known.
func (j *Journal) Act(ctx context.Context, job *engine.Job, act agents.Act, do func() (string, error)) (string, error) {
	w := work{key: actPrefix + hash([]byte(j.identity(job).key), []byte(act.Key)), path: job.Path, summary: act.Summary, writes: act.Writes}
	value, _, err := j.once(ctx, w, func() (any, error) { return do() })
	if errors.Is(err, engine.ErrSkipped) {
		return "This call was cut off by a crash, and the person chose not to repeat it. It may have taken effect in part or in full.", nil
	}
	output, _ := value.(string)
	return output, err
}

// actPrefix tells the entries of acts from those of tasks.
const actPrefix = "act-"

type work struct {
	key, path, summary string
	writes             bool
	keepsFailure       bool
}

// An outcome is what an entry holds. One that is all empty says that nothing was done.
type outcome struct {
	Value   json.RawMessage `json:"value,omitempty"`
	Error   string          `json:"error,omitempty"`
	Skipped bool            `json:"skipped,omitempty"`
}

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
	}
	value, err = do()
	cutOff := ctx.Err() != nil && !errors.Is(context.Cause(ctx), engine.ErrTimeout)
	switch {
	case err == nil:
		j.note(w, store.Done, outcome{Value: encode(value)})
	case cutOff: // a writer stays as started, since nobody knows how far it got
	case w.keepsFailure && !engine.Halts(err):
		j.note(w, store.Failed, outcome{Error: cmp.Or(err.Error(), "it failed")})
	case w.writes && ctx.Err() == nil:
		j.note(w, store.Failed, outcome{})
	}
	return value, false, err
}

// note keeps an outcome. If it cannot, the run goes on, and the store tells of it at the end.
func (j *Journal) note(w work, state store.State, o outcome) {
	encoded, _ := json.Marshal(o) // it holds only JSON and text
	entry := store.Entry{Key: w.key, Path: w.path, State: state, Value: encoded}
	if w.writes {
		_ = j.run.NoteNow(entry)
	} else {
		j.run.Note(entry)
	}
}

func encode(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // a workflow value is JSON
	return encoded
}

func (j *Journal) recall(ctx context.Context, w work) (value any, known bool, err error) {
	entry, found, err := j.run.Recall(w.key)
	if err != nil {
		return nil, false, engine.Fatal(err)
	} else if !found {
		return nil, false, nil
	}
	if entry.State == store.Started {
		question := fmt.Sprintf("`%s` was cut off, and may have taken effect in part or in full. Run it again? No goes on without it.", term.Shorten(term.Line(w.summary), 200))
		again, err := j.options.Ask(ctx, w.path, &engine.Question{Text: question, Output: shape.Bool})
		if err != nil || again == true {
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
	case o.Error != "":
		return nil, true, errors.New(o.Error)
	case o.Value == nil:
		return nil, false, nil
	}
	value, err = shape.ParseJSON(string(o.Value))
	return value, true, err
}
