package chat

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/wire"
)

// ollamaContext is the tokens that Ollama has room for by default, on most machines. This API cannot raise it.
const ollamaContext = 4096

// A streamChunk is one event of a stream.
type streamChunk struct {
	Choices []streamChoice  `json:"choices"`
	Usage   *usage          `json:"usage"`
	Error   json.RawMessage `json:"error"`
	Object  json.RawMessage `json:"object"`
	Server  json.RawMessage `json:"system_fingerprint"`
}

type usage struct {
	openai.Usage
	Details struct {
		Read    int `json:"cached_tokens"`
		Written int `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	CacheHit int `json:"prompt_cache_hit_tokens"` // DeepSeek's
	// A gateway to Anthropic has these, and may leave them out of the prompt's tokens.
	CacheRead    int `json:"cache_read_input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
}

type streamChoice struct {
	Delta   *messageDelta   `json:"delta"`
	Message *messageDelta   `json:"message"`
	Finish  string          `json:"finish_reason"`
	Error   json.RawMessage `json:"error"` // OpenRouter
}

// A messageDelta is a piece of a message, or all of it if the server does not stream.
type messageDelta struct {
	Content content    `json:"content"`
	Refusal string     `json:"refusal"`
	Calls   []toolCall `json:"tool_calls"`
	reasoning
}

// A stream implements [wire.Stream].
type stream struct {
	events           *wire.Events
	content, refusal strings.Builder
	reasoning        reasoning
	calls            []*partialCall
	size             int
	finish           string
	usage            model.Usage
	cutsAt           int

	// Each event is decoded into these, so that it allocates neither.
	chunk   streamChunk
	choices [1]streamChoice
}

type partialCall struct {
	model.Call
	index     int
	arguments []byte
	repeat    bool // it began with the id and name of a finished call, so it counts only if it gets arguments
}

func (c *partialCall) size() int { return len(c.ID) + len(c.Name) + len(c.arguments) + len(c.Echo) }

// endsBefore reports whether the call's arguments are complete, so that the next piece cannot belong to them.
// It runs for each piece, so it parses the arguments only when the cheap checks have passed.
func (c *partialCall) endsBefore(more wire.Text) bool {
	opens := more == "" || strings.HasPrefix(strings.TrimSpace(string(more)), "{")
	return opens && bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}

func (s *stream) Next() error {
	event, err := s.events.Next()
	if err != nil {
		return err
	}
	chunk := &s.chunk
	*chunk, s.choices[0] = streamChunk{Choices: s.choices[:0]}, streamChoice{}
	err = wire.DecodeEvent(event, chunk)
	if wire.Present(chunk.Error) || string(chunk.Object) == `"error"` || err != nil && event[0] == '[' && json.Valid(event) {
		return wire.ServerError(event)
	}
	if err != nil {
		return err
	}
	if string(chunk.Server) == `"fp_ollama"` {
		s.cutsAt = ollamaContext
	}
	if u := chunk.Usage; u != nil {
		// Thinking is paid for as output, and some servers count it only in the total.
		s.usage = model.Usage{InputTokens: u.PromptTokens, OutputTokens: max(u.CompletionTokens, u.TotalTokens-u.PromptTokens)}
		s.usage.CachedTokens, s.usage.CacheWriteTokens = max(u.Details.Read, u.CacheRead, u.CacheHit), max(u.Details.Written, u.CacheWritten)
		if cached := u.CacheRead + u.CacheWritten; cached > u.PromptTokens {
			s.usage.InputTokens += cached
		}
	}
	if len(chunk.Choices) == 0 {
		return nil
	}

	choice := chunk.Choices[0]
	s.finish = cmp.Or(s.finish, choice.Finish)
	switch {
	case wire.Present(choice.Error):
		return wire.ServerError(choice.Error)
	case choice.Delta != nil:
		return s.addDelta(choice.Delta)
	case choice.Message != nil && s.size == 0:
		s.finish = cmp.Or(s.finish, "stop") // a message that was not streamed is complete
		for i := range choice.Message.Calls {
			choice.Message.Calls[i].Index = i
		}
		return s.addDelta(choice.Message)
	}
	return nil
}

func (s *stream) addDelta(delta *messageDelta) error {
	s.content.WriteString(string(delta.Content))
	s.refusal.WriteString(delta.Refusal)
	s.size += len(delta.Content) + len(delta.Refusal) + s.reasoning.add(delta.reasoning)
	for _, piece := range delta.Calls {
		call := s.callFor(piece)
		before := call.size()
		call.ID, call.Name = cmp.Or(call.ID, piece.ID), cmp.Or(call.Name, piece.Function.Name)
		call.arguments = append(call.arguments, piece.Function.Arguments...)
		if wire.Present(piece.Extra) {
			call.Echo = piece.Extra
		}
		s.size += call.size() - before
		if len(s.calls) > wire.MaxCalls {
			break
		}
	}
	return wire.CheckSize(s.size, len(s.calls))
}

// callFor finds the call that a piece continues, or starts one. Indexes and ids may
// each be missing or repeated, so a name that follows whole arguments starts one too.
func (s *stream) callFor(piece toolCall) *partialCall {
	next, name := &partialCall{index: piece.Index}, piece.Function.Name
	for _, call := range slices.Backward(s.calls) {
		if call.index != piece.Index || piece.ID != "" && call.ID != "" && piece.ID != call.ID {
			continue
		}
		if name == "" || call.Name == "" || name == call.Name && !call.endsBefore(piece.Function.Arguments) {
			return call
		}
		next.repeat = name == call.Name
		break
	}
	s.calls = append(s.calls, next)
	return next
}

func (s *stream) Begun() bool { return len(s.chunk.Choices) > 0 }

func (s *stream) Finished() bool { return s.finish != "" }

func (s *stream) Reply() (model.Reply, error) {
	reply := model.Reply{Message: model.Message{Content: s.content.String(), Echo: s.reasoning.echo()}, Usage: s.usage, CutsAt: s.cutsAt}
	if s.refusal.Len() > 0 {
		return reply, wire.Declined(s.refusal.String())
	}
	if err := wire.CheckFinish(s.finish); err != nil {
		return reply, err
	}
	for _, call := range s.calls {
		switch {
		case call.Name == "":
			return reply, &wire.AnswerError{Transient: true, What: "sent a tool call without a name"}
		case !call.repeat || len(call.arguments) > 0:
			call.Arguments = string(call.arguments)
			reply.Message.Calls = append(reply.Message.Calls, call.Call)
		}
	}
	return reply, nil
}
