package agents

import (
	"context"
	"encoding/json"
	"errors"

	"skillrun/engine"
	"skillrun/internal/model"
)

// An unusable error is a failure on what the model answered, and not on the way to it.
type unusable struct{ error }

func (e unusable) Unwrap() error { return e.error }

// next gets the model's next message, and adds it to the conversation.
func (c *conversation) next(ctx context.Context, tools []model.Tool) (model.Message, error) {
	for {
		message, err := c.call(ctx, model.Request{Messages: c.messages, Tools: tools})
		switch {
		case err == nil:
			c.messages = append(c.messages, message)
			return message, nil
		case model.Fatal(err):
			return message, engine.Fatal(err)
		case !errors.Is(err, model.ErrContextFull):
			return message, err
		case !dropOldOutput(c.messages):
			return message, unusable{err}
		}
	}
}

// call answers a request from memory, or else from the model.
func (c *conversation) call(ctx context.Context, request model.Request) (message model.Message, err error) {
	identity, err := json.Marshal(struct {
		Endpoint model.Endpoint
		Request  model.Request
	}{c.choice.Endpoint, request})
	if err != nil {
		return message, err
	}
	reply, remembered, err := c.config.Memory.Reply(c.job, identity, c.skill.Cache, func() (json.RawMessage, error) {
		if message, err = c.send(ctx, request); err != nil {
			return nil, err
		}
		return json.Marshal(message)
	})
	if remembered {
		c.job.Emit(engine.Event{Kind: engine.ModelCalled, Usage: engine.Usage{CachedCalls: 1}})
		err = json.Unmarshal(reply, &message)
	}
	return message, err
}

// send spends the budget only once it has a slot, so that a long queue cannot overshoot it.
func (c *conversation) send(ctx context.Context, request model.Request) (model.Message, error) {
	admitted := false
	reply, err := c.client.Complete(ctx, request, func(ctx context.Context) (func(bool, model.Usage), error) {
		release, err := c.job.Slot(ctx)
		if err != nil {
			return nil, err
		}
		if !admitted {
			if err := c.meter.admit(); err != nil {
				release(false)
				return nil, err
			}
		}
		admitted = true
		return func(throttled bool, used model.Usage) {
			c.meter.charge(used, c.choice.Price)
			release(throttled)
		}, nil
	})
	if reply.Warning != "" {
		c.warn(reply.Warning)
	}
	if err != nil && reply.Usage == (model.Usage{}) {
		return model.Message{}, err
	}
	usage := engine.Usage{Calls: 1, InputTokens: reply.Usage.InputTokens, OutputTokens: reply.Usage.OutputTokens}
	if c.choice.Price.Known {
		usage.PricedCalls, usage.Cost = 1, cost(reply.Usage, c.choice.Price)
	}
	c.job.Emit(engine.Event{Kind: engine.ModelCalled, Usage: usage})
	if err != nil {
		return model.Message{}, unusable{err} // it was answered and paid for, as when it was cut off
	}
	return reply.Message, nil
}
