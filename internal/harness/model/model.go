// Package model asks a language model for the next message of a conversation,
// through Chat Completions or the Responses API.
//
// A reply is whole or it is an error: nothing is believed before the server says
// that it has finished, or if it did not read all of the prompt. The client is the
// only layer that repeats a request, so callers do not. Requests and replies are
// plain data that survive a trip through JSON, and hold no key.
package model

import (
	"context"
	"encoding/json"
)

// The roles of a [Message].
const (
	RoleSystem    = "system"
	RoleUser      = "user"
	RoleAssistant = "assistant"
	RoleTool      = "tool"
)

// A Message is one turn of a conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content,omitempty"`
	Calls   []Call `json:"calls,omitempty"`   // what an assistant message asks for
	CallID  string `json:"call_id,omitempty"` // the call that a tool message answers

	// Echo is what the provider wants back with this message, such as its
	// reasoning. Append a reply's message to the conversation unchanged.
	Echo json.RawMessage `json:"echo,omitempty"`
}

// A Call is a model's request to run a tool.
type Call struct {
	ID   string `json:"id"` // unique in its conversation
	Name string `json:"name"`

	// Arguments is the model's own text, "{}" if it gave none. It may not be JSON.
	Arguments string `json:"arguments"`

	// Echo is what the provider wants back with this call.
	Echo json.RawMessage `json:"echo,omitempty"`
}

// A Tool is a function offered to the model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters,omitempty"` // a JSON Schema
}

// A Request is a conversation so far, and the tools on offer.
type Request struct {
	Messages []Message `json:"messages"`
	Tools    []Tool    `json:"tools,omitempty"`
	// Counted is that of the conversation's last reply, if the request only adds to the one that got it, and else 0.
	Counted int `json:"-"`
}

// A Reply is the model's next message.
type Reply struct {
	Message Message `json:"message"`
	Usage   Usage   `json:"usage"`
	Counted int     `json:"counted,omitempty"` // the input tokens of the one request that it answers
	Ollama  bool    `json:"-"`                 // the server says that it is Ollama, which is known to cut prompts
}

// Usage counts tokens as the server reports them; it is zero if it reports none.
type Usage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
	CachedTokens int `json:"cached_tokens,omitempty"` // part of InputTokens
}

func (u *Usage) add(more Usage) {
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.CachedTokens += more.CachedTokens
}

// A Slot waits until one more HTTP request may be sent. Release is called once, as soon
// as that request ends, and is told whether the server asked us to slow down, and what was used.
type Slot func(ctx context.Context) (release func(throttled bool, used Usage), err error)
