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
	inner []*node // the steps of a group or a called skill

	attempts int // counted through its own retry and those of the steps around it
	done     bool
	stepResult
	waiters []func()
	after   string // the path of what it waited for last
}

// A stepResult is how a node ended.
type stepResult struct {
	status    Status
	value     any
	hasValue  bool // value is a result to show; see valueAs
	err       *StepError
	continued bool // it failed under on_error: continue
	ends      ending

	// These pass up from the steps inside, and decide the run's status.
	partial, rejected bool
	shortfall         *StepError // the first step that fell short

	failures    []any      // a loop's items that failed or fell short, as failures(ID) gives them
	outcomes    []any      // a loop's items, as outcomes(ID) gives them
	failedItems int        // how many of a loop's items failed
	inPieces    bool       // it is an item that was split, and this is the result of the loop over its pieces
	patches     []any      // of an isolated step or item, or of a loop of them, as patches(ID) gives them
	exchanges   []Exchange // what it adds to the conversation that it is in
}

// An ending says how much a stop or a fail step ends early.
type ending int

const (
	endsNothing ending = iota
	endsGroup
	endsSkill
)

func succeeded(value any) stepResult { return stepResult{status: OK, value: value, hasValue: true} }

var errNoScratch = errors.New("the step uses ${SKILLRUN_SCRATCH}, and the run was given no scratch folder")

func (n *node) failed(err error) stepResult {
	if errors.Is(err, expression.ErrInterrupted) { // the step is not at fault
		return stepResult{status: Blocked}
	}
	if errors.Is(err, expression.ErrUnknown) { // the scratch folder is the only value that can be missing
		err = errNoScratch
	}
	return stepResult{status: Failed, err: &StepError{n.path, err}}
}

// passed reports whether what waits for the node may go on.
func (r stepResult) passed() bool { return r.status == OK || r.status == Skipped || r.continued }

// problem returns the failure, or else the first shortfall inside, or nil.
func (r stepResult) problem() *StepError {
	if r.status == Failed {
		return r.err
	}
	return r.shortfall
}

// include adds the result of an inner step, item or round. The first failure is kept, and takes precedence over Blocked.
func (r *stepResult) include(part stepResult) {
	r.partial, r.rejected = r.partial || part.partial, r.rejected || part.rejected
	r.shortfall = cmp.Or(r.shortfall, part.shortfall)
	if !part.passed() && r.status != Failed {
		r.status, r.err = part.status, part.err
	}
}

// valueAs returns the value, or else the empty value of a type. A yes to a question can be read here, although it is no result.
func (r stepResult) valueAs(t *shape.Type) any {
	if r.status == OK && (r.hasValue || r.value != nil) {
		return r.value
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
	event.Status, event.Patches = n.status, n.patches
	if n.status == Failed {
		event.Message, event.Cause, event.Excused = n.err.Err.Error(), n.err.Path, n.continued
	} else if n.hasValue {
		event.Value = n.value
	}
	if n.status == OK && n.shortfall != nil {
		event.Message, event.Cause = n.shortfall.Err.Error(), n.shortfall.Path
	}
	return event
}

// child returns an inner step, item or round of n. Under a retry it may be one that an earlier attempt has finished.
func (n *node) child(sc scope, step *ir.Step, path string, index int) *node {
	if kept := sc.retained[path]; kept != nil {
		return kept
	}
	child := &node{step: step, path: path, order: append(slices.Clip(n.order), index)}
	if sc.retained != nil {
		sc.retained[path] = child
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
