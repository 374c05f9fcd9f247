package anthropic

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/wire"
)

// A block is a part of an answer, or a streamed piece of one. It is what an [echo] stores.
type block struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	Data      string `json:"data,omitempty"`
	Name      string `json:"name,omitempty"`
}

// A wholeBlock also has the fields of a call that its [model.Call] keeps.
type wholeBlock struct {
	block
	ID    string    `json:"id"`
	Input wire.Text `json:"input"`
}

// A partialBlock is a block with the pieces that have followed its start.
type partialBlock struct {
	wholeBlock
	content, signature []byte
}

type usage struct {
	Uncached int `json:"input_tokens"`
	Written  int `json:"cache_creation_input_tokens"`
	Read     int `json:"cache_read_input_tokens"`
	Output   int `json:"output_tokens"`
}

type stop struct {
	Reason  sdk.StopReason `json:"stop_reason"`
	Details struct {
		Explanation string `json:"explanation"`
	} `json:"stop_details"`
}

// An event is one of a stream, or a whole message if the server does not stream.
type event struct {
	Type    string          `json:"type"`
	Error   json.RawMessage `json:"error"`
	Usage   json.RawMessage `json:"usage"`
	Message *event          `json:"message"`
	Content []wholeBlock    `json:"content"`
	stop

	Index int        `json:"index"`
	Block wholeBlock `json:"content_block"`
	Delta struct {
		block
		stop
		JSON string `json:"partial_json"`
	} `json:"delta"`
}

// A stream implements [wire.Stream]. It ignores the kinds of events and blocks that it does not know, as the API asks.
type stream struct {
	events *wire.Events
	prefix string // the hash of the request, to which its thinking is bound
	signed bool   // the request had signed thinking

	blocks      []*partialBlock
	byIndex     map[int]*partialBlock
	size, calls int
	usage       usage
	stop        stop
}

func (s *stream) Next() error {
	data, err := s.events.Next()
	if err != nil {
		return err
	}
	var e event
	err = wire.DecodeEvent(data, &e)
	if e.Type == "error" || wire.Present(e.Error) {
		return wire.ServerError(data)
	}
	if err != nil {
		return err
	}
	switch e.Type {
	case "message_start":
		e = *cmp.Or(e.Message, &e)
		fallthrough
	case "message":
		s.stop = e.stop
		for i, b := range e.Content {
			s.start(i, b)
		}
	case "content_block_start":
		s.start(e.Index, e.Block)
	case "content_block_delta":
		b, d := s.byIndex[e.Index], &e.Delta
		if b == nil {
			return errors.New("a piece of a block came before its start")
		}
		piece := d.Text + d.Thinking + d.JSON
		b.content, b.signature = append(b.content, piece...), append(b.signature, d.Signature...)
		s.size += len(piece) + len(d.Signature)
	case "message_delta":
		s.stop = cmp.Or(s.stop, e.Delta.stop)
	}
	if wire.Present(e.Usage) { // Each count is a total, and one that is left out stays as it was.
		err = json.Unmarshal(e.Usage, &s.usage)
	}
	return cmp.Or(wire.CheckSize(s.size, s.calls), err)
}

func (s *stream) start(index int, b wholeBlock) {
	const overhead = 64 // even an empty block takes memory
	s.byIndex[index] = &partialBlock{wholeBlock: b}
	s.blocks = append(s.blocks, s.byIndex[index])
	s.size += overhead + len(b.Type) + len(b.Text) + len(b.Thinking) + len(b.Signature) + len(b.Data) + len(b.Name) + len(b.ID) + len(b.Input)
	if b.Type == "tool_use" {
		s.calls++
	}
}

// Begun reports whether the first block has come, and so the prompt can be read from the cache.
func (s *stream) Begun() bool { return len(s.blocks) > 0 }

func (s *stream) Finished() bool { return s.stop.Reason != "" }

func (s *stream) Reply() (model.Reply, error) {
	u := s.usage
	reply := model.Reply{Usage: model.Usage{InputTokens: u.Uncached + u.Written + u.Read, OutputTokens: u.Output, CachedTokens: u.Read, CacheWriteTokens: u.Written}}
	// Both are signs of Claude, which cuts no prompt. A test for a cut would void its cache and its thinking, and so get a lower count.
	reply.Uncut = s.signed || u.Written > 0
	switch s.stop.Reason {
	case sdk.StopReasonRefusal:
		return reply, wire.Declined(s.stop.Details.Explanation)
	case sdk.StopReasonModelContextWindowExceeded: // It has the cure of a prompt that is too long.
		return reply, wire.ServerError(`{"message":"its answer filled the context window"}`)
	}
	// Only the server's own tools pause a turn, and we offer none. So `pause_turn` is one more unfinished answer.
	if err := wire.CheckFinish(string(s.stop.Reason)); err != nil {
		return reply, err
	}
	reply.Message = s.message()
	return reply, nil
}

// message gathers the text and the calls of the blocks, and keeps all of them as its echo if one is thinking.
func (s *stream) message() (m model.Message) {
	var text strings.Builder
	var blocks []block
	for i, b := range s.blocks {
		switch b.Type {
		case "text":
			if b.Text += string(b.content); text.Len() > 0 && s.blocks[i-1].Type != "text" {
				text.WriteString("\n\n")
			}
			text.WriteString(b.Text)
		case "thinking":
			b.Thinking, b.Signature = b.Thinking+string(b.content), b.Signature+string(b.signature)
		case "tool_use":
			m.Calls = append(m.Calls, model.Call{ID: b.ID, Name: b.Name, Arguments: cmp.Or(string(b.content), string(b.Input))})
		}
		blocks = append(blocks, b.block)
	}
	m.Content = text.String()
	if slices.ContainsFunc(blocks, func(b block) bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }) {
		m.Echo, _ = json.Marshal(echo{s.prefix, blocks}) // strings always encode
	}
	return m
}
