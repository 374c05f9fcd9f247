package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"skillrun/planner"
)

// delegating has each job call a plan, whose tasks go to inner, and fail or answer as that run does.
func delegating(plan *planner.Plan, inner runnerFunc) Runner {
	return runnerFunc(func(ctx context.Context, job *Job) (any, error) {
		result, err := job.Call(ctx, 1, plan, "from "+job.Path, inner)
		if err == nil && result.Err != nil {
			err = result.Err
		}
		return result.Value, err
	})
}

func TestCallsShareOneSlotWithoutDeadlock(t *testing.T) {
	outer, inner := compile(t, steps("## e | for: x in 1..40 | > A")), compile(t, steps("## d | for: x in 1..2 | > D"))
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		tr := try(t.Context(), t, outer, Options{Concurrency: 1, Runner: runnerFunc(func(ctx context.Context, job *Job) (any, error) {
			var calls sync.WaitGroup
			results := make([]any, 2)
			for i := range results {
				calls.Go(func() {
					result, _ := job.Call(ctx, i+1, inner, "", twoRequests)
					results[i] = result.Value
				})
			}
			calls.Wait()
			return results, request(ctx, job, time.Minute)
		})})
		tr.expect(t, OK, "")
		equal(t, "the bubble's time", time.Since(start), 40*9*time.Minute)
		equal[any](t, "an item", tr.Value.([]any)[7], []any{[]any{"e[7]/1.d[0]", "e[7]/1.d[1]"}, []any{"e[7]/2.d[0]", "e[7]/2.d[1]"}})
		equal(t, "its steps are in the stream", slices.Contains(tr.paths(StepFinished, OK), "e[7]/2.d[1]"), true)
	})
}

func TestACallTakesOverFromItsJob(t *testing.T) {
	var got []any
	runner := delegating(compile(t, steps("## d | tools: Read, Edit | > $ARGUMENTS")), func(_ context.Context, job *Job) (any, error) {
		p := job.Prompt
		got = append(got, job.Path, job.Attempt, job.Readonly, job.Writes, job.Scratch, p.Text, p.At, strings.Join(p.Tools, " "))
		if job.Readonly && job.Attempt == 1 {
			return nil, errBroken
		}
		return "", nil
	})
	plan := compile(t, steps("## a | at: HEAD | retry: 1 | > A", "## b | tools: Edit | > B"))
	try(t.Context(), t, plan, Options{Runner: runner, Scratch: "scratch"}).expect(t, OK, "")
	equal(t, "the delegates", got, []any{
		"a/1.d", 1, true, false, "scratch", "from a", "HEAD", "Read",
		"a/1.d", 2, true, false, "scratch", "from a", "HEAD", "Read",
		"b/1.d", 1, false, true, "scratch", "from b", "", "Read Edit",
	})
}

func TestNoTwoAttemptsUnderARetriedJobAreAlike(t *testing.T) {
	var got []string
	runner := delegating(compile(t, steps("## d | retry: 1 | > D")), func(_ context.Context, job *Job) (any, error) {
		got = append(got, fmt.Sprint(job.Callers, job.Attempt))
		return nil, errBroken
	})
	try(t.Context(), t, compile(t, steps("## a | retry: 1 | > A")), Options{Runner: runner})
	equal(t, "the callers and the attempt of each", got, []string{"[] 1", "[] 2", "[2] 2", "[2] 3"})
}

func TestAReaderCannotCallAnActionThatWrites(t *testing.T) {
	options := Options{Runner: delegating(compile(t, steps("## d | uses: save | with: {text: hello}")), nil)}
	try(t.Context(), t, compile(t, steps("## a | > A")), options).expect(t, Failed, "a/1.d: the action save writes")
	try(t.Context(), t, compile(t, steps("## a | tools: Edit | > A")), options).expect(t, OK, "")
}

func TestWhatACallPassesUp(t *testing.T) {
	outer, inner := compile(t, steps("## a | on_error: continue | > A")), compile(t, steps("## d | > D"))
	for status, err := range map[Status]error{Partial: errBroken, Failed: Fatal(errBroken), Paused: ErrPaused} {
		tr := try(t.Context(), t, outer, Options{Runner: delegating(inner, func(context.Context, *Job) (any, error) { return nil, err })})
		if tr.Status != status || status != Partial && !errors.Is(tr.Err, err) {
			t.Errorf("after %v the run is %s with %v, want %s", err, tr.Status, tr.Err, status)
		}
	}
}

func TestATimeoutCountsTheWorkOfACallAndNotItsQueue(t *testing.T) {
	runner := delegating(compile(t, steps("## d | > D")), twoRequests)
	enough, short := compile(t, steps("## e | for: x in 1..5 | timeout: 121s | > A")), compile(t, steps("## a | timeout: 119s | > A"))
	synctest.Test(t, func(t *testing.T) {
		try(t.Context(), t, enough, Options{Runner: runner, Concurrency: 1}).expect(t, OK, "")
		try(t.Context(), t, short, Options{Runner: runner, Concurrency: 1}).expect(t, Failed, "timed out after 1m59s")
	})
}

func TestAJobThatGivesUpItsWaitLosesNoSlot(t *testing.T) {
	plan := compile(t, steps("## e | for: x in 1..3 | > A"))
	synctest.Test(t, func(t *testing.T) {
		tr := try(t.Context(), t, plan, Options{Concurrency: 1, Runner: runnerFunc(func(ctx context.Context, job *Job) (any, error) {
			release, err := job.Slot(ctx)
			if err != nil {
				return nil, err
			}
			defer release(false)
			impatient, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			if _, err := job.Slot(impatient); errors.Is(err, context.DeadlineExceeded) {
				job.Emit(Event{Kind: Warned})
			}
			return "", nil
		})})
		tr.expect(t, OK, "")
		equal(t, "those that gave up", tr.paths(Warned, ""), []string{"e[0]", "e[1]", "e[2]"})
	})
}

func TestAJobThatYieldsHoldsNoSlot(t *testing.T) {
	plan := compile(t, steps("## e | for: x in 1..3 | > A"))
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		try(t.Context(), t, plan, Options{Concurrency: 1, Runner: runnerFunc(func(ctx context.Context, job *Job) (any, error) {
			job.Yield()
			time.Sleep(time.Hour)
			return "", request(ctx, job, time.Minute)
		})}).expect(t, OK, "")
		equal(t, "the bubble's time", time.Since(start), time.Hour+3*time.Minute)
	})
}
