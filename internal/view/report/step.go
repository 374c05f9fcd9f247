package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/view/timeline"
)

// A StepDetail is one step as `show RUN PATH --json` prints it.
type StepDetail struct {
	timeline.Step
	Why      string        `json:"why,omitempty"` // why it did not end well
	MS       int64         `json:"ms"`
	QueuedMS int64         `json:"queued_ms"`
	Does     string        `json:"does,omitempty"`  // its command, action or skill
	Inner    []*StepRecord `json:"steps,omitempty"` // the steps directly under it
}

// Remarks says in words why the step ran or did not, and what it had to say.
func (s StepDetail) Remarks() (remarks []string) {
	if s.Why != "" {
		remarks = append(remarks, s.Why)
	}
	if s.When != nil && s.When.Holds {
		remarks = append(remarks, describeGate("Its `when`", *s.When))
	}
	for _, gate := range s.Conditionals {
		remarks = append(remarks, describeGate("`"+gate.Condition+"`", gate))
	}
	if s.Until != nil {
		remarks = append(remarks, describeGate("Its `until`", *s.Until))
	}
	return append(remarks, s.Notes...)
}

func describeGate(name string, gate timeline.Gate) string {
	verb := "does not hold"
	if gate.Holds {
		verb = "holds"
	}
	return fmt.Sprintf("%s %s: %s", name, verb, cmp.Or(gate.Why, gate.Condition))
}

// A Part is a text under a label.
type Part struct{ Label, Text string }

// parts leaves out the empty texts.
func parts(all ...Part) []Part {
	return slices.DeleteFunc(all, func(p Part) bool { return p.Text == "" })
}

// Work returns what the step was to do, unless that is in its conversation.
func (s StepDetail) Work() []Part {
	if s.Kind == ir.Ask {
		return parts(Part{"Question", s.Filled})
	}
	labels := map[ir.Kind]string{ir.Run: "Command", ir.Uses: "Action", ir.Skill: "Skill"}
	return parts(Part{labels[s.Kind], s.Does}, Part{"With its values", s.Filled})
}

// Outcome returns what came of the step.
func (s StepDetail) Outcome() []Part {
	switch status, _ := s.Value.(map[string]any); {
	case s.Value == nil:
		return nil
	case s.Kind == ir.Run:
		return parts(Part{"Output", Plain(status["stdout"])}, Part{"Standard error", Plain(status["stderr"])}, Part{"Exit code", Plain(status["code"])})
	case s.Kind == ir.Prompt || s.Kind == ir.Ask:
		return parts(Part{"Answer", Plain(s.Value)})
	}
	return parts(Part{"Value", Plain(s.Value)})
}

// Plain returns text as it is, and any other value as JSON, both safe to show.
func Plain(value any) string {
	var b strings.Builder
	_ = writePlain(&b, value) // a workflow value is JSON
	return strings.TrimSuffix(b.String(), "\n")
}
