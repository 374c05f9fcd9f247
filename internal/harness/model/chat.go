package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"
	quickjson "github.com/segmentio/encoding/json"
)

// chatAPI is Chat Completions, as its many servers speak it. Requests carry no token
// limit, tool choice or response format: each is refused or ignored somewhere.
type chatAPI struct{}

type chatMessage struct {
	Role    string     `json:"role"`
	Content string     `json:"content"` // llama.cpp wants the key even when it is empty
	Calls   []chatCall `json:"tool_calls,omitempty"`
	CallID  string     `json:"tool_call_id,omitempty"`
	reasoning
}

type chatCall struct {
	Index    int    `json:"index,omitempty"`
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments text   `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"` // Gemini's signature
}

func (chatAPI) encode(model string, r Request, plain bool) ([]byte, error) {
	type tool struct {
		Type     string `json:"type"`
		Function Tool   `json:"function"`
	}
	body := struct {
		Model    string                `json:"model"`
		Stream   bool                  `json:"stream"`
		Options  *openai.StreamOptions `json:"stream_options,omitempty"`
		Tools    []tool                `json:"tools,omitempty"`
		Messages []chatMessage         `json:"messages"`
	}{Model: model, Stream: true}
	if !plain {
		body.Options = &openai.StreamOptions{IncludeUsage: true}
	}
	for _, t := range r.Tools {
		t.Parameters = t.parameters()
		body.Tools = append(body.Tools, tool{"function", t})
	}
	for _, m := range r.Messages {
		message := chatMessage{Role: m.Role, Content: m.content(), CallID: m.CallID}
		if present(m.Echo) {
			if err := json.Unmarshal(m.Echo, &message.reasoning); err != nil {
				return nil, err
			}
		}
		for _, c := range m.Calls {
			call := chatCall{ID: c.ID, Type: "function", Extra: c.Echo}
			call.Function.Name, call.Function.Arguments = c.Name, text(c.arguments())
			message.Calls = append(message.Calls, call)
		}
		body.Messages = append(body.Messages, message)
	}
	return quickjson.Marshal(body)
}

func (chatAPI) optional() []string { return []string{"stream_options", "include_usage"} }

func (chatAPI) open(ctx context.Context, client *openai.Client) (io.Closer, answer, error) {
	// The exchange supplies the body, so the library cannot refuse a model by its name.
	s, err := client.CreateChatCompletionStream(ctx, openai.ChatCompletionRequest{})
	return s, &chatAnswer{}, err
}

// A chatChunk is one event of a stream.
type chatChunk struct {
	Choices []chatChoice    `json:"choices"`
	Usage   *chatUsage      `json:"usage"`
	Error   json.RawMessage `json:"error"`
	Object  json.RawMessage `json:"object"`
	Server  json.RawMessage `json:"system_fingerprint"`
}

type chatUsage struct {
	openai.Usage
	// A gateway to Anthropic has these, and may leave them out of the prompt's tokens.
	CacheRead    int `json:"cache_read_input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
}

type chatChoice struct {
	Delta   *chatDelta `json:"delta"`
	Message *chatDelta `json:"message"`
	Finish  string     `json:"finish_reason"`
}

// A chatDelta is a piece of a message, or all of it if the server does not stream.
type chatDelta struct {
	Content string     `json:"content"`
	Refusal string     `json:"refusal"`
	Calls   []chatCall `json:"tool_calls"`
	reasoning
}

type chatAnswer struct {
	content, refusal strings.Builder
	reasoning        reasoning
	calls            []*partialCall
	size             int
	finish           string
	usage            Usage
	ollama           bool
}

type partialCall struct {
	Call
	index     int
	arguments []byte
	repeat    bool // began as a repeat of a finished call's id and name
}

func (c *partialCall) size() int { return len(c.ID) + len(c.Name) + len(c.arguments) + len(c.Echo) }

// endsBefore reports whether the call's arguments are whole, and more cannot belong to them.
// It parses them only when all else says so, since it is asked for each of their pieces.
func (c *partialCall) endsBefore(more text) bool {
	opens := more == "" || strings.HasPrefix(strings.TrimSpace(string(more)), "{")
	return opens && bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}

func (a *chatAnswer) add(event []byte) error {
	chunk := chatChunk{Choices: make([]chatChoice, 0, 1)} // or the decoder makes room for ten
	err := decodeEvent(event, &chunk)
	if present(chunk.Error) || string(chunk.Object) == `"error"` || err != nil && event[0] == '[' && json.Valid(event) {
		return streamFailure(event)
	}
	if err != nil {
		return err
	}
	a.ollama = a.ollama || string(chunk.Server) == `"fp_ollama"`
	if u := chunk.Usage; u != nil {
		// Thinking is paid for as output, and some servers count it only in the total.
		a.usage = Usage{InputTokens: u.PromptTokens, OutputTokens: max(u.CompletionTokens, u.TotalTokens-u.PromptTokens)}
		if u.PromptTokensDetails != nil {
			a.usage.CachedTokens = u.PromptTokensDetails.CachedTokens
		}
		if cached := u.CacheRead + u.CacheWritten; cached > u.PromptTokens {
			a.usage.InputTokens, a.usage.CachedTokens = u.PromptTokens+cached, u.CacheRead
		}
	}
	if len(chunk.Choices) == 0 {
		return nil
	}

	choice := chunk.Choices[0]
	a.finish = cmp.Or(a.finish, choice.Finish)
	switch {
	case choice.Delta != nil:
		return a.grow(choice.Delta)
	case choice.Message != nil && a.size == 0:
		a.finish = cmp.Or(a.finish, "stop") // a whole message needs no other proof
		for i := range choice.Message.Calls {
			choice.Message.Calls[i].Index = i
		}
		return a.grow(choice.Message)
	}
	return nil
}

func (a *chatAnswer) grow(delta *chatDelta) error {
	a.content.WriteString(delta.Content)
	a.refusal.WriteString(delta.Refusal)
	a.size += len(delta.Content) + len(delta.Refusal) + a.reasoning.add(delta.reasoning)
	for _, piece := range delta.Calls {
		call := a.callFor(piece)
		before := call.size()
		call.ID, call.Name = cmp.Or(call.ID, piece.ID), cmp.Or(call.Name, piece.Function.Name)
		call.arguments = append(call.arguments, piece.Function.Arguments...)
		if present(piece.Extra) {
			call.Echo = piece.Extra
		}
		a.size += call.size() - before
		if len(a.calls) > maxCalls {
			break
		}
	}
	return checkSize(a.size, len(a.calls))
}

// callFor finds the call that a piece continues, or starts one. Indexes and ids may
// each be missing or repeated, so a name that follows whole arguments starts one too.
func (a *chatAnswer) callFor(piece chatCall) *partialCall {
	next, name := &partialCall{index: piece.Index}, piece.Function.Name
	for _, call := range slices.Backward(a.calls) {
		if call.index != piece.Index || piece.ID != "" && call.ID != "" && piece.ID != call.ID {
			continue
		}
		if name == "" || call.Name == "" || name == call.Name && !call.endsBefore(piece.Function.Arguments) {
			return call
		}
		next.repeat = name == call.Name
		break
	}
	a.calls = append(a.calls, next)
	return next
}

func (a *chatAnswer) finished() bool { return a.finish != "" }

func (a *chatAnswer) reply() (Reply, error) {
	reply := Reply{Message: Message{Content: a.content.String(), Echo: a.reasoning.echo()}, Usage: a.usage, Ollama: a.ollama}
	if a.refusal.Len() > 0 {
		return reply, declined(a.refusal.String())
	}
	if err := finishFailure(a.finish); err != nil {
		return reply, err
	}
	for _, call := range a.calls {
		switch {
		case call.Name == "":
			return reply, &failure{kind: flaky, what: "sent a tool call without a name"}
		case !call.repeat || len(call.arguments) > 0:
			call.Arguments = string(call.arguments)
			reply.Message.Calls = append(reply.Message.Calls, call.Call)
		}
	}
	return reply, nil
}
