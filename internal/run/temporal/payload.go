package temporal

import (
	"skillrun/engine"
	"skillrun/internal/run/journal"
	"skillrun/internal/text/plaintext"
)

// A taskPayload is a task in a form that comes back from JSON byte for byte.
type taskPayload struct {
	Task engine.Task
	// Values has the task's workflow values, and a command's, which may be names that are not UTF-8.
	Values journal.Lossless `json:"Exact"`
	// Clocks numbers the task's timeouts within the session.
	Clocks   []int
	PromptID string `json:"Twin"`
}

func newTaskPayload(t *openTask) taskPayload {
	p := taskPayload{Task: *t.Task, Clocks: t.clocks, PromptID: t.promptID}
	values := []any{}
	switch {
	case t.Action != nil:
		p.Task.Action = &engine.Action{Name: t.Action.Name}
		values = append(values, t.Action.With)
	case t.Command != nil:
		command := *t.Command
		p.Task.Command, command.Values = &command, nil
		for _, value := range t.Command.Values {
			values = append(values, value)
		}
	case t.Prompt != nil:
		prompt := *t.Prompt
		p.Task.Prompt, prompt.History = &prompt, nil
		prompt.Text, prompt.System = plaintext.Escape(prompt.Text), plaintext.Escape(prompt.System) // as its model will see them
		for _, exchange := range t.Prompt.History {
			exchange.Text, exchange.Error = plaintext.Escape(exchange.Text), plaintext.Escape(exchange.Error)
			values = append(values, exchange.Result)
			exchange.Result = nil
			prompt.History = append(prompt.History, exchange)
		}
	}
	p.Values.Value = values
	return p
}

func (p taskPayload) task() *engine.Task {
	t := &p.Task
	for i, value := range p.Values.Value.([]any) {
		switch {
		case t.Action != nil:
			t.Action.With = value
		case t.Command != nil:
			t.Command.Values = append(t.Command.Values, value.(string))
		case t.Prompt != nil:
			t.Prompt.History[i].Result = value
		}
	}
	return t
}
