package expression_test

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"skillrun/internal/lang/expression"
)

// endless builds next to nothing, and would take days.
const endless = `let l = 1..100000; any(l, any(l, any(l, # < 0)))`

func TestALongEvaluationCanBeInterrupted(t *testing.T) {
	e, _ := compile(endless)
	asked := 0
	_, err := e.Eval(func(ref expression.Ref) (any, bool) {
		asked++
		return asked > 3, ref.Kind == expression.Interruption
	})
	if !errors.Is(err, expression.ErrInterrupted) {
		t.Errorf("got %v", err)
	}
}

func TestALongEvaluationRunsOutOfTime(t *testing.T) {
	e, _ := compile(endless)
	synctest.Test(t, func(t *testing.T) {
		_, err := e.Eval(func(expression.Ref) (any, bool) {
			time.Sleep(time.Second) // of the test's own clock
			return nil, false
		})
		if err == nil || !strings.Contains(err.Error(), "at most 10 seconds") {
			t.Errorf("got %v", err)
		}
	})
}
