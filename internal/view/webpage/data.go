package webpage

import (
	"fmt"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
	"skillrun/internal/view/timeline"
)

// maxValueBytes is as much of a step's value or output as a page holds. Conversations are whole.
const maxValueBytes = 64 << 10

// data is what the script builds the page from; assets/data.js has its types.
type data struct {
	Elapsed time.Duration    `json:"elapsed"`
	Pauses  []timeline.Pause `json:"pauses,omitempty"`
	Graph   []*node          `json:"graph,omitempty"`
	Steps   []step           `json:"steps,omitempty"`
	Texts   []string         `json:"texts"`

	indexes map[string]textIndex
}

// A textIndex is an index into Texts, which has each text once: many agents share a system prompt. 0 is no text.
type textIndex int

type step struct {
	Path     string           `json:"path"`
	Title    textIndex        `json:"title"`
	Item     textIndex        `json:"item,omitempty"`
	Kind     ir.Kind          `json:"kind"`
	Parent   string           `json:"parent,omitempty"`
	Node     string           `json:"node"`
	Loop     bool             `json:"loop,omitempty"`
	Status   engine.Status    `json:"status"`
	Start    time.Duration    `json:"start"`
	End      time.Duration    `json:"end"`
	Spans    []*timeline.Span `json:"spans,omitempty"`
	Usage    engine.Usage     `json:"usage,omitzero"`
	After    string           `json:"after,omitempty"`
	Cause    string           `json:"cause,omitempty"`
	Held     *bool            `json:"held,omitempty"` // whether its `when` held
	Remarks  textIndex        `json:"remarks,omitempty"`
	Error    textIndex        `json:"error,omitempty"`
	Blocks   []block          `json:"blocks,omitempty"`
	Attempts []attempt        `json:"attempts,omitempty"`
}

type block struct {
	Label string    `json:"label"`
	Text  textIndex `json:"text"`
	HTML  bool      `json:"html,omitempty"` // it is rendered Markdown
}

type attempt struct {
	Agent    textIndex `json:"agent,omitempty"`
	Model    textIndex `json:"model,omitempty"`
	Tools    textIndex `json:"tools,omitempty"`
	Error    textIndex `json:"error,omitempty"`
	Messages []message `json:"messages,omitempty"`
}

// A message with a Tool is a call: its Text is the arguments.
type message struct {
	Role   string     `json:"role"`
	Text   textIndex  `json:"text"`
	Tool   textIndex  `json:"tool,omitempty"`
	Result *textIndex `json:"result,omitempty"`
}

func newData(history *report.History) data {
	d := data{
		Elapsed: history.Trace.Elapsed, Pauses: history.Trace.Pauses, Graph: layOut(history.Graph.Steps),
		Texts: []string{""}, indexes: map[string]textIndex{"": 0},
	}
	for _, s := range history.Trace.Steps {
		d.Steps = append(d.Steps, d.step(history.Detail(s)))
	}
	return d
}

func (d *data) step(s report.StepDetail) step {
	shown := step{
		Path: s.Path, Title: d.text(s.Title), Item: d.text(s.Item), Kind: s.Kind, Node: ir.PlanPath(s.Path), Loop: s.Loop, Status: s.Status,
		Start: s.Start, End: s.End, Spans: s.Spans, Usage: s.Usage, After: s.After, Cause: s.Cause,
		Remarks: d.text(strings.Join(s.Remarks(), "\n")), Error: d.text(s.Error), Blocks: d.blocks(s),
	}
	if s.Fired() {
		shown.Status = engine.Rejected
	}
	if s.Parent != nil {
		shown.Parent = s.Parent.Path
	}
	if s.When != nil {
		shown.Held = &s.When.Holds
	}
	for _, a := range s.Attempts {
		shown.Attempts = append(shown.Attempts, d.attempt(a))
	}
	return shown
}

func (d *data) text(text string) textIndex {
	index, known := d.indexes[text]
	if !known {
		index = textIndex(len(d.Texts))
		d.indexes[text] = index
		d.Texts = append(d.Texts, term.Clean(text))
	}
	return index
}

func (d *data) blocks(s report.StepDetail) (blocks []block) {
	if answer, ok := s.Value.(string); ok && s.Kind == ir.Prompt {
		return []block{{"Answer", d.text(string(markdown(answer))), true}}
	}
	for _, part := range append(s.Work(), s.Outcome()...) {
		if len(part.Text) > maxValueBytes {
			part.Text = term.Cut(part.Text, maxValueBytes) + fmt.Sprintf("\n`skillrun show RUN '%s'` prints the rest", s.Path)
		}
		blocks = append(blocks, block{Label: part.Label, Text: d.text(part.Text)})
	}
	return blocks
}

// attempt puts each tool's result with its call.
func (d *data) attempt(a *timeline.Attempt) attempt {
	shown := attempt{Agent: d.text(a.Agent), Model: d.text(a.ModelAndEffort()), Tools: d.text(strings.Join(a.Tools, ", ")), Error: d.text(a.Error)}
	calls := map[string]int{}
	for _, m := range a.Messages {
		if i, called := calls[m.CallID]; called && m.Role == "tool" {
			shown.Messages[i].Result = new(d.text(m.Text))
			delete(calls, m.CallID)
		} else if m.Text != "" {
			shown.Messages = append(shown.Messages, message{Role: m.Role, Text: d.text(m.Text)})
		}
		for _, call := range m.Calls {
			calls[call.ID] = len(shown.Messages)
			shown.Messages = append(shown.Messages, message{Role: "call", Text: d.text(call.Arguments), Tool: d.text(call.Tool)})
		}
	}
	return shown
}
