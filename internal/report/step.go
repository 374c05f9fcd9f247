package report

import (
	"cmp"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/graph"
	"skillrun/internal/trace"
	"skillrun/planner"
)

// A Story is a stored run with all that its steps did.
type Story struct {
	*Record
	Trace   *trace.Trace
	Graph   *graph.Graph
	Shown   Result
	Results map[string]any // of its tasks, by path
}

// A StepStory is one step as `show RUN PATH --json` prints it.
type StepStory struct {
	Path         string           `json:"path"`
	Title        string           `json:"title"`
	Item         string           `json:"item,omitempty"` // its name, for an item of a loop
	Kind         planner.Kind     `json:"kind"`
	Status       engine.Status    `json:"status"`
	Why          string           `json:"why,omitempty"` // it did not end well
	Error        string           `json:"error,omitempty"`
	Cause        string           `json:"cause,omitempty"` // the step under it where its failure arose
	MS           int64            `json:"ms"`
	QueuedMS     int64            `json:"queued_ms"`
	Critical     bool             `json:"critical"`
	After        string           `json:"after,omitempty"`
	When         *trace.Gate      `json:"when,omitempty"`
	Until        *trace.Gate      `json:"until,omitempty"`
	Conditionals []trace.Gate     `json:"conditionals,omitempty"`
	Does         string           `json:"does,omitempty"` // its command, action or skill
	Notes        []string         `json:"notes,omitempty"`
	Usage        engine.Usage     `json:"usage"`
	Attempts     []*trace.Attempt `json:"attempts,omitempty"`
	Value        any              `json:"value"`
	Steps        []StepRecord     `json:"steps,omitempty"` // those directly under it
}

// Tell gathers what is known of a step.
func (r *Story) Tell(s *trace.Step) StepStory {
	all, queued := s.Time()
	told := StepStory{
		Path: s.Path, Title: s.Title, Item: s.Item(), Kind: s.Kind, Status: s.Status, Why: r.why(s), Error: s.Error,
		MS: all.Milliseconds(), QueuedMS: queued.Milliseconds(), Critical: s.Critical(), After: s.After,
		When: s.When, Until: s.Until, Conditionals: s.Conditionals, Notes: s.Notes, Usage: s.Usage, Attempts: s.Attempts, Value: s.Value,
	}
	if s.Cause != s.Path {
		told.Cause = s.Cause
	}
	if node := r.Graph.Node(s.PlanPath()); node != nil && s.Kind != planner.Prompt {
		told.Does = node.Does
	}
	if s.IsTask() && (s.Status == engine.OK || s.Status == engine.Failed) {
		told.Value = r.Results[s.Path]
	}
	for _, inner := range s.Steps {
		took, _ := inner.Time()
		told.Steps = append(told.Steps, StepRecord{Path: inner.Path, Status: inner.Status, MS: took.Milliseconds(), Error: inner.Error})
	}
	return told
}

func (r *Story) why(s *trace.Step) string {
	switch {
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

func (r *Story) whySkipped(s *trace.Step) string {
	switch {
	case s.When != nil && !s.When.Holds:
		return fell("Its `when`", *s.When)
	case s.Parent != nil && s.Parent.Status == engine.Skipped:
		return s.Parent.Path + " was skipped."
	case s.Started:
		return "It was cut off, and the person chose not to repeat it."
	}
	return "A step above it stopped the work."
}

// Remarks says in words why the step ran or did not, and what it had to say.
func (s StepStory) Remarks() (remarks []string) {
	if s.Why != "" {
		remarks = append(remarks, s.Why)
	}
	if s.When != nil && s.When.Holds {
		remarks = append(remarks, fell("Its `when`", *s.When))
	}
	for _, gate := range s.Conditionals {
		remarks = append(remarks, fell("`"+gate.Condition+"`", gate))
	}
	if s.Until != nil {
		remarks = append(remarks, fell("Its `until`", *s.Until))
	}
	return append(remarks, s.Notes...)
}

func fell(name string, gate trace.Gate) string {
	verb := "does not hold"
	if gate.Holds {
		verb = "holds"
	}
	return fmt.Sprintf("%s %s: %s", name, verb, cmp.Or(gate.Why, gate.Condition))
}

// A Part is a text under a label.
type Part struct{ Label, Text string }

// Parts returns what the step did and what came of it, apart from its conversation.
func (s StepStory) Parts() (parts []Part) {
	add := func(label, text string) {
		if text != "" {
			parts = append(parts, Part{label, text})
		}
	}
	add(map[planner.Kind]string{planner.Run: "Command", planner.Uses: "Action", planner.Skill: "Skill"}[s.Kind], s.Does)
	switch status, _ := s.Value.(map[string]any); {
	case s.Value == nil:
	case s.Kind == planner.Run:
		add("Output", Plain(status["stdout"]))
		add("Standard error", Plain(status["stderr"]))
		add("Exit code", Plain(status["code"]))
	case s.Kind == planner.Prompt || s.Kind == planner.Ask:
		add("Answer", Plain(s.Value))
	default:
		add("Value", Plain(s.Value))
	}
	return parts
}

// Plain returns text as it is, and any other value as JSON, both safe to show.
func Plain(value any) string {
	var b strings.Builder
	_ = writePlain(&b, value) // a workflow value is JSON
	return strings.TrimSuffix(b.String(), "\n")
}

// Took words how long the run worked, over all its resumes.
func (r *Story) Took() string { return elapsed(r.Trace.Elapsed) }
