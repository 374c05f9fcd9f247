package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"skillrun/engine"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
	"skillrun/planner"
)

// A Handover is a sitting as a Cluster gets it.
type Handover struct {
	Order   Order
	Plan    *planner.Plan
	Options engine.Options // its Observe shows an event, and Keep stores one unless it is stored already
	Keep    func(engine.Event)
	Stored  *store.Run
	// Forgotten has the journal's entries that get another try.
	Forgotten []store.Entry

	Ask  AskFunc
	Warn func(message string)
	// Detach asks to leave once a worker has the run. Answers then go ahead of their questions.
	Detach  bool
	Answers map[string]string
}

// An Outcome is how a run ended for its client.
type Outcome struct {
	engine.Result
	Detached bool
}

// A Refusal is the error of a run that no worker would take, so that nothing ran.
type Refusal struct{ Reason string }

func (r Refusal) Error() string { return r.Reason }

// handedOver is the kind of the first event of a run that a Cluster does. No view shows it.
const handedOver engine.EventKind = "handed_over"

// detached is the status of a run that has been left to the workers.
const detached = "detached"

// A past is a stored run before a resume touches it.
type past struct {
	store.Info
	handedOver bool
	events     map[eventID]int
	entries    []store.Entry
}

// An eventID is the same whenever an event is read from a Cluster.
type eventID struct {
	time int64
	kind engine.EventKind
	path string
}

func idOf(e engine.Event) eventID { return eventID{e.Time.UnixNano(), e.Kind, e.Path} }

func wasHandedOver(runs *store.Store, id string) bool {
	for encoded, err := range runs.Events(id) {
		var first engine.Event
		return err == nil && json.Unmarshal(encoded, &first) == nil && first.Kind == handedOver
	}
	return false
}

func readPast(runs *store.Store, info store.Info) (p *past, err error) {
	p = &past{Info: info, handedOver: wasHandedOver(runs, info.ID), events: map[eventID]int{}}
	if !p.handedOver {
		return p, nil
	}
	if p.entries, err = runs.Entries(info.ID); err != nil {
		return nil, err
	}
	return p, journal.Replay(runs, info.ID, func(e engine.Event) { p.events[idOf(e)]++ })
}

// handOver has the cluster do the run, and folds its events into the store.
func (s *sitting) handOver(ctx context.Context, options engine.Options) (engine.Result, error) {
	if s.stored == nil {
		return engine.Result{}, errors.New("a run is not left to workers unless it is stored, as nobody could find it again")
	}
	before := s.link.past
	if before == nil {
		before = &past{Info: store.Info{Status: string(engine.Failed)}}
		journal.Append(s.stored, engine.Event{Time: time.Now(), Kind: handedOver})
	}
	h := Handover{
		Order: s.order(), Plan: s.plan, Options: options, Stored: s.stored,
		Ask: s.person.ask, Detach: s.flags.Bool("detach"), Answers: s.request.Answers,
		Warn: func(message string) {
			options.Observe(engine.Event{Time: time.Now(), Kind: engine.Warned, Message: message})
		},
		Keep: func(e engine.Event) {
			if id := idOf(e); before.events[id] > 0 {
				before.events[id]--
				return
			}
			s.usage.Add(e.Usage)
			journal.Append(s.stored, e)
		},
	}
	for _, entry := range before.entries {
		if _, found, err := s.stored.Recall(entry.Key); err == nil && !found {
			h.Forgotten = append(h.Forgotten, entry)
		}
	}

	outcome, err := s.link.Drive(ctx, h)
	usage, _ := json.Marshal(s.usage)
	if _, refused := errors.AsType[Refusal](err); refused {
		for _, entry := range h.Forgotten { // the workers may still have it, so the next resume must forget it again
			s.stored.Note(entry)
		}
		_ = s.stored.End(before.Status, cmp.Or(before.Error, err.Error()), before.Result, usage) // the refusal is the error to tell
		return engine.Result{}, err
	}
	if err == nil && !outcome.Detached {
		return outcome.Result, nil
	}
	if err = errors.Join(err, s.stored.End(detached, "", nil, usage)); err != nil {
		return engine.Result{}, failure(fmt.Errorf("%w\nTo take the run up again: %s", err, s.resumeLine()))
	}
	return engine.Result{}, s.leave()
}

// leave says how to find a run that goes on without its client.
func (s *sitting) leave() (err error) {
	if s.flags.Bool("json") {
		err = term.WriteJSON(s.out, map[string]string{"run": s.id, "skill": s.plan.Skill.Name, "status": detached})
	} else {
		_, err = fmt.Fprintln(s.out, s.id)
	}
	if err != nil {
		return failure(err)
	}
	if !s.flags.Bool("quiet") {
		fmt.Fprintln(s.person, "To follow it: "+s.resumeLine())
	}
	return exitError{}
}
