package chat

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/wire"
)

// reasoning is what Chat Completions servers attach to a message and want back
// under the same name, even when it is empty.
type reasoning struct {
	Content json.RawMessage `json:"reasoning_content,omitempty"` // DeepSeek, llama.cpp
	Text    json.RawMessage `json:"reasoning,omitempty"`         // Ollama, OpenRouter, vLLM
	Extra   json.RawMessage `json:"extra_content,omitempty"`     // Gemini
	Details []detail        `json:"reasoning_details,omitempty"` // OpenRouter
}

type detail map[string]json.RawMessage

// add appends a streamed piece, and returns by how many bytes the reasoning grew.
func (r *reasoning) add(piece reasoning) int {
	size := -len(r.Content) - len(r.Text) - len(r.Extra)
	r.Content, r.Text, r.Extra = extend(r.Content, piece.Content), extend(r.Text, piece.Text), extend(r.Extra, piece.Extra)
	size += len(r.Content) + len(r.Text) + len(r.Extra)
	for _, d := range piece.Details {
		if n := len(r.Details); n == 0 || !d.continues(r.Details[n-1]) {
			r.Details = append(r.Details, detail{})
			size += 64 // even an empty one takes memory
		}
		last := r.Details[len(r.Details)-1]
		for key, value := range d {
			before := len(last[key])
			if key == "text" || key == "summary" {
				last[key] = extend(last[key], value)
			} else if len(value) > len(`""`) && wire.Present(value) || before == 0 {
				last[key] = value
			}
			size += len(last[key]) - before
		}
	}
	return size
}

// continues reports whether d is another piece of the last block. The pieces must be joined, since a signature covers the whole block.
func (d detail) continues(last detail) bool {
	return d["data"] == nil && bytes.Equal(d["type"], last["type"]) && bytes.Equal(d["index"], last["index"])
}

// extend joins two JSON strings without decoding them. Any other value replaces the old one.
func extend(value, more json.RawMessage) json.RawMessage {
	switch {
	case !wire.Present(more):
		return value
	case len(value) > 0 && value[0] == '"' && more[0] == '"':
		return append(value[:len(value)-1], more[1:]...)
	}
	return more
}

func (r *reasoning) echo() json.RawMessage {
	data, _ := json.Marshal(r) // every part has been parsed as JSON
	if string(data) == "{}" {
		return nil
	}
	return data
}

// NeedsReasoning reports whether an endpoint is known to refuse an assistant message without reasoning_content.
func NeedsReasoning(e model.Endpoint) bool {
	return (e.API == "" || e.API == "chat") && strings.Contains(strings.ToLower(e.BaseURL+e.KeyVariable), "deepseek")
}

// WithReasoning returns a copy of a request in which each assistant message has reasoning_content, if only an empty one.
// The results of earlier steps have none of their own.
func WithReasoning(r model.Request) model.Request {
	r.Messages = slices.Clone(r.Messages)
	for i, m := range r.Messages {
		var echo reasoning
		_ = json.Unmarshal(m.Echo, &echo) // a message may have none
		if m.Role == model.RoleAssistant && !wire.Present(echo.Content) {
			echo.Content = json.RawMessage(`""`)
			r.Messages[i].Echo = echo.echo()
		}
	}
	return r
}
