package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

var errBroken = errors.New("broken")

func TestReadersOverlapAndATurnWaitsForAll(t *testing.T) {
	runManually(t, steps(
		"## a | context: fork | > A",
		"## b | run: ls | readonly: true",
		"## c | context: fork | > {{ a }}",
		"## turn | > Sum up.",
		"## d | context: fork | > D",
	), 0, func(s *manualRun) {
		s.running("a", "b", "d")
		s.end("a", nil, "b", "c", "d")
		s.end("c", nil, "b", "d")
		s.end("b", nil, "d", "turn")
		s.end("turn", nil, "d")
		s.end("d", nil)
		equal(s.t, "the result", (<-s.done).Result, Result{Status: OK, Value: "d", HasValue: true})
	})
}

func TestBarriers(t *testing.T) {
	for path, barrier := range map[string]string{
		"m":   "## m | run: make",
		"m.n": "## m\n### n | context: fork | tools: Edit | > Edit.",
		"m!1": "## m | context: fork | > See !`make`.",
		"ask": "## ask | ask: Go on?",
	} {
		t.Run(path, func(t *testing.T) {
			lines := append([]string{"## a | context: fork | > A", "## b | context: fork | > B"}, strings.Split(barrier, "\n")...)
			runManually(t, steps(append(lines, "## c | context: fork | > C", "## d | context: fork | > D")...), 0, func(s *manualRun) {
				s.running("a", "b")
				s.end("b", nil, "a")
				s.end("a", nil, path)
				if path == "m!1" {
					s.end(path, nil, "m")
					path = "m"
				}
				s.end(path, nil, "c", "d")
			})
		})
	}
}

func TestItemsMoveAtTheirOwnPaceAndMergeInOrder(t *testing.T) {
	runManually(t, steps("## e | for: x in 1..3", "### a | > A", "### b | ask: Is {{ a }} right? | output: bool", "### c | > C"), 0, func(s *manualRun) {
		s.running("e[0].a", "e[1].a", "e[2].a")
		s.end("e[2].a", nil, "e[0].a", "e[1].a", "e[2].b")
		s.end("e[2].b", nil, "e[0].a", "e[1].a", "e[2].c")
		s.end("e[2].c", nil, "e[0].a", "e[1].a")
		s.end("e[1].a", nil, "e[0].a", "e[1].b")
		s.end("e[0].a", nil, "e[0].b", "e[1].b")
		s.end("e[1].b", nil, "e[0].b", "e[1].c")
		s.end("e[1].c", nil, "e[0].b")
		s.end("e[0].b", nil, "e[0].c")
		s.end("e[0].c", nil)
		equal[any](s.t, "the result", (<-s.done).Value, []any{"e[0].c", "e[1].c", "e[2].c"})
	})
}

func TestItemsThatWaitForAStepAboveAreNotAllOpened(t *testing.T) {
	runManually(t, steps("## slow | context: fork | > A", "## e | for: x in 1..5000", "### a | value: slow"), 0, func(s *manualRun) {
		s.end("slow", nil)
		tr := <-s.done
		early := slices.IndexFunc(tr.events, func(e Event) bool { return e.Kind == StepFinished })
		equal(s.t, "steps started early", len(finishedRun{events: tr.events[:early]}.paths(StepStarted, "")), 2+defaultWidth)
		equal(s.t, "results", len(tr.Value.([]any)), 5000)
	})
}

func TestWritingItemsOverlapOnlyUnderConcurrency(t *testing.T) {
	runManually(t, steps("## a | for: x in 1..2 | run: make", "## b | for: x in 1..4 | concurrency: 2 | run: make"), 0, func(s *manualRun) {
		s.running("a[0]")
		s.end("a[0]", nil, "a[1]")
		s.end("a[1]", nil, "b[0]", "b[1]")
		s.end("b[1]", nil, "b[0]", "b[2]")
		s.end("b[2]", errBroken, "b[0]")
		s.end("b[0]", nil)
		(<-s.done).expect(s.t, Failed, "b[2]: broken")
	})
}

func TestEarlierItemsGoFirst(t *testing.T) {
	var want []string
	for i := range 200 {
		want = append(want, fmt.Sprintf("e[%d]", i))
	}
	plan := compile(t, steps("## e | for: x in 1..200 | > A", "## last | context: fork | > B"))
	equal(t, "the order", try(t.Context(), t, plan, Options{Concurrency: 1}).order, append(want, "last"))

	// A slot never idles, so the next item gets it while the second step of this one is not ready.
	runManually(t, steps("## e | for: x in 1..50", "### a | > A", "### b | > {{ a }}"), 1, func(s *manualRun) {
		s.end("e[0].a", nil, "e[1].a")
		s.end("e[1].a", nil, "e[0].b")
		s.end("e[0].b", nil, "e[1].b")
		s.end("e[1].b", nil, "e[2].a")
	})
}

func TestAFailureLetsReadersFinishAndStartsNoWriter(t *testing.T) {
	runManually(t, steps(
		"## e | for: x in 1..2 | > A",
		"## other | context: fork | > B",
		"## user | context: fork | > {{ e }}",
		"## late | context: fork | > {{ other }}",
		"## writer | run: make",
	), 0, func(s *manualRun) {
		s.end("e[0]", errBroken, "e[1]", "other")
		s.end("other", nil, "e[1]", "late")
		s.end("e[1]", nil, "late")
		s.end("late", nil)
		tr := <-s.done
		tr.expect(s.t, Failed, "e[0]: broken")
		equal(s.t, "blocked", tr.paths(StepFinished, Blocked), []string{"user", "writer"})
	})
}

func TestCancellingInterrupts(t *testing.T) {
	runManually(t, steps("## e | for: x in 1..500 | on_error: continue | retry: 3 | > A", "## after | > B"), 2, func(s *manualRun) {
		s.running("e[0]", "e[1]")
		s.cancel(errors.New("a signal"))
		s.running()
		tr := <-s.done
		tr.expect(s.t, Interrupted, "a signal")
		equal(s.t, "tasks", len(tr.order), 2)
		equal(s.t, "failed", tr.paths(StepFinished, Failed), nil)
	})

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	tr := try(ctx, t, compile(t, steps("## a | > A")), Options{})
	tr.expect(t, Interrupted, "canceled")
	equal(t, "tasks", tr.order, nil)
}

func TestCancellingEndsAnExpression(t *testing.T) {
	plan := compile(t, steps("## a | value: let l = 1..100000; any(l, any(l, any(l, # < 0))) | on_error: continue"))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var status Status
	result, err := Run(ctx, plan, Options{Observe: func(e Event) {
		cancel() // the step has started, and its expression is next
		status = e.Status
	}})
	if err != nil || result.Status != Interrupted || status != Blocked {
		t.Errorf("the run is %s and its step %s: %v", result.Status, status, err)
	}
}

func TestFatalPassesContinueAndRetry(t *testing.T) {
	runManually(t, steps(
		"## g | on_error: continue | retry: 2",
		"### e | for: x in 1..3 | on_error: continue | retry: 2 | until: false | max: 2 | > A",
		"## beside | context: fork | > B",
		"## after | > C",
	), 0, func(s *manualRun) {
		s.end("g.e[1]#1", Fatal(errBroken))
		tr := <-s.done
		tr.expect(s.t, Failed, "g.e[1]#1: broken")
		equal(s.t, "tasks", len(tr.order), 4)
		equal(s.t, "retries", tr.paths(Retried, ""), nil)
	})
}

func TestAPauseStartsNothingMoreAndLetsTheRestFinish(t *testing.T) {
	runManually(t, steps(
		"## q | for: x in [1] | ask: Go on? | on_error: continue | retry: 2",
		"## e | for: x in 1..5 | > A",
		"## after | value: 1 + len(e)",
	), 2, func(s *manualRun) {
		s.running("e[0]", "e[1]", "q[0]")
		s.end("q[0]", fmt.Errorf("%w: nobody is there", ErrPaused), "e[0]", "e[1]")
		s.end("e[0]", nil, "e[1]")
		s.end("e[1]", nil)
		tr := <-s.done
		tr.expect(s.t, Paused, "q[0]: paused: nobody is there")
		equal(s.t, "done", tr.paths(StepFinished, OK), []string{"e[0]", "e[1]"})
	})
}
