// Package skilltest runs a skill's own test cases, and saves a past run as one.
//
// A case is a YAML file: arguments, fixtures, scripted answers and expectations. The real
// engine runs it in a temporary repository. Prompts and questions get only the case's
// answers, and an action that would write or need the network must have one too. Commands
// run, confined where the system can, unless the case stands in for them.
//
// A case that is at fault is broken, and never passes: it has a slip in it, leaves a prompt
// without an answer, has an answer that nothing uses, or expects nothing.
package skilltest

import (
	"cmp"
	"context"

	"skillrun/engine"
	"skillrun/examples"
	"skillrun/internal/source"
	"skillrun/planner"
	"skillrun/skill"
)

// A Suite is a skill with the cases to run.
type Suite struct {
	Skill *skill.Skill
	Cases []skill.Location
	// Partial says that the skill has more cases, so that these say nothing about its gates.
	Partial bool
	// Untrusted keeps the skill's commands from running.
	Untrusted bool

	library *skill.Library
	notes   skill.Diagnostics
}

// A Verdict is what became of a case.
type Verdict string

// The verdicts.
const (
	Passed Verdict = "passed"
	Failed Verdict = "failed" // the skill did not do what the case expects
	Broken Verdict = "broken" // the case or the skill has an error
)

// A Report is the outcome of a Suite.
type Report struct {
	Skill string       `json:"skill"`
	Cases []CaseReport `json:"cases"`
	Gates []Gate       `json:"gates"`
	// Diagnostics are the skill's own. With an error among them, no case ran.
	Diagnostics skill.Diagnostics `json:"diagnostics"`
}

// A CaseReport is the outcome of one case.
type CaseReport struct {
	Name        string            `json:"name"`
	File        string            `json:"file"`
	Status      Verdict           `json:"status"`
	Failures    []Failure         `json:"failures,omitempty"`
	Diagnostics skill.Diagnostics `json:"diagnostics,omitempty"`
}

func (c CaseReport) verdict() Verdict {
	switch {
	case c.Diagnostics.Failed():
		return Broken
	case c.Failures != nil:
		return Failed
	}
	return Passed
}

// A Failure is an expectation that the run did not meet.
type Failure struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Message  string `json:"message"`
	Expected string `json:"expected,omitempty"`
	Actual   string `json:"actual,omitempty"`
}

func failureAt(place source.Text, message, expected, actual string) Failure {
	file, line := placeOf(place)
	return Failure{file, line, message, expected, actual}
}

func placeOf(text source.Text) (file string, line int) {
	var marks skill.Diagnostics
	marks.Errorf(text, "")
	return marks[0].File, marks[0].Line
}

// Run runs the cases, one after another. The error is the context's, or that of a
// temporary folder that cannot be used.
func (s *Suite) Run(ctx context.Context) (Report, error) {
	report := Report{Skill: s.Skill.ID, Cases: []CaseReport{}, Gates: []Gate{}}
	w, err := newWorkspace()
	if err != nil {
		return report, err
	}
	defer w.remove()
	plan, problems := w.compile(s)
	report.Diagnostics = append(append(skill.Diagnostics{}, s.notes...), problems...)
	gates := gatesOf(plan)
	for _, file := range s.Cases {
		outcome := CaseReport{Name: Name(file), File: file.String(), Status: Broken}
		if plan != nil {
			outcome.Failures, outcome.Diagnostics, err = s.try(ctx, file, plan, w, gates)
			if err != nil {
				return report, err
			}
			outcome.Status = outcome.verdict()
		}
		report.Cases = append(report.Cases, outcome)
	}
	if !s.Partial {
		report.Gates = append(report.Gates, gates...)
	}
	return report, nil
}

// try runs one case. Its diagnostics are the faults of the case itself.
func (s *Suite) try(ctx context.Context, file skill.Location, plan *planner.Plan, w *workspace, gates gates) ([]Failure, skill.Diagnostics, error) {
	c, problems := readCase(file, plan)
	if problems.Failed() {
		return nil, problems.Sorted(), nil
	}
	if err := w.reset(); err != nil {
		return nil, nil, err
	}
	if err := w.furnish(ctx, c.fixtures); err != nil {
		problems.Errorf(c.place("files", "change", "branches"), "cannot make the case's repository: %v", err)
		return nil, problems, ctx.Err()
	}
	t := newTrace(plan, w.dir)
	script := &script{plan: plan, answers: c.answers, workspace: w, trace: t, untrusted: s.Untrusted}
	ctx, remove, err := examples.DryRun(ctx) // a case has no token to post with
	if err != nil {
		return nil, nil, err
	}
	defer remove()
	t.result, err = engine.Run(ctx, plan, engine.Options{
		Arguments: c.arguments, Inputs: c.inputs, Scratch: w.scratch, Journal: script,
		Observe: func(e engine.Event) { t.observe(e); gates.observe(plan, e) },
	})
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, nil, err
	}
	script.reportMissing(c.place("answers"), &problems)
	if problems.Failed() {
		return nil, problems.Sorted(), nil
	}
	failures := c.judge(t)
	// A run that went another way leaves answers over. That is then no fault of the case's.
	for _, a := range c.answers {
		if !a.used && failures == nil {
			problems.Errorf(a.key, "this was never used: no such step ran, or a more exact path answered it; remove it, or mend its path")
		}
	}
	return failures, problems.Sorted(), nil
}
