package timeline

import (
	"cmp"
	"slices"
	"time"

	"skillrun/internal/lang/ir"
)

// An Activity is what a task spends its time on.
type Activity string

// The activities.
const (
	Queued Activity = "queued" // waiting to send its first request
	Model  Activity = "model"
	Tools  Activity = "tools" // also waiting for a delegate
	Work   Activity = "work"  // a command or an action
	Person Activity = "person"
)

// firstActivity is what each kind of task begins with.
var firstActivity = map[ir.Kind]Activity{ir.Prompt: Queued, ir.Ask: Person, ir.Run: Work, ir.Uses: Work}

// A Phase is a stretch of one activity.
type Phase struct {
	Activity Activity      `json:"activity"`
	Start    time.Duration `json:"start"`
	End      time.Duration `json:"end"`
}

// A Span is a task's time from one start to its end. A task that a resume starts again has several.
type Span struct {
	Phases   []Phase `json:"phases"`
	Critical bool    `json:"critical,omitempty"` // the run's end waited for it

	step    *Step
	resumes int // the number of resumes before it
}

func (s *Span) start() time.Duration { return s.Phases[0].Start }
func (s *Span) end() time.Duration   { return s.Phases[len(s.Phases)-1].End }

// advance makes the span under way last until now, and returns it. It is nil unless the step is a running task.
func (s *Step) advance(now time.Duration) *Span {
	if s.Status != Running || len(s.Spans) == 0 {
		return nil
	}
	span := s.Spans[len(s.Spans)-1]
	span.Phases[len(span.Phases)-1].End = now
	return span
}

// enter begins the next phase of a running task.
func (s *Step) enter(activity Activity, now time.Duration) {
	if span := s.advance(now); span != nil {
		span.Phases = append(span.Phases, Phase{activity, now, now})
	}
}

// Time returns how long the step took, and for a task how much of that it was queued.
func (s *Step) Time() (all, queued time.Duration) {
	if !s.IsTask() {
		return s.End - s.Start, 0
	}
	for _, span := range s.Spans {
		all += span.end() - span.start()
		for _, phase := range span.Phases {
			if phase.Activity == Queued {
				queued += phase.End - phase.Start
			}
		}
	}
	return all, queued
}

// markCriticalPath walks back from the task that ended last. The scheduler starts tasks only in
// answer to a result, so a task waited for the one that ended last before it began: a step that it
// refers to, the item or round before it, or one that freed a slot. Delegates have schedulers of their own.
func (t *Trace) markCriticalPath() {
	byCaller := map[string][]*Span{}
	for _, s := range t.Steps {
		caller := ir.Caller(s.Path)
		byCaller[caller] = append(byCaller[caller], s.Spans...)
	}
	for _, spans := range byCaller {
		slices.SortStableFunc(spans, func(a, b *Span) int { return cmp.Compare(a.end(), b.end()) })
	}
	var walk func(caller string, from, until time.Duration)
	walk = func(caller string, from, until time.Duration) {
		var next *Span
		for _, span := range slices.Backward(byCaller[caller]) {
			if span.end() > until || span.start() < from || next != nil && next.resumesOtherTaskThan(span) {
				continue
			}
			span.Critical, span.step.Critical = true, true
			next, until = span, span.start()
			walk(span.step.Path, span.start(), span.end())
		}
	}
	walk("", 0, t.Elapsed)
}

// resumesOtherTaskThan reports whether this span started because a resume continued its own task,
// so that the other span, from before that resume, is not what it waited for.
func (s *Span) resumesOtherTaskThan(other *Span) bool {
	return other.resumes < s.resumes && other.step != s.step && s.step.Spans[0].resumes < s.resumes
}
