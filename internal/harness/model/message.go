package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// content is a message's text as servers accept it: some refuse empty tool output.
func (m Message) content() string {
	if m.Role == RoleTool && strings.TrimSpace(m.Content) == "" {
		return "(no output)"
	}
	return m.Content
}

// arguments is a call's arguments as servers accept them in a history, where they
// parse them. The tool's message tells the model what was wrong with the real ones.
func (c Call) arguments() string {
	if strings.HasPrefix(strings.TrimSpace(c.Arguments), "{") && json.Valid([]byte(c.Arguments)) {
		return c.Arguments
	}
	return "{}"
}

func (t Tool) parameters() json.RawMessage {
	if present(t.Parameters) {
		return t.Parameters
	}
	return json.RawMessage(`{"type":"object","properties":{}}`)
}

// tidy gives a reply to req the shape that [Message] and [Call] promise.
func tidy(m Message, req Request) Message {
	m.Role, m.Content = RoleAssistant, WithoutThoughts(m.Content)
	if len(m.Calls) == 0 {
		return m
	}

	taken := map[string]bool{"": true}
	for _, earlier := range req.Messages {
		for _, call := range earlier.Calls {
			taken[call.ID] = true
		}
	}
	for i := range m.Calls {
		call := &m.Calls[i]
		for n := len(taken); taken[call.ID]; n++ {
			call.ID = fmt.Sprintf("call%05d", n) // Mistral's templates want nine letters and digits
		}
		taken[call.ID] = true
		call.Arguments = cmp.Or(strings.TrimSpace(call.Arguments), "{}")
	}
	return m
}

// finishFailure returns nil if a finish reason marks a whole answer.
func finishFailure(reason string) error {
	switch strings.ToLower(reason) {
	case "stop", "tool_calls", "tool_call", "function_call", "tool_use", "end_turn", "stop_sequence", "eos", "eos_token":
		return nil
	case "length", "max_tokens", "max_output_tokens", "model_length":
		return &failure{kind: unusable, what: "was cut off at its length limit: ask for a shorter answer, or raise the server's output limit or context size"}
	case "content_filter":
		return &failure{kind: unusable, what: "had its answer withheld by the provider's content filter"}
	}
	return &failure{kind: flaky, what: "stopped without finishing its answer", detail: "finish reason " + reason}
}
