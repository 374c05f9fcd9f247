package agents

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/replay"
)

// errUnreported holds back a request until the model has been told of an earlier attempt's writes.
var errUnreported = errors.New("earlier writes are untold")

// next gets the model's next reply, and adds it to the conversation.
func (c *conversation) next(ctx context.Context, tools []model.Tool) (model.Message, error) {
	// An interjection is a user message that is no answer to the last reply.
	record := func(interjections []model.Message) {
		c.messages = append(c.messages, interjections...)
		c.interjected = c.interjected || len(interjections) > 0
		c.session.recordRequest(c.messages[c.recorded:], tools)
		c.recorded = len(c.messages)
	}
	record(c.session.takeMessages(false))
	for {
		request := model.Request{Messages: c.messages, Tools: tools, Counted: c.inputTokens}
		if c.interjected {
			request.Messages = joinUserMessages(c.messages)
		}
		r, err := c.ask(ctx, request)
		c.inputTokens = r.Counted
		switch {
		case errors.Is(err, errUnread):
			record(c.session.takeMessages(true))
		case errors.Is(err, errUnreported):
			report, err := c.session.reportWrites(ctx)
			if err != nil {
				return r.Message, err
			}
			record(report)
		case errors.Is(err, model.ErrFatal):
			return r.Message, engine.Fatal(err)
		case errors.Is(err, model.ErrUnusable):
			return r.Message, unusableError{err}
		case err != nil:
			return r.Message, err
		case r.Overflow == "":
			c.messages = append(c.messages, r.Message)
			c.recorded++
			return r.Message, nil
		case !dropOldOutput(c.messages):
			return r.Message, unusableError{errors.New(r.Overflow)}
		}
	}
}

// A storedReply is the outcome of a request, in the form in which it is remembered.
type storedReply struct {
	model.Message
	// Nonce tells two answers of the same words apart, so that the tool results of one are not taken for the other's.
	Nonce   string `json:"nonce"`
	Counted int    `json:"counted,omitempty"`
	// Overflow is the error of a request that was too long. A replay must shorten its conversation at the same point.
	Overflow string `json:"overflow,omitempty"`
}

// ask answers a request from memory, or else from the model.
func (c *conversation) ask(ctx context.Context, request model.Request) (r storedReply, err error) {
	s := c.session
	identity, err := s.choice.Endpoint.CallKey(request)
	if err != nil {
		return r, err
	}
	call := replay.Call{Server: s.choice.Endpoint.BaseURL, Request: identity, Shared: s.skill.Cache}
	stored, remembered, err := s.Memory.Reply(s.job, call, func() (json.RawMessage, error) {
		if writes, _ := s.unreportedWrites(wholeLog); writes != nil { // checked only now, so that a replay gets to its stored calls
			return nil, errUnreported
		}
		reply, err := c.client.Complete(ctx, request, s.newSlot())
		s.recordReply(reply, err)
		r = storedReply{Message: reply.Message, Nonce: rand.Text(), Counted: reply.Counted}
		if errors.Is(err, model.ErrContextFull) {
			r.Overflow = err.Error()
		} else if err != nil {
			return nil, err
		}
		return json.Marshal(r)
	})
	if !remembered {
		return r, err
	}
	s.job.Yield()
	if err := json.Unmarshal(stored, &r); err != nil {
		return r, unusableError{fmt.Errorf("a stored answer is damaged, and will not be served again: %w", err)}
	}
	if r.Overflow == "" {
		s.job.Emit(engine.Event{Kind: engine.ModelCalled, Usage: engine.Usage{CachedCalls: 1}, Messages: transcribe(r.Message)})
	}
	return r, nil
}
