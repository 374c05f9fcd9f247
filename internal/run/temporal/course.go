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

// A turn is one thing that came in to a run. The first is empty, and sets it going.
type turn struct {
	At time.Time `json:"at"`
	// Task ended with the outcome that has this hash, or was Lost, or else was never finished.
	Task    int    `json:"task,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	Lost    string `json:"lost,omitempty"`
	// Kept is the outcome itself. Only the turns in the shared folder have it, to spare a file each.
	Kept json.RawMessage `json:"kept,omitempty"`

	Answer *answer `json:"answer,omitempty"`
	Cancel bool    `json:"cancel,omitempty"`
}

// An answer is the input of the signal.
type answer struct {
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// A task is one that the scheduler has handed out.
type task struct {
	*engine.Task
	number   int
	clocks   []int
	twin     string            // of a prompt: how it opens, and how many did so before it
	question *question         // that it waits for
	answers  map[string]string // to those that it has put, by their paths
}

// A course is the state of a sitting, which follows from its turns alone.
type course struct {
	*engine.Scheduler
	values  sharedfs.Folder
	observe func(engine.Event)

	now       time.Time // of the latest turn
	open      map[int]*task
	tasks     int
	clocks    map[*engine.Timeout]int
	twins     map[string]int
	early     map[string]string // answers that came before their questions
	asked     map[string]bool
	cancelled error
}

// newCourse readies a sitting for its first turn. Overdue can end it from outside, even within an expression.
func newCourse(plan *planner.Plan, options engine.Options, values sharedfs.Folder, overdue func() error) (c *course, err error) {
	c = &course{
		values: values, open: map[int]*task{}, clocks: map[*engine.Timeout]int{}, twins: map[string]int{},
		early: map[string]string{}, asked: map[string]bool{},
	}
	observe := options.Observe
	c.observe = func(e engine.Event) {
		e.Time = c.now
		if observe != nil {
			observe(e)
		}
	}
	options.Observe = c.observe
	c.Scheduler, err = engine.NewScheduler(plan, options, func() error { return cmp.Or(c.cancelled, overdue()) })
	return c, err
}

// mostKept is the size up to which an outcome is kept in its turn.
const mostKept = 4 << 10

// play takes a turn, and returns it as it is to be kept in the shared folder.
func (c *course) play(t turn) (turn, error) {
	c.now = t.At
	switch open := c.open[t.Task]; {
	case t.Cancel:
		c.cancelled = context.Canceled
	case t.Answer != nil:
		c.answer(t.Answer.Path, shape.Text(t.Answer.Value))
	case t.Task == 0: // the first turn
	case open == nil:
		return t, fmt.Errorf("the run's history tells of a task %d, which its skill does not have here; do all machines have the same version?", t.Task)
	case t.Lost != "":
		c.complete(open, nil, engine.Fatal(errors.New(t.Lost)))
	case t.Outcome == "":
		c.complete(open, nil, context.Canceled)
	default:
		if err := c.conclude(open, &t); err != nil {
			return t, err
		}
	}
	c.advance()
	return t, nil
}

func (c *course) conclude(open *task, t *turn) error {
	if t.Kept == nil {
		if err := c.values.Get(t.Outcome, &t.Kept); err != nil {
			return err
		}
	}
	var o outcome
	if err := json.Unmarshal(t.Kept, &o); err != nil {
		return fmt.Errorf("the outcome of %s is damaged: %w", open.Path, err)
	}
	if len(t.Kept) > mostKept {
		t.Kept = nil
	}
	if o.Question == nil {
		c.complete(open, o.Value.Value, o.err())
		return nil
	}
	open.question = o.Question
	path := o.Question.Path
	c.asked[path] = true
	if text, given := c.early[path]; given {
		delete(c.early, path)
		c.answer(path, text)
	}
	return nil
}

func (c *course) complete(t *task, value any, err error) {
	delete(c.open, t.number)
	c.Complete(t.Task, value, err)
}

func (c *course) advance() {
	for next := c.Next(); next != nil; next = c.Next() {
		c.tasks++
		t := &task{Task: next, number: c.tasks, answers: map[string]string{}}
		for _, timeout := range next.Timeouts {
			if c.clocks[timeout] == 0 {
				c.clocks[timeout] = len(c.clocks) + 1
			}
			t.clocks = append(t.clocks, c.clocks[timeout])
		}
		if next.Prompt != nil {
			opening := journal.PromptHash(next)
			t.twin = journal.PromptID(opening, c.twins[opening])
			c.twins[opening]++
		}
		c.open[t.number] = t
	}
}

// answer gives a task what it waits for. An answer that comes twice counts once, so that it
// cannot decide about a writer that is cut off later.
func (c *course) answer(path, text string) {
	for _, t := range c.inOrder() {
		if t.question == nil || t.question.Path != path {
			continue
		}
		if _, err := t.question.Output.Parse(text); err != nil {
			c.observe(engine.Event{Kind: engine.Warned, Path: path, Message: "an answer did not fit, so the question is still open: " + err.Error()})
		} else {
			t.question, t.answers[path] = nil, text
		}
		return
	}
	if !c.asked[path] {
		c.early[path] = text
	}
}

// inOrder lists the open tasks, top to bottom.
func (c *course) inOrder() []*task {
	return slices.SortedFunc(maps.Values(c.open), func(a, b *task) int {
		return cmp.Or(slices.Compare(a.Order, b.Order), a.number-b.number)
	})
}

// earlierTurns calls play with the turns of the workflows that this one continues.
func earlierTurns(values sharedfs.Folder, s start, play func(turn) error) error {
	for _, hash := range s.Earlier {
		var turns []turn
		if err := values.Get(hash, &turns); err != nil {
			return err
		}
		for _, t := range turns {
			if err := play(t); err != nil {
				return err
			}
		}
	}
	return nil
}
