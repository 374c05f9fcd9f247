package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"skillrun/engine"
	"skillrun/internal/harness/steering"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/sys/secret"
)

// Detached is the status of a run that has been left to the workers.
const Detached engine.Status = "detached"

// handedOver is the kind of the first event of a run that workers do. No view shows it.
const handedOver engine.EventKind = "handed_over"

// IsRemote reports whether a stored run was handed to workers.
func IsRemote(runs *store.Store, id string) bool {
	for encoded, err := range runs.Events(id) {
		var first engine.Event
		return err == nil && json.Unmarshal(encoded, &first) == nil && first.Kind == handedOver
	}
	return false
}

// An Executor is the run.Executor that has workers do a session. Its Execute returns a run.Failure
// if it loses track of the run, which may go on without it and can be resumed.
type Executor struct {
	Connection Connection
	Detach     bool // leave once a worker has the run

	// These hold a resumed run as it was before it was reopened.
	before  store.Info
	entries []store.Entry
	events  map[eventID]int
}

// An eventID is the same each time that an event is read from a Connection.
type eventID struct {
	time int64
	kind engine.EventKind
	path string
}

func idOf(e engine.Event) eventID { return eventID{e.Time.UnixNano(), e.Kind, e.Path} }

// Reopen notes what the store has of a run. It adds no event, as the run may have gone on while nobody watched.
func (x *Executor) Reopen(runs *store.Store, info store.Info) (stored *store.Run, err error) {
	x.before, x.events = info, map[eventID]int{}
	if x.entries, err = runs.Entries(info.ID); err != nil {
		return nil, err
	}
	if err := journal.Replay(runs, info.ID, func(e engine.Event) { x.events[idOf(e)]++ }); err != nil {
		return nil, err
	}
	return journal.Reopen(runs, info)
}

// Mailbox returns nil, since agents on workers take no messages.
func (*Executor) Mailbox(*run.Session) *steering.Mailbox { return nil }

// Execute has the workers do the run, and follows it to its end unless it is to detach.
func (x *Executor) Execute(ctx context.Context, s *run.Session, observe func(engine.Event)) (engine.Result, error) {
	if s.Stored == nil {
		return engine.Result{}, errors.New("a run is not left to workers unless it is stored, as nobody could find it again")
	}
	if x.before.ID == "" {
		x.before.Status = string(engine.Failed) // the status of a new run that is refused
		journal.NewLog(s.Stored).Append(engine.Event{Time: time.Now(), Kind: handedOver})
	}
	h := x.submission(s, observe)
	result, err := x.drive(ctx, h)
	usage, _ := json.Marshal(s.Usage) // it is plain data
	switch {
	case errors.As(err, new(Refusal)):
		for _, entry := range h.Forgotten { // the workers may still have it, so the next resume must forget it again
			s.Stored.SaveEntry(entry)
		}
		_ = s.Stored.End(x.before.Status, cmp.Or(x.before.Error, err.Error()), x.before.Result, usage) // the refusal is the error to report
		return engine.Result{}, err
	case err != nil:
		return engine.Result{}, run.Failure{Err: errors.Join(err, s.Stored.End(string(Detached), "", nil, usage))}
	}
	return result, nil
}

// drive refuses a plan that workers cannot do, and has them do any other.
func (x *Executor) drive(ctx context.Context, h Submission) (engine.Result, error) {
	if inputs, err := h.Plan.Bind(h.Options.Inputs); err == nil {
		if step := ir.Isolated(h.Plan, inputs); step != nil {
			return engine.Result{}, Refusal{fmt.Sprintf("step %s needs a worktree, and %v", step.ID, ir.ErrWorktreeOnWorkers)}
		}
	}
	return x.Connection.Drive(ctx, h)
}

func (x *Executor) submission(s *run.Session, observe func(engine.Event)) Submission {
	log := journal.NewLog(s.Stored)
	h := Submission{
		Spec: SessionSpec{
			Run: s.ID, Workspace: s.Target.Library.Workspace(), Request: s.Encode(),
			BaseURL: secret.PublicURL(s.BaseURL), Private: run.MayHoldKey(s.BaseURL),
			Budget: s.Budget, Attended: s.Attended && !x.Detach,
		},
		Plan: s.Target.Plan, Options: s.EngineOptions(), Stored: s.Stored, Ask: s.Ask, Detach: x.Detach, Answers: s.Answers,
		Keep: func(e engine.Event) {
			if id := idOf(e); x.events[id] > 0 {
				x.events[id]--
				return
			}
			s.Usage.Add(e.Usage)
			log.Append(e)
		},
	}
	h.Options.Observe = observe
	for _, entry := range x.entries {
		if _, found, err := s.Stored.Entry(entry.Key); err == nil && !found {
			h.Forgotten = append(h.Forgotten, entry)
		}
	}
	return h
}
