package temporal

import (
	"context"
	"errors"
	"testing"

	"skillrun/engine"
	"skillrun/internal/lang/shape"
)

func TestTakeoverKeepsAnswersButNoLeaveToRepeat(t *testing.T) {
	ctx := context.WithValue(t.Context(), activityTaskKey{}, &activityTask{answers: map[string]string{"push": "yes"}, takenOver: true})
	q := &engine.Question{Output: shape.Publish(shape.Bool)}
	if got, err := ask(ctx, "push", q); got != true {
		t.Errorf("a step's question gets %v, %v; want the answer from before", got, err)
	}
	if got, err := askToRepeat(ctx, "push", q); !errors.Is(err, engine.ErrPaused) {
		t.Errorf("the question about a writer gets %v, %v; want it put again", got, err)
	}
}

func TestAnAnswerRepeatsAWriterOnce(t *testing.T) {
	f := &follower{ctx: t.Context(), pending: map[*question]*pendingQuestion{}, asked: map[taskQuestion]bool{}}
	f.Answers = map[string]string{"push": "yes"}
	f.Ask = func(context.Context, string, *engine.Question) (any, error) { return true, nil }
	for _, step := range []struct {
		name   string
		task   int
		paused bool
	}{{"cut off", 1, false}, {"cut off again", 1, true}, {"another attempt at the step", 2, false}} {
		q := &question{Path: "push"}
		f.askForAnswer(step.task, q)
		if paused := errors.Is(f.pending[q].err, engine.ErrPaused); paused != step.paused {
			t.Errorf("%s: paused is %v, want %v", step.name, paused, step.paused)
		}
	}
}
