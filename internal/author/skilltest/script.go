package skilltest

import (
	"context"
	"errors"
	"strings"

	"skillrun/internal/actions"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
)

// A script answers the tasks of one case.
type script struct {
	answers   []*answer
	workspace *workspace
	untrusted bool
}

// errUnanswered fails only its own step, so that the run goes on and finds the other answers that are missing.
var errUnanswered = errors.New("the case has no answer for this step")

func (s script) doTask(ctx context.Context, task *task, do func() (any, error)) (any, error) {
	switch a := s.answerTo(task); {
	case a != nil:
		return a.value, a.err
	case !s.mayRun(task):
		return nil, errUnanswered
	case task.Command != nil:
		return s.workspace.runCommand(ctx, task.Task)
	}
	return do()
}

// answerTo returns the most exact answer to a task, or nil.
func (s script) answerTo(task *task) (best *answer) {
	for _, a := range s.answers {
		if a.path.covers(task.path) && (best == nil || a.path.compare(best.path) > 0) {
			best = a
		}
	}
	return best
}

// mayRun reports whether a task is really done if it has no answer.
func (s script) mayRun(task *task) bool {
	return task.Command != nil && !s.untrusted || task.isHarmless()
}

// isHarmless reports whether a task is an action that neither writes nor needs the network.
func (t *task) isHarmless() bool {
	return t.Action != nil && !t.Writes && !actions.NeedsNetwork(t.Action.Name, t.Action.With)
}

// reportMissing names the first task of each step that had no answer.
func (s script) reportMissing(t *trace, at syntax.Text, problems *syntax.Problems) {
	seen := map[string]bool{}
	for _, task := range t.tasks {
		key := task.path.general()
		if seen[key] || s.mayRun(task) || s.answerTo(task) != nil {
			continue
		}
		seen[key] = true
		switch step := task.path.last().step; {
		case task.Command != nil:
			problems.Errorf(at, "the command of %s is not run, as its skill shadows a bundled one; test it by its path to trust it, or add %s under `answers`", task.Path, key)
		case task.Action != nil:
			problems.Errorf(at, "%s has no answer, and in a test %s may neither write nor use the network; add `%s: %s` under `answers`",
				task.Path, task.Action.Name, key, sample(answerType(step)))
		default:
			problems.Errorf(at, "%s has no answer; add `%s: %s` under `answers`", task.Path, key, sample(answerType(step)))
		}
	}
}

func (s script) reportUnused(t *trace, problems *syntax.Problems) {
	used := map[*answer]bool{}
	for _, task := range t.tasks {
		used[s.answerTo(task)] = true
	}
	for _, a := range s.answers {
		if !used[a] {
			problems.Errorf(a.key, "this was never used: no such step ran, or a more exact path answered it; remove it, or mend its path")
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
