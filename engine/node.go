package engine

import (
	"cmp"
	"errors"
	"slices"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
)

// A node is one run of a step, or one item or round of it.
type node struct {
	step  *ir.Step
	path  string
	order []int
	inner []*node // of a group or a skill

	attempts int // at its work, under its own retry and those around it
	done     bool
	outcome
	waiters []func()
	after   string // the path of what it waited for last
}

// An outcome is how a node ended.
type outcome struct {
	status  Status
	value   any
	has     bool // value is a result
	err     *StepError
	excused bool // it failed under on_error: continue
	ends    ending

	// What the run's status must reflect of the steps inside.
	partial, rejected bool
	short             *StepError // the first that fell short

	failures []any      // of a loop's items, with those that fell short
	lost     int        // of a loop's items, those that failed
	said     []Exchange // to the conversation that it is in
}

// An ending is what a stop or a fail cuts short.
type ending int

const (
	endsNothing ending = iota
	endsGroup
	endsSkill
)

func succeeded(value any) outcome { return outcome{status: OK, value: value, has: true} }

var errNoScratch = errors.New("the step uses ${SKILLRUN_SCRATCH}, and the run was given no scratch folder")

func (n *node) failed(err error) outcome {
	if errors.Is(err, expression.ErrInterrupted) { // no fault of the step's
		return outcome{status: Blocked}
	}
	if errors.Is(err, expression.ErrUnknown) { // all else that a plan refers to is there
		err = errNoScratch
	}
	return outcome{status: Failed, err: &StepError{n.path, err}}
}

// passed reports whether what waits for the node may go on.
func (o outcome) passed() bool { return o.status == OK || o.status == Skipped || o.excused }

// problem is the failure, or else what fell short inside, or nil.
func (o outcome) problem() *StepError {
	if o.status == Failed {
		return o.err
	}
	return o.short
}

// absorb folds in the outcome of a part. The first failure counts, and outweighs being blocked.
func (o *outcome) absorb(part outcome) {
	o.partial, o.rejected = o.partial || part.partial, o.rejected || part.rejected
	o.short = cmp.Or(o.short, part.short)
	if !part.passed() && o.status != Failed {
		o.status, o.err = part.status, part.err
	}
}

// valueAs is the value, or else the empty value of a type. The yes to a question is a value, though no result.
func (o outcome) valueAs(t *shape.Type) any {
	if o.status == OK && (o.has || o.value != nil) {
		return o.value
	}
	return t.Empty()
}

func (n *node) event(kind EventKind) Event {
	return Event{Kind: kind, Path: n.path, Order: n.order, Title: n.step.Title, Step: string(n.step.Kind)}
}

func (n *node) started(loop bool) Event {
	event := n.event(StepStarted)
	event.Loop, event.After = loop, n.after
	return event
}

func (n *node) finished() Event {
	event := n.event(StepFinished)
	event.Status = n.status
	if n.status == Failed {
		event.Message, event.Cause, event.Excused = n.err.Err.Error(), n.err.Path, n.excused
	} else if n.has {
		event.Value = n.value
	}
	if n.status == OK && n.short != nil {
		event.Message, event.Cause = n.short.Err.Error(), n.short.Path
	}
	return event
}

// child returns a part of n. Under a retry it may be one that an earlier attempt has done.
func (n *node) child(at site, step *ir.Step, path string, index int) *node {
	if kept := at.kept[path]; kept != nil {
		return kept
	}
	child := &node{step: step, path: path, order: append(slices.Clip(n.order), index)}
	if at.kept != nil {
		at.kept[path] = child
	}
	return child
}

// reopen readies a node that did not pass for another attempt.
func (n *node) reopen() {
	if n.done && !n.passed() {
		n.done = false
		for _, inner := range n.inner {
			inner.reopen()
		}
	}
}
