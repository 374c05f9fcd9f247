package report

import (
	"testing"
	"time"

	"skillrun/engine"
	"skillrun/internal/view/planview"
	"skillrun/internal/view/timeline"
)

func TestAResumedStepHasOneTimeInEveryView(t *testing.T) {
	history := NewHistory("id", "name", &planview.Graph{})
	observe := func(second int64, kind engine.EventKind, status engine.Status) {
		history.Observe(engine.Event{Time: time.Unix(second, 0), Kind: kind, Status: status, Path: "work", Order: []int{0}, Step: "prompt"})
	}
	observe(1, engine.StepStarted, "")
	observe(4, engine.StepFinished, engine.Blocked)
	observe(60, timeline.Resumed, "")
	observe(60, engine.StepStarted, "")
	observe(62, engine.StepFinished, engine.OK)
	history.Close(engine.Result{Status: engine.OK}, plainResult{})
	if listed, detail := history.Steps[0].MS, history.Detail(history.Trace.Step("work")).MS; listed != 5000 || detail != 5000 {
		t.Errorf("the run lists %d ms and the step tells %d; want 5000", listed, detail)
	}
}
