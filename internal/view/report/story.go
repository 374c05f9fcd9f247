package report

import (
	"fmt"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/view/planview"
	"skillrun/internal/view/timeline"
)

// A Story is a stored run with all that its steps did, over all its resumes.
type Story struct {
	*Record
	Arguments string
	Started   time.Time
	Trace     *timeline.Trace
	Graph     *planview.Graph
	Shown     Result
	Results   map[string]any // of its tasks, by path
}

// NewStory returns the story of a run in which nothing has happened yet.
func NewStory(run, skill string, g *planview.Graph) *Story {
	return &Story{Record: NewRecord(run, skill), Trace: timeline.New(), Graph: g}
}

// Observe folds a stored event in.
func (r *Story) Observe(e engine.Event) {
	r.observeRun(e)
	r.Trace.Observe(e)
}

// Close adds how the run stands now. The record's steps are the trace's, so all views give them the same times.
func (r *Story) Close(result engine.Result, shown Result) {
	r.Shown = shown
	r.Record.Close(result, shown)
	r.Trace.Close(result.Status, time.Now())
	for _, s := range r.Trace.Steps {
		r.add(recordOf(s), &s.State)
	}
}

func recordOf(s *timeline.Step) *StepRecord {
	took, _ := s.Time()
	note := itemName(s.Item)
	if s.Fired() {
		note += "  fired"
	} else if s.FellShort() {
		note += "  fell short"
	}
	return &StepRecord{Path: s.Path, Status: s.Status, MS: took.Milliseconds(), Error: s.Error, note: strings.TrimSpace(note)}
}

// Took says how long the run worked, over all its resumes.
func (r *Story) Took() string { return formatDuration(r.Trace.Elapsed) }

// Tell gathers what is known of a step.
func (r *Story) Tell(s *timeline.Step) StepStory {
	all, queued := s.Time()
	detail := StepStory{Step: *s, Why: r.why(s), MS: all.Milliseconds(), QueuedMS: queued.Milliseconds()}
	for _, inner := range s.Steps {
		detail.Inner = append(detail.Inner, recordOf(inner))
	}
	if node := r.Graph.Node(s.PlanPath()); node != nil && s.Kind != ir.Prompt {
		detail.Does = node.Does
	}
	if s.IsTask() && (s.Status == engine.OK || s.Status == engine.Failed) {
		detail.Value = r.Results[s.Path]
	}
	return detail
}

func (r *Story) why(s *timeline.Step) string {
	switch {
	case s.Fired():
		return "It fired, and so ended its skill."
	case s.FellShort():
		return "It fell short, and the run went on with its result."
	case s.Excused:
		return "The run went on, as the step has `on_error: continue`."
	case s.Status == engine.Skipped:
		return r.whySkipped(s)
	case s.Status != engine.Blocked:
		return ""
	case r.Status == engine.Paused && strings.HasPrefix(r.Error, s.Path+": "):
		return "The run is " + strings.TrimPrefix(r.Error, s.Path+": ")
	}
	what := "It did not start"
	if s.Started {
		what = "It did not finish"
	}
	switch origin, _, _ := strings.Cut(r.Error, ": "); {
	case r.Status == engine.Failed && r.Trace.Step(origin) != nil:
		return fmt.Sprintf("%s, as %s failed.", what, origin)
	case r.Status == engine.Paused || r.Status == engine.Interrupted:
		return fmt.Sprintf("%s, as the run was %s.", what, r.Status)
	}
	return what + ", as a step that it needs did not succeed."
}

func (r *Story) whySkipped(s *timeline.Step) string {
	switch {
	case s.When != nil && !s.When.Holds:
		return describeGate("Its `when`", *s.When)
	case s.Parent != nil && s.Parent.Status == engine.Skipped:
		return s.Parent.Path + " was skipped."
	case s.Started:
		return "It was cut off, and the person chose not to repeat it."
	}
	return "A step above it stopped the work."
}
