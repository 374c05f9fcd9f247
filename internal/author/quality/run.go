package quality

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/examples"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/planner"
	"skillrun/skill"
)

// A job is one run of a bundled skill.
type job struct {
	label            string // keeps equal jobs of two samples or settings apart
	skills           fs.FS
	skill, workspace string
	model, arguments string
	inputs           map[string]any
	// shared lets the job take answers from other jobs' stored calls. A review must not,
	// as those would be missing from its count of tokens.
	shared bool
}

// A readyJob is compiled and checked. Its runner must be closed if it is run.
type readyJob struct {
	job
	library *skill.Library
	plan    *planner.Plan
	runner  *agents.Runner
}

func (e *Evaluator) compile(j job) (*readyJob, error) {
	library, err := skill.NewLibrary(skill.Places{Workspace: j.workspace, Skills: j.skills, Agents: agents.Builtin})
	if err != nil {
		return nil, err
	}
	s, err := library.Skill("builtin:"+j.skill, nil)
	if err != nil {
		return nil, err
	}
	vocabulary := examples.Vocabulary(library.Workspace())
	plan, problems := planner.Compile(s, library, vocabulary)
	if plan == nil {
		return nil, problems
	}
	runner, err := agents.NewRunner(agents.Config{Library: library, Vocabulary: vocabulary, Model: j.model, BaseURL: e.BaseURL, Settings: e.Settings})
	if err != nil {
		return nil, err
	}
	return &readyJob{j, library, plan, runner}, runner.Check(plan, j.inputs)
}

// run decodes a job's result into value, and returns all that the job has ever used. A
// stored run is named after its job, so one that was begun before goes on where it stopped.
func (e *Evaluator) run(ctx context.Context, j job, value any) (usage engine.Usage, err error) {
	ready, err := e.compile(j)
	if err != nil {
		return usage, err
	}
	defer ready.runner.Close()
	identity, _ := json.Marshal([]any{j.label, j.model, e.BaseURL, j.arguments, j.inputs, journal.Fingerprints(ready.plan, ready.library)}) // plain data
	id := fmt.Sprintf("%.12x", sha256.Sum256(identity))

	if e.earlier[id].Status != string(engine.OK) {
		if err := e.carryOut(ctx, ready, id); err != nil {
			return usage, err
		}
	}
	info, err := e.Store.Find(id)
	if err != nil {
		return usage, err
	}
	if err := journal.Replay(e.Store, id, func(event engine.Event) { usage.Add(event.Usage) }); err != nil {
		return usage, err
	}
	return usage, json.Unmarshal(info.Result, value)
}

// carryOut begins the stored run with that id, or goes on with it.
func (e *Evaluator) carryOut(ctx context.Context, j *readyJob, id string) (err error) {
	var stored *store.Run
	info, resumed := e.earlier[id]
	if resumed {
		stored, err = journal.Reopen(e.Store, info)
	} else {
		stored, err = e.Store.Begin(store.Info{ID: id, Skill: j.skill, Workspace: j.workspace})
	}
	if err != nil {
		return err
	}
	record := journal.New(stored, journal.Options{Resumed: resumed, NoCache: !j.shared})
	result := j.drive(ctx, record, stored.Folder())
	encoded, _ := json.Marshal(result.Value) // a workflow value is JSON
	return errors.Join(result.Err, stored.End(string(result.Status), "", encoded, nil))
}

// drive runs a plan. Its result has an error unless every step succeeded.
func (j *readyJob) drive(ctx context.Context, record *journal.Journal, scratch string) engine.Result {
	var firstFailure error
	result, err := engine.Run(ctx, j.plan, engine.Options{
		Arguments: j.arguments, Inputs: j.inputs, Runner: j.runner, Scratch: scratch, Journal: record,
		Observe: func(event engine.Event) {
			record.Observe(event)
			if firstFailure == nil && event.Kind == engine.StepFinished && event.Status == engine.Failed {
				firstFailure = fmt.Errorf("%s: %s", event.Path, event.Message)
			}
		},
	})
	if err != nil {
		return engine.Result{Status: engine.Failed, Err: err}
	}
	if result.Status != engine.OK {
		result.Err = cmp.Or(result.Err, firstFailure, fmt.Errorf("the run ended as %s", result.Status))
	}
	return result
}
