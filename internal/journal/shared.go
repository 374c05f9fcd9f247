package journal

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"

	"skillrun/engine"
	"skillrun/internal/folder"
	"skillrun/internal/memory"
	"skillrun/internal/shape"
	"skillrun/internal/store"
	"skillrun/internal/term"
)

// Shared is the journal, and the memory.Keeper, of a run that many processes work on. It keeps the
// entries that a Journal would, each in a file, and any task may have been begun by another process.
type Shared struct {
	// Entries is the run's own folder. Cache has the model calls that serve other runs too.
	Entries, Cache folder.Folder
	NoCache        bool
	Ask            func(ctx context.Context, path string, question *engine.Question) (any, error)

	tasks sync.Map // from each open *engine.Task to its *trace
}

// A trace is what is known of an open task.
type trace struct {
	key, twin string
	turn      string   // a hash of its model's latest reply
	calls     []string // the files of the replies that it has used
}

// Key returns the key of a task's entry.
func Key(task *engine.Task) string { return keyOf(task) }

// Opening is the same for prompts that give their model the same to start with.
func Opening(task *engine.Task) string {
	p := task.Prompt
	return hash(withoutScratch(task, encode([]any{p.System, p.History, p.Text, p.Attachments, p.Tools, p.Model, p.Output})))
}

func (s *Shared) trace(job *engine.Job) *trace {
	t, _ := s.tasks.Load(job.Task)
	return t.(*trace)
}

// Do returns the outcome of a task, which do brings about unless it is known. Twin tells it from
// the run's other prompts that open alike, so that five votes on one question are five calls.
func (s *Shared) Do(ctx context.Context, job *engine.Job, twin string, do func() (any, error)) (any, error) {
	w := work{key: keyOf(job.Task), path: job.Path, keepsFailure: true}
	s.tasks.Store(job.Task, &trace{key: w.key, twin: twin})
	defer s.tasks.Delete(job.Task)
	if job.Command != nil {
		w.summary, w.writes = job.Command.Source, job.Writes
	} else if job.Action != nil {
		w.summary, w.writes = job.Action.Name, job.Writes
	}
	value, known, err := s.once(ctx, w, do)
	if known {
		job.Emit(engine.Event{Kind: engine.Recalled})
	}
	return value, err
}

// Act returns the outcome of something that an agent does, which do brings about unless it is known.
func (s *Shared) Act(ctx context.Context, job *engine.Job, act memory.Act, do func() (string, error)) (string, error) {
	t := s.trace(job)
	w := work{key: actPrefix + hash([]byte(t.key), []byte(act.Key)), turn: t.turn, path: job.Path, summary: act.Summary, writes: act.Writes}
	if t.turn == "" {
		t.calls = append(t.calls, s.Entries.Path(w.key)) // so that the next try reads its attachments afresh
	}
	value, _, err := s.once(ctx, w, func() (any, error) { return do() })
	if errors.Is(err, engine.ErrSkipped) {
		return "A crash cut this call off, and the person chose not to repeat it. It may have taken effect in part or in full.", nil
	}
	output, _ := value.(string)
	return output, err
}

func (s *Shared) once(ctx context.Context, w work, do func() (any, error)) (value any, known bool, err error) {
	if value, known, err = s.recall(ctx, w); known || err != nil {
		return value, known, err
	}
	if w.writes {
		if err := s.note(w, store.Started, outcome{}); err != nil {
			return nil, false, err
		}
	}
	var lost error
	switch value, err = do(); {
	case err == nil:
		lost = s.note(w, stateOf(value), outcome{Done: true, Value: Exact{value}})
	case ctx.Err() != nil && !errors.Is(context.Cause(ctx), engine.ErrTimeout): // a writer stays as started
	case w.keepsFailure && !engine.Halts(err):
		lost = s.note(w, store.Failed, outcome{Error: Exact{cmp.Or(err.Error(), "it failed")}})
	case w.writes && ctx.Err() == nil:
		lost = s.note(w, store.Failed, outcome{})
	}
	return value, false, cmp.Or(lost, err)
}

func (s *Shared) note(w work, state store.State, o outcome) error {
	o.Turn = w.turn
	write := s.Entries.Write
	if w.writes {
		write = s.Entries.WriteNow
	}
	return unrecorded(write(w.key, store.Entry{Key: w.key, Path: w.path, State: state, Value: o.encode()}))
}

func unrecorded(err error) error {
	if err == nil {
		return nil
	}
	return engine.Fatal(fmt.Errorf("cannot keep the run's record in the shared folder: %w", err))
}

func (s *Shared) recall(ctx context.Context, w work) (value any, known bool, err error) {
	var entry store.Entry
	var o outcome
	found, err := s.Entries.Read(w.key, &entry)
	if found {
		err = json.Unmarshal(entry.Value, &o)
	}
	switch {
	case err != nil || !found:
		return nil, false, unrecorded(err)
	case entry.State == store.Started:
		question := fmt.Sprintf("`%s` was cut off. It may have taken effect in part or in full, and may still be running on its worker. "+
			"Run it again? No goes on without it.", term.Shorten(term.Line(w.summary), 200))
		if again, err := s.Ask(ctx, w.path, &engine.Question{Text: question, Output: shape.Bool}); err != nil || again == true {
			return nil, false, err
		}
		return nil, true, cmp.Or(s.note(w, store.Done, outcome{Skipped: true}), engine.ErrSkipped)
	case o.Skipped:
		return nil, true, engine.ErrSkipped
	case o.Error.Value != nil:
		return nil, true, errors.New(shape.Text(o.Error.Value))
	case o.Done && o.Turn != w.turn && w.writes: // see inherit
		o.Value.Value = doneBefore + strings.TrimPrefix(shape.Text(o.Value.Value), doneBefore)
		return o.Value.Value, true, s.note(w, store.Done, o)
	}
	return o.Value.Value, o.Done && o.Turn == w.turn, nil
}

// Reply returns the reply to a model request, which ask gets unless the task, or for a shared call any run, has had it.
func (s *Shared) Reply(job *engine.Job, call memory.Call, ask func() (json.RawMessage, error)) (json.RawMessage, bool, error) {
	t, request := s.trace(job), withoutScratch(job.Task, call.Request)
	own, common := "call-"+hash([]byte(t.key), request), ""
	t.calls = append(t.calls, s.Entries.Path(own))
	if call.Shared {
		common = hash([]byte(call.Server), request, []byte(t.twin))
		t.calls = append(t.calls, s.Cache.Path(common))
	}

	var stored json.RawMessage
	found, _ := s.Entries.Read(own, &stored) // one that cannot be read is asked again
	if !found && call.Shared && !s.NoCache {
		found, _ = s.Cache.Read(common, &stored)
	}
	if !found {
		reply, err := ask()
		if err != nil {
			return nil, false, err
		}
		if stored = withoutScratch(job.Task, reply); call.Shared {
			_ = s.Cache.Write(common, stored) // another run only pays for it again
		}
	}
	t.turn = hash(stored)
	return bytes.ReplaceAll(stored, scratchMark, scratchOf(job.Task)), found, unrecorded(s.Entries.Write(own, stored))
}

// Spoil keeps the calls of a job's attempt from ever being served.
func (s *Shared) Spoil(job *engine.Job) {
	for _, file := range s.trace(job).calls {
		if err := os.Remove(file); err != nil && !errors.Is(err, fs.ErrNotExist) {
			job.Emit(engine.Event{Kind: engine.Warned, Message: "a useless answer may be served again: " + err.Error()})
		}
	}
}
