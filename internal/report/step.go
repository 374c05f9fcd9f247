package report

import (
	"cmp"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/ir"
	"skillrun/internal/trace"
)

// A StepStory is one step as `show RUN PATH --json` prints it.
type StepStory struct {
	Path         string           `json:"path"`
	Title        string           `json:"title"`
	Item         string           `json:"item,omitempty"` // its name, for an item of a loop
	Kind         ir.Kind          `json:"kind"`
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
	add(map[ir.Kind]string{ir.Run: "Command", ir.Uses: "Action", ir.Skill: "Skill"}[s.Kind], s.Does)
	switch status, _ := s.Value.(map[string]any); {
	case s.Value == nil:
	case s.Kind == ir.Run:
		add("Output", Plain(status["stdout"]))
		add("Standard error", Plain(status["stderr"]))
		add("Exit code", Plain(status["code"]))
	case s.Kind == ir.Prompt || s.Kind == ir.Ask:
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
