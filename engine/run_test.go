package engine

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
)

func panicOf(f func()) (message string) {
	defer func() { message = fmt.Sprint(recover()) }()
	f()
	return ""
}

func TestAPanicReachesTheCallerOnceTheOtherTasksHaveEnded(t *testing.T) {
	plan, inner := compile(t, steps("## e | for: x in 1..3 | on_error: continue | retry: 2 | > A")), compile(t, steps("## d | > D"))
	for name, fault := range map[string]runnerFunc{
		"in a task":       func(context.Context, *Job) (any, error) { panic("scripted") },
		"in a call":       delegating(inner, func(context.Context, *Job) (any, error) { panic("scripted") }).Run,
		"in the observer": func(context.Context, *Job) (any, error) { return "", nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			ended := make(chan string, 3)
			options := Options{Runner: runnerFunc(func(ctx context.Context, job *Job) (any, error) {
				if job.Path == "e[1]" {
					synctest.Wait()
					return fault(ctx, job)
				}
				<-ctx.Done()
				ended <- job.Path
				return nil, ctx.Err()
			})}
			options.Observe = func(e Event) {
				if e.Kind == StepFinished {
					panic("scripted")
				}
			}
			message := panicOf(func() { _, _ = Run(t.Context(), plan, options) })
			if !strings.Contains(message, "scripted") || name != "in the observer" && !strings.Contains(message, "run_test.go") {
				t.Errorf("a panic %s came as %s", name, message)
			}
			equal(t, "the tasks that ended after a panic "+name, len(ended), 2)
		})
	}
}

func TestTheOpenTasksDoNotGrowWithTheItems(t *testing.T) {
	s, err := NewScheduler(compile(t, steps("## e | for: x in 1..1000 | > A")), Options{Concurrency: 4}, func() error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	var open []*Task
	for task := s.Next(); task != nil; task = s.Next() {
		open = append(open, task)
	}
	equal(t, "the open tasks", len(open), 40)
	s.Complete(open[7], "", nil)
	equal(t, "the task that gets the room", s.Next().Path, "e[40]")
	equal(t, "another", s.Next() != nil, false)
}

func TestAMissingScratchFolderIsNotTheRoot(t *testing.T) {
	for _, step := range []string{"## a | run: touch ${SKILLRUN_SCRATCH}/notes", "## a | > Read ${SKILLRUN_SCRATCH}/notes"} {
		tr := try(t.Context(), t, compile(t, steps(step)), Options{})
		tr.expect(t, Failed, "no scratch folder")
		equal(t, "the tasks", tr.order, nil)
	}
}
