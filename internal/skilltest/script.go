package skilltest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"skillrun/engine"
	"skillrun/examples"
	"skillrun/internal/shape"
	"skillrun/internal/source"
	"skillrun/planner"
	"skillrun/skill"
)

// A script settles the tasks of one case. It is an engine.Journal, as that also stands before the actions.
type script struct {
	plan      *planner.Plan
	answers   []*answer
	workspace *workspace
	trace     *trace
	untrusted bool

	mu      sync.Mutex
	missing []*engine.Task
}

// errUnanswered fails only its own step, so that one run finds all the answers that it can tell are missing.
var errUnanswered = errors.New("the case has no answer for this step")

func (s *script) Admit(*engine.Task) {}

func (s *script) Do(ctx context.Context, job *engine.Job, do func() (any, error)) (any, error) {
	a, lacking := s.find(job.Task)
	switch {
	case a != nil:
		return a.value, a.err
	case lacking:
		return nil, errUnanswered
	case job.Command != nil:
		return s.workspace.run(ctx, job.Task)
	}
	return do()
}

// find returns the most exact answer to a task. Without one, it says whether the task cannot do without.
func (s *script) find(task *engine.Task) (best *answer, lacking bool) {
	run := pathOf(task.Path, s.plan)
	run.attempt = task.Attempt
	s.mu.Lock()
	defer s.mu.Unlock()
	if task.Prompt != nil || task.Question != nil {
		s.trace.asked = append(s.trace.asked, asking{run, task})
	}
	for _, a := range s.answers {
		if a.path.covers(run) && (best == nil || a.path.compare(best.path) > 0) {
			best = a
		}
	}
	if best != nil {
		best.used = true
		return best, false
	}
	if task.Command != nil && !s.untrusted || isHarmless(task) {
		return nil, false
	}
	s.missing = append(s.missing, task)
	return nil, true
}

// isHarmless reports whether a task is an action that neither writes nor needs the network.
func isHarmless(task *engine.Task) bool {
	return task.Action != nil && !task.Writes && !examples.NeedsNetwork(task.Action.Name, task.Action.With)
}

// reportMissing names the first task of each step that had no answer.
func (s *script) reportMissing(at source.Text, problems *skill.Diagnostics) {
	slices.SortFunc(s.missing, func(a, b *engine.Task) int { return slices.Compare(a.Order, b.Order) })
	seen := map[string]bool{}
	for _, task := range s.missing {
		run := pathOf(task.Path, s.plan)
		key := run.general()
		if seen[key] {
			continue
		}
		seen[key] = true
		switch step := run.last().step; {
		case task.Command != nil:
			problems.Errorf(at, "the command of %s is not run, as its skill shadows a bundled one; test it by its path to trust it, or add %s under `answers`", task.Path, key)
		case task.Action != nil:
			problems.Errorf(at, "%s has no answer, and in a test %s may neither write nor use the network; add `%s: %s` under `answers`",
				task.Path, task.Action.Name, key, sample(lenient(step.Each)))
		default:
			problems.Errorf(at, "%s has no answer; add `%s: %s` under `answers`", task.Path, key, sample(answerType(step)))
		}
	}
}

// sample is an answer that fits a type, to start from.
func sample(t *shape.Type) string {
	switch {
	case t.Choices != nil:
		return t.Choices[0]
	case t.Kind == shape.KindString:
		return "TEXT"
	case t.Kind != shape.KindObject:
		return shape.Text(t.Empty())
	}
	var fields []string
	for _, field := range t.Fields {
		if !field.Optional {
			fields = append(fields, field.Name+": "+sample(field.Type))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
