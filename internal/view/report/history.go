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

// A History is a stored run with all that its steps did, over all its resumes.
type History struct {
	*Record
	Arguments string
	Started   time.Time
	Trace     *timeline.Trace
	Graph     *planview.Graph
	Shown     Result
	Results   map[string]any // of its tasks, by path
}

// NewHistory returns the history of a run in which nothing has happened yet.
func NewHistory(run, skill string, g *planview.Graph) *History {
	return &History{Record: NewRecord(run, skill), Trace: timeline.New(), Graph: g}
}

// Observe folds a stored event in.
func (h *History) Observe(e engine.Event) {
	h.observeRun(e)
	h.Trace.Observe(e)
}

// Close adds how the run stands now. The record's steps are the trace's, so all views give them the same times.
func (h *History) Close(result engine.Result, shown Result) {
	h.Shown = shown
	h.Record.Close(result, shown)
	h.Trace.Close(result.Status, time.Now())
	for _, s := range h.Trace.Steps {
		h.add(recordOf(s), &s.State)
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
func (h *History) Took() string { return formatDuration(h.Trace.Elapsed) }

// Detail gathers what is known of a step.
func (h *History) Detail(s *timeline.Step) StepDetail {
	all, queued := s.Time()
	detail := StepDetail{Step: *s, Why: h.why(s), MS: all.Milliseconds(), QueuedMS: queued.Milliseconds()}
	for _, inner := range s.Steps {
		detail.Inner = append(detail.Inner, recordOf(inner))
	}
	if node := h.Graph.Node(ir.PlanPath(s.Path)); node != nil && s.Kind != ir.Prompt {
		detail.Does = node.Does
	}
	if s.IsTask() && (s.Status == engine.OK || s.Status == engine.Failed) {
		detail.Value = h.Results[s.Path]
	}
	return detail
}

func (h *History) why(s *timeline.Step) string {
	switch {
	case s.Fired():
		return "It fired, and so ended its skill."
	case s.FellShort():
		return "It fell short, and the run went on with its result."
	case s.Excused:
		return "The run went on, as the step has `on_error: continue`."
	case s.Status == engine.Skipped:
		return h.whySkipped(s)
	case s.Status != engine.Blocked:
		return ""
	case h.Status == engine.Paused && strings.HasPrefix(h.Error, s.Path+": "):
		return "The run is " + strings.TrimPrefix(h.Error, s.Path+": ")
	}
	what := "It did not start"
	if s.Started {
		what = "It did not finish"
	}
	switch origin, _, _ := strings.Cut(h.Error, ": "); {
	case h.Status == engine.Failed && h.Trace.Step(origin) != nil:
		return fmt.Sprintf("%s, as %s failed.", what, origin)
	case h.Status == engine.Paused || h.Status == engine.Interrupted:
		return fmt.Sprintf("%s, as the run was %s.", what, h.Status)
	}
	return what + ", as a step that it needs did not succeed."
}

func (h *History) whySkipped(s *timeline.Step) string {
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
