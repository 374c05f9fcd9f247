package quality

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"skillrun/engine"
	"skillrun/internal/run"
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

// newSession compiles and checks a job. The session is named after the job, so that a later evaluation finds its run.
func (e *Evaluator) newSession(ctx context.Context, j job) (*run.Session, error) {
	env := e.Env
	env.Bundled = j.skills
	workspace, err := env.Open(ctx, j.workspace, nil)
	if err != nil {
		return nil, err
	}
	target, err := workspace.CompileSkill("builtin:" + j.skill)
	if err != nil {
		return nil, err
	}
	r := target.NewRequest()
	r.Model, r.BaseURL, r.Arguments, r.Inputs, r.NoCache = j.model, e.BaseURL, j.arguments, j.inputs, !j.shared
	s, err := run.NewSession(r, run.Options{})
	if err != nil {
		return nil, err
	}
	identity, _ := json.Marshal([]any{j.label, j.model, e.BaseURL, j.arguments, j.inputs, target.Fingerprints()}) // plain data
	s.ID = fmt.Sprintf("%.12x", sha256.Sum256(identity))
	return s, nil
}

// runJob decodes a job's result into value, and returns all that the job has ever used. A job that
// was begun before is resumed, which does nothing twice. It is an error unless every step succeeded.
func (e *Evaluator) runJob(ctx context.Context, j job, value any) (usage engine.Usage, err error) {
	s, err := e.newSession(ctx, j)
	if err != nil {
		return usage, err
	}
	if info, unknown := e.Store.Find(s.ID); unknown == nil {
		err = s.Resume(e.Store, info)
	} else {
		err = s.Begin(e.Store)
	}
	if err != nil {
		return usage, err
	}
	var firstFailure error
	result, err := s.Run(ctx, func(event engine.Event) {
		if firstFailure == nil && event.Kind == engine.StepFinished && event.Status == engine.Failed {
			firstFailure = fmt.Errorf("%s: %s", event.Path, event.Message)
		}
	})
	if result.Status != engine.OK {
		err = cmp.Or(err, result.Err, firstFailure, fmt.Errorf("the run ended as %s", result.Status))
	}
	if err := errors.Join(err, result.StoreErr); err != nil {
		return usage, err
	}
	encoded, _ := json.Marshal(result.Value) // a workflow value is JSON
	return s.Usage, json.Unmarshal(encoded, value)
}
