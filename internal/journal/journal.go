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
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"sync"

	"skillrun/engine"
	"skillrun/internal/memory"
	"skillrun/internal/store"
)

// Options are what a Journal works with.
type Options struct {
	Resumed bool
	// NoCache keeps other runs' model calls from being served.
	NoCache bool
	Ask     func(ctx context.Context, path string, question *engine.Question) (any, error)
}

// A Journal is the engine.Journal and the memory.Keeper of one run.
type Journal struct {
	run     *store.Run
	options Options

	tasks   sync.Map // from each open *engine.Task to its identity
	twins   twins
	servers *servers
}

type identity struct {
	key     string
	opening string // a hash of what a prompt gives its model
	ordinal int    // among the prompts that open alike
	turn    string // a hash of its model's latest reply
	prelude string // the key of the act that came before its first reply
}

// The kinds of entries, by the start of their keys.
const (
	taskPrefix = "task-"
	actPrefix  = "act-"
	twinPrefix = "twin-"
	mailPrefix = "mail-"
	serversKey = "servers"
)

// New returns the journal of a run.
func New(run *store.Run, options Options) *Journal {
	return &Journal{
		run: run, options: options, servers: recallServers(run),
		twins: twins{run: run, resumed: options.Resumed, next: map[string]int{}, claimed: map[string]int{}},
	}
}

// Admit gives a task its identity.
func (j *Journal) Admit(task *engine.Task) {
	id := identity{key: keyOf(task)}
	if task.Prompt != nil {
		// A model sees none of these three, so they must not keep another run's calls from fitting.
		seen := *task.Prompt
		seen.Agent, seen.At, seen.MaxTurns = "", "", 0
		id.opening = hash(withoutScratch(task, encode(seen)))
		id.ordinal = j.twins.ordinal(id.opening, id.key)
	}
	j.tasks.Store(task, id)
}

// keyOf hashes a task's path, its attempt and all that it is given.
func keyOf(task *engine.Task) string {
	h := sha256.New()
	h.Write(encode(engine.Task{Path: task.Path, Attempt: task.Attempt, Prompt: task.Prompt, Command: task.Command, Question: task.Question}))
	if task.Action != nil {
		writeExact(h, []any{task.Action.Name, task.Action.With})
	}
	return taskPrefix + hash(h.Sum(nil))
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

func encode(data any) json.RawMessage {
	encoded, _ := json.Marshal(data) // tasks, events and workflow values are all plain data
	return encoded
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
func (j *Journal) Act(ctx context.Context, job *engine.Job, act memory.Act, do func() (string, error)) (string, error) {
	id := j.identity(job)
	w := work{key: actPrefix + hash([]byte(id.key), []byte(act.Key)), turn: id.turn, path: job.Path, summary: act.Summary, writes: act.Writes}
	if id.turn == "" {
		id.prelude = w.key
		j.tasks.Store(job.Task, id)
	}
	value, _, err := j.once(ctx, w, func() (any, error) { return do() })
	if errors.Is(err, engine.ErrSkipped) {
		return "This call was cut off by a crash, and the person chose not to repeat it. It may have taken effect in part or in full.", nil
	}
	output, _ := value.(string)
	return output, err
}
