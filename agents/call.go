package agents

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"

	quickjson "github.com/segmentio/encoding/json"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/replay"
)

// An unusable error is a failure on what the model answered, and not on the way to it.
type unusable struct{ error }

func (e unusable) Unwrap() error { return e.error }

// next gets the model's next message, and adds it to the conversation.
func (c *conversation) next(ctx context.Context, tools []model.Tool) (model.Message, error) {
	c.readMail(false)
	c.announce(tools)
	for {
		request := model.Request{Messages: c.messages, Tools: tools, Counted: c.counted}
		if c.steered {
			request.Messages = alternating(c.messages)
		}
		r, err := c.call(ctx, request)
		c.counted = r.Counted
		switch {
		case errors.Is(err, errUnread):
			c.readMail(true)
			c.announce(tools)
		case errors.Is(err, errUntold):
			if err := c.tellOfWrites(ctx); err != nil {
				return r.Message, err
			}
			c.announce(tools)
		case model.Fatal(err):
			return r.Message, engine.Fatal(err)
		case errors.Is(err, model.ErrUnusable):
			return r.Message, unusable{err}
		case err != nil:
			return r.Message, err
		case r.Overflow == "":
			c.messages = append(c.messages, r.Message)
			c.announced++
			c.replies++
			return r.Message, nil
		case !dropOldOutput(c.messages):
			return r.Message, unusable{errors.New(r.Overflow)}
		}
	}
}

// A response is what came of a request, as it is remembered.
type response struct {
	model.Message
	// Nonce tells two answers of the same words apart, so that the tool results of one are not taken for the other's.
	Nonce   string `json:"nonce"`
	Counted int    `json:"counted,omitempty"`
	// Overflow is the error of a request that was too long. A replay must shorten its conversation at the same point.
	Overflow string `json:"overflow,omitempty"`
}

// answersCutPrompt reports whether a stored response has a warning, with which a store may hold the answer to a prompt that was cut.
func answersCutPrompt(stored json.RawMessage) bool {
	var r struct{ Warning string }
	return quickjson.Unmarshal(stored, &r) == nil && r.Warning != ""
}

// call answers a request from memory, or else from the model.
func (c *conversation) call(ctx context.Context, request model.Request) (r response, err error) {
	endpoint := c.choice.Endpoint
	identity, err := endpoint.CallKey(request)
	if err != nil {
		return r, err
	}
	call := replay.Call{Server: endpoint.BaseURL, Request: identity, Shared: c.skill.Cache, Unsound: answersCutPrompt}
	stored, remembered, err := c.Memory.Reply(c.job, call, func() (json.RawMessage, error) {
		if untold, _ := c.untold(wholeLog); untold != nil { // only here, so that a replay reaches its stored calls
			return nil, errUntold
		}
		reply, err := c.send(ctx, request)
		r = response{Message: reply.Message, Nonce: rand.Text(), Counted: reply.Counted}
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
	c.job.Yield()
	if err := json.Unmarshal(stored, &r); err != nil {
		return r, unusable{fmt.Errorf("a stored answer is damaged, and will not be served again: %w", err)}
	}
	if r.Overflow == "" {
		c.job.Emit(engine.Event{Kind: engine.ModelCalled, Usage: engine.Usage{CachedCalls: 1}, Messages: transcribe(r.Message)})
	}
	return r, nil
}

// send spends the budget only once it has a slot, so that a long queue cannot overshoot it.
func (c *conversation) send(ctx context.Context, request model.Request) (model.Reply, error) {
	admitted := false
	reply, err := c.client.Complete(ctx, request, func(ctx context.Context) (func(bool, model.Usage), error) {
		release, err := c.job.Slot(ctx)
		if err != nil {
			return nil, err
		}
		if !admitted && c.inbox.HasUnread() {
			release(false)
			return nil, errUnread
		}
		if !admitted {
			if err := c.meter.admit(c.Ledger); err != nil {
				release(false)
				return nil, err
			}
		}
		admitted = true
		return func(throttled bool, used model.Usage) {
			c.meter.charge(c.Ledger, used, c.choice.Price)
			release(throttled)
		}, nil
	})
	counted := reply.Usage != (model.Usage{})
	if err != nil && !counted && !errors.Is(err, model.ErrUnusable) {
		return reply, err // nothing was paid for
	}
	usage := engine.Usage{Calls: 1, InputTokens: reply.Usage.InputTokens, OutputTokens: reply.Usage.OutputTokens}
	if b := c.config.Budget; !counted && (b.Tokens > 0 || b.Cost > 0) {
		c.warn(fmt.Sprintf("the model %s reports no tokens, so --max-tokens and --max-cost cannot hold it back; use --max-calls", c.choice.Endpoint))
	} else if counted && c.choice.Price.Known {
		usage.PricedCalls, usage.Cost = 1, cost(reply.Usage, c.choice.Price)
	}
	called := engine.Event{Kind: engine.ModelCalled, Usage: usage}
	if err == nil {
		called.Messages = transcribe(reply.Message)
	}
	c.job.Emit(called)
	return reply, err
}
