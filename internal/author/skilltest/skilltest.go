// Package skilltest runs a skill's own test cases, and saves a stored run as one.
//
// A case is a YAML file: arguments, fixtures, scripted answers and expectations. The real
// engine runs it in a temporary repository. Prompts and questions get only the case's
// answers, and an action that would write or need the network must have one too. Commands
// run, confined where the system can, unless the case stands in for them.
//
// A case that is at fault is broken, and never passes: it has a mistake in it, leaves a prompt
// without an answer, has an answer that nothing uses, or expects nothing.
//
// A case is found (find.go), read (case.go) and run in a workspace, where it answers each task
// (script.go). Its expectations are then checked against the trace of that run. To save a stored
// run, save.go replays it, and writer.go turns that trace into YAML. Package eval runs the same
// cases on a real model, each time as a [Trial].
package skilltest

import (
	"context"

	"skillrun/engine"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/sys/secret"
)

// A Suite is a skill with the cases to run.
type Suite struct {
	Skill *definition.Skill
	Cases []definition.Location
	// Partial says that the skill has more cases, so that these say nothing about its gates.
	Partial bool
	// Untrusted keeps the skill's commands from running.
	Untrusted bool
	// PassEnv names the only credentials that its commands get.
	PassEnv []string
	// Keys are kept from its commands and out of a saved case, like all that looks like a credential.
	Keys secret.Keys

	library *definition.Library
	notes   syntax.Problems
}

// Run runs the cases, one after another. The error is the context's, or that of a
// temporary folder that cannot be used.
func (s *Suite) Run(ctx context.Context) (Report, error) {
	report := Report{Skill: s.Skill.ID, Cases: []CaseReport{}, Gates: []Gate{}}
	w, problems, err := s.newWorkspace()
	if err != nil {
		return report, err
	}
	defer w.remove()
	report.Diagnostics = append(append(syntax.Diagnostics{}, s.notes...), problems...)
	for _, file := range s.Cases {
		result, err := w.runCase(ctx, file)
		if err != nil {
			return report, err
		}
		report.Cases = append(report.Cases, result)
	}
	if !s.Partial && w.plan != nil {
		report.Gates = append(report.Gates, gatesOf(w.plan, w.taken)...)
	}
	return report, nil
}

func (w *workspace) runCase(ctx context.Context, file definition.Location) (CaseReport, error) {
	report := CaseReport{Name: CaseName(file), File: file.String(), Status: Broken}
	if w.plan == nil {
		return report, nil
	}
	c := readCase(file, w)
	if !c.problems.Failed() {
		var err error
		if report.Failures, err = c.run(ctx); err != nil {
			return report, err
		}
	}
	report.Diagnostics = syntax.Diagnostics(c.problems).Sorted()
	switch {
	case c.problems.Failed():
	case report.Failures != nil:
		report.Status = Failed
	default:
		report.Status = Passed
	}
	return report, nil
}

// run returns what the skill did otherwise than the case expects. The case's own faults become its problems.
func (c *testCase) run(ctx context.Context) ([]Failure, error) {
	if _, err := c.plan.Bind(c.inputs); err != nil {
		c.problems.Errorf(c.place("inputs"), "%v; give it under `inputs`", err)
		return nil, nil
	}
	if err := c.setUp(ctx, c.fixtures); err != nil {
		c.problems.Errorf(c.place("files", "change", "branches"), "cannot make the case's repository: %v", err)
		return nil, ctx.Err()
	}
	t, err := c.runSkill(ctx, engine.Options{Arguments: c.arguments, Inputs: c.inputs, Scratch: c.scratch}, c.doTask)
	if err != nil {
		return nil, err
	}
	c.reportMissing(t)
	if c.problems.Failed() {
		return nil, nil
	}
	failures := c.check(t)
	if failures == nil { // a run that went another way leaves answers unused, which is no fault of the case's
		c.reportUnused(t)
	}
	return failures, nil
}

// check compares a run with the case's status and expectations.
func (c *testCase) check(t *trace) (failures []Failure) {
	if status := t.result.Status; status != c.status {
		message := "the run did not end as expected; if this is right, add `status: " + string(status) + "`"
		if _, given := c.keys["status"]; given {
			message = "status: " + string(c.status)
		}
		failures = append(failures, failureAt(c.place("status", "expect"), message, string(c.status), t.describeStatus()))
		if status == engine.Failed { // all else follows from that
			return failures
		}
	}
	for _, e := range c.expectations {
		if f, failed := e.check(t); failed {
			failures = append(failures, f)
		}
	}
	return failures
}
