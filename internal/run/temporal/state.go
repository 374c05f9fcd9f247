package temporal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"skillrun/engine"
	"skillrun/internal/lang/shape"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/sharedfs"
	"skillrun/planner"
)

// An input is one thing that came in to a run: the end of a task, an answer or a request to cancel.
// The first is empty, and starts the run.
type input struct {
	At time.Time `json:"at"`
	// Task is the number of a task that ended. Outcome is the hash of its outcome, and Lost says why no worker
	// finished it. With neither, it was cancelled.
	Task    int    `json:"task,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Lost    string `json:"lost,omitempty"`
	// Inline is the outcome itself. Only the inputs in the shared folder have it, to spare a file each.
	Inline json.RawMessage `json:"kept,omitempty"`

	Answer *answer `json:"answer,omitempty"`
	Cancel bool    `json:"cancel,omitempty"`
}

// An answer is the input of the signal.
type answer struct {
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// An openTask is one that the scheduler has handed out.
type openTask struct {
	*engine.Task
	number   int
	clocks   []int
	promptID string            // tells a prompt from the run's others that start alike
	question *question         // the one that it waits for
	answers  map[string]string // to the questions that it has asked, by their paths

	logOffset int64 // how far the client has read its log
}

// A runState is the state of a session, which follows from its inputs alone.
type runState struct {
	*engine.Scheduler
	values  sharedfs.Folder
	observe func(engine.Event)

	now          time.Time // of the latest input
	open         map[int]*openTask
	taskCount    int
	clocks       map[*engine.Timeout]int
	prompts      map[string]int
	earlyAnswers map[string]string // answers that came before their questions
	asked        map[string]bool
	cancelled    error
}

// newRunState readies a session for its first input. An error of overdue ends it, even within an expression.
func newRunState(plan *planner.Plan, options engine.Options, values sharedfs.Folder, overdue func() error) (r *runState, err error) {
	r = &runState{
		values: values, open: map[int]*openTask{}, clocks: map[*engine.Timeout]int{}, prompts: map[string]int{},
		earlyAnswers: map[string]string{}, asked: map[string]bool{},
	}
	observe := options.Observe
	r.observe = func(e engine.Event) {
		e.Time = r.now
		if observe != nil {
			observe(e)
		}
	}
	options.Observe = r.observe
	r.Scheduler, err = engine.NewScheduler(plan, options, func() error { return cmp.Or(r.cancelled, overdue()) })
	return r, err
}

// maxInlineOutcome is the size up to which an outcome is kept in its input.
const maxInlineOutcome = 4 << 10

// apply advances the run by an input, and changes that to the form in which the shared folder keeps it.
func (r *runState) apply(in *input) error {
	r.now = in.At
	switch open := r.open[in.Task]; {
	case in.Cancel:
		r.cancelled = context.Canceled
	case in.Answer != nil:
		r.answer(in.Answer.Path, shape.Text(in.Answer.Value))
	case in.Task == 0: // the first input
	case open == nil:
		return fmt.Errorf("the run's history tells of a task %d, which its skill does not have here; do all machines have the same version?", in.Task)
	case in.Lost != "":
		r.complete(open, nil, engine.Fatal(errors.New(in.Lost)))
	case in.Outcome == "":
		r.complete(open, nil, context.Canceled)
	default:
		if err := r.applyOutcome(open, in); err != nil {
			return err
		}
	}
	r.advance()
	return nil
}

func (r *runState) applyOutcome(open *openTask, in *input) error {
	if in.Inline == nil {
		if err := r.values.Get(in.Outcome, &in.Inline); err != nil {
			return err
		}
	}
	var o taskOutcome
	if err := json.Unmarshal(in.Inline, &o); err != nil {
		return fmt.Errorf("the outcome of %s is damaged: %w", open.Path, err)
	}
	if len(in.Inline) > maxInlineOutcome {
		in.Inline = nil
	}
	if o.Question == nil {
		r.complete(open, o.Value.Value, o.err())
		return nil
	}
	open.question = o.Question
	path := o.Question.Path
	r.asked[path] = true
	if text, given := r.earlyAnswers[path]; given {
		delete(r.earlyAnswers, path)
		r.answer(path, text)
	}
	return nil
}

func (r *runState) complete(t *openTask, value any, err error) {
	delete(r.open, t.number)
	r.Complete(t.Task, value, err)
}

func (r *runState) advance() {
	for next := r.Next(); next != nil; next = r.Next() {
		r.taskCount++
		t := &openTask{Task: next, number: r.taskCount, answers: map[string]string{}}
		for _, timeout := range next.Timeouts {
			if r.clocks[timeout] == 0 {
				r.clocks[timeout] = len(r.clocks) + 1
			}
			t.clocks = append(t.clocks, r.clocks[timeout])
		}
		if next.Prompt != nil {
			hash := journal.PromptHash(next)
			t.promptID = journal.PromptID(hash, r.prompts[hash])
			r.prompts[hash]++
		}
		r.open[t.number] = t
	}
}

// answer gives a task what it waits for. An answer that comes twice counts once, so that it
// cannot decide about a writer that is cut off later.
func (r *runState) answer(path, text string) {
	for _, t := range r.inOrder() {
		if t.question == nil || t.question.Path != path {
			continue
		}
		if _, err := t.question.Output.Parse(text); err != nil {
			r.observe(engine.Event{Kind: engine.Warned, Path: path, Message: "an answer did not fit, so the question is still open: " + err.Error()})
		} else {
			t.question, t.answers[path] = nil, text
		}
		return
	}
	if !r.asked[path] {
		r.earlyAnswers[path] = text
	}
}

// inOrder lists the open tasks, top to bottom.
func (r *runState) inOrder() []*openTask {
	return slices.SortedFunc(maps.Values(r.open), func(a, b *openTask) int {
		return cmp.Or(slices.Compare(a.Order, b.Order), a.number-b.number)
	})
}

// replayEarlier calls apply with the inputs of the workflows that this one continues.
func replayEarlier(values sharedfs.Folder, start workflowInput, apply func(*input) error) error {
	for _, hash := range start.Earlier {
		var inputs []input
		if err := values.Get(hash, &inputs); err != nil {
			return err
		}
		for _, in := range inputs {
			if err := apply(&in); err != nil {
				return err
			}
		}
	}
	return nil
}
