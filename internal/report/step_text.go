package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/term"
	"skillrun/internal/trace"
)

// Text shows a step for a terminal. What a model, a tool or a command saw or wrote is never wrapped,
// and stands behind a bar, so that it cannot pass for a heading.
func (s StepStory) Text(style term.Style) string {
	t := &stepText{Style: style}
	fmt.Fprintf(t, "%s  %s  %s\n", t.Bold(term.Line(s.Title)), term.Line(s.Path), paint(style, s.Status))
	if s.Item != "" {
		t.line("Item: " + term.Line(s.Item))
	}
	t.line(s.timing())
	t.line(spending(s.Usage))
	for _, remark := range s.Remarks() {
		t.line(remark)
	}
	parts := s.Parts()
	if s.Does != "" {
		t.block(parts[0].Label, parts[0].Text)
		parts = parts[1:]
	}
	for i, a := range s.Attempts {
		if len(s.Attempts) > 1 {
			fmt.Fprintf(t, "\n%s\n", t.Bold(fmt.Sprintf("── Attempt %d of %d", i+1, len(s.Attempts))))
		}
		t.conversation(a, s.Value)
		if a.Error != "" && (i < len(s.Attempts)-1 || a.Error != s.Error) {
			t.block(t.Red("Error"), a.Error)
		}
	}
	for _, part := range parts {
		t.block(part.Label, part.Text)
	}
	if s.Status == engine.Failed {
		heading := "Error"
		if s.Cause != "" {
			heading += " in " + term.Line(s.Cause)
		}
		t.block(t.Red(heading), s.Error)
	}
	if s.Steps != nil {
		fmt.Fprintf(t, "\n%s\n", t.Bold("Steps"))
		var rows [][]string
		for _, inner := range s.Steps {
			rows = append(rows, inner.row(style))
		}
		t.WriteString(term.Table(rows))
	}
	return t.String()
}

func (s StepStory) timing() string {
	if s.MS == 0 {
		return ""
	}
	text := elapsed(time.Duration(s.MS) * time.Millisecond)
	if s.QueuedMS >= 50 {
		text += ", of which " + elapsed(time.Duration(s.QueuedMS)*time.Millisecond) + " queued"
	}
	if s.After != "" {
		text += ", after " + s.After
	}
	if s.Critical {
		text += "; on the critical path"
	}
	return text
}

type stepText struct {
	strings.Builder
	term.Style
}

func (t *stepText) line(text string) {
	if text != "" {
		t.WriteString(hanging(t.Style, term.Clean(text), "  "))
	}
}

func (t *stepText) block(heading, text string) {
	fmt.Fprintf(t, "\n%s\n", t.Bold(heading))
	for line := range strings.Lines(term.Clean(text)) {
		t.WriteString(strings.TrimSuffix(t.Dim("│")+" "+strings.TrimSuffix(line, "\n"), " ") + "\n")
	}
}

var speakers = map[string]string{"system": "System prompt", "user": "Prompt", "assistant": "Reply", trace.PersonRole: "From the person"}

// conversation leaves out a last message that is the answer, which follows.
func (t *stepText) conversation(a *trace.Attempt, answer any) {
	if a.Messages == nil {
		return
	}
	t.line(fmt.Sprintf("Agent %s, model %s, tools: %s", cmp.Or(a.Agent, "of the skill"), a.Model, cmp.Or(strings.Join(a.Tools, ", "), "none")))
	tools := map[string]string{}
	for i, m := range a.Messages {
		if m.Role == "tool" {
			t.block("Result of "+term.Line(tools[m.CallID]), m.Text)
		} else if m.Text != "" && (i < len(a.Messages)-1 || answer != m.Text) {
			t.block(speakers[m.Role], m.Text)
		}
		for _, call := range m.Calls {
			tools[call.ID] = call.Tool
			t.block("Call of "+t.Cyan(term.Line(call.Tool)), call.Arguments)
		}
	}
}
