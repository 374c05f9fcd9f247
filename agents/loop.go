package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"skillrun/engine"
	"skillrun/internal/model"
	"skillrun/internal/tool"
)

const (
	defaultTurns = 50
	mostRepairs  = 3
)

// A conversation is one agent at work on one prompt.
type conversation struct {
	*Runner
	job      *engine.Job
	prompt   *engine.Prompt
	files    *tool.Files
	tools    []tool.Tool
	messages []model.Message
}

// run is the agent loop. A repair is no turn, so an answer on the last turn can still be mended.
func (c *conversation) run(ctx context.Context) (any, error) {
	turns, form := cmp.Or(c.prompt.MaxTurns, defaultTurns), formOf(c.prompt.Output)
	for turn, repairs := 1, 0; ; {
		offered := form.tools()
		if turn < turns {
			offered = append(c.offers(), offered...)
		}
		reply, err := c.next(ctx, offered)
		if err != nil {
			return nil, err
		}

		work := slices.DeleteFunc(slices.Clone(reply.Calls), form.submits)
		answered := len(work) < len(reply.Calls) || len(work) == 0
		if turn == turns && !answered {
			return nil, fmt.Errorf("the agent still had no answer after %d turns; raise `max_turns`, or give it less to do", turns)
		}
		if turn < turns {
			c.messages = append(c.messages, c.callTools(ctx, work)...)
		} else {
			c.refuse(work, "No turns are left for tools.")
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}

		if !answered {
			if turn++; turn == turns {
				c.messages = append(c.messages, user(form.lastCall()))
			}
			continue
		}
		value, problem := form.read(reply)
		if problem == nil {
			return value, nil
		}
		if repairs++; repairs > mostRepairs {
			return nil, fmt.Errorf("the agent's answer was still unusable after %d repairs: %w", mostRepairs, problem)
		}
		if len(reply.Calls) == 0 {
			c.messages = append(c.messages, user(form.repair(problem)))
		}
		c.refuse(slices.DeleteFunc(slices.Clone(reply.Calls), func(call model.Call) bool { return !form.submits(call) }), form.repair(problem))
	}
}

// next asks the model for its next message, and adds it to the conversation.
func (c *conversation) next(ctx context.Context, tools []model.Tool) (model.Message, error) {
	for {
		reply, err := c.client.Complete(ctx, model.Request{Messages: c.messages, Tools: tools}, func(ctx context.Context) (func(bool, model.Usage), error) {
			release, err := c.job.Slot(ctx)
			return func(throttled bool, _ model.Usage) { release(throttled) }, err
		})
		if err == nil || reply.Usage != (model.Usage{}) {
			usage := engine.Usage{Calls: 1, InputTokens: reply.Usage.InputTokens, OutputTokens: reply.Usage.OutputTokens}
			c.job.Emit(engine.Event{Kind: engine.ModelCalled, Usage: usage})
		}
		if reply.Warning != "" {
			c.warn(c.job, reply.Warning)
		}
		switch {
		case err == nil:
			c.messages = append(c.messages, reply.Message)
			return reply.Message, nil
		case model.Fatal(err):
			return model.Message{}, engine.Fatal(err)
		case !errors.Is(err, model.ErrContextFull) || !dropOldOutput(c.messages):
			return model.Message{}, err
		}
	}
}

func (c *conversation) refuse(calls []model.Call, reason string) {
	for _, call := range calls {
		c.messages = append(c.messages, model.Message{Role: model.RoleTool, CallID: call.ID, Content: reason})
	}
}
