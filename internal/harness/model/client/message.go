package client

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/wire"
)

// normalizeRequest returns a copy of a request in the form that every server accepts.
func normalizeRequest(r model.Request) model.Request {
	r.Messages, r.Tools = slices.Clone(r.Messages), slices.Clone(r.Tools)
	for i := range r.Messages {
		m := &r.Messages[i]
		if m.Role == model.RoleTool && strings.TrimSpace(m.Content) == "" {
			m.Content = "(no output)" // some refuse an empty one
		}
		m.Calls = slices.Clone(m.Calls)
		for j, call := range m.Calls {
			m.Calls[j].Arguments = call.ValidArguments()
		}
	}
	for i, tool := range r.Tools {
		if !wire.Present(tool.Parameters) {
			r.Tools[i].Parameters = json.RawMessage(`{"type":"object","properties":{}}`)
		}
	}
	return r
}

// normalizeReply gives a reply to req the shape that [model.Message] and [model.Call] promise.
func normalizeReply(m model.Message, req model.Request) model.Message {
	m.Role, m.Content = model.RoleAssistant, model.WithoutThoughts(m.Content)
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
