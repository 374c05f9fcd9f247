package agents

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"skillrun/engine"
	"skillrun/internal/model"
	"skillrun/internal/suggest"
	"skillrun/internal/tool"
	"skillrun/internal/toolname"
)

const mostToolsAtOnce = 16

// equip gives the agent the tools on its list.
func (c *conversation) equip() {
	for _, rule := range c.prompt.Tools {
		name, _ := toolname.Split(rule)
		if t, ok := tool.Lookup(name); !ok {
			c.warn(c.job, fmt.Sprintf("the tool %s is not available; agents run without it", name))
		} else if !slices.ContainsFunc(c.tools, func(t tool.Tool) bool { return t.Name == name }) {
			c.tools = append(c.tools, t)
		}
	}
}

func (c *conversation) offers() []model.Tool {
	offers := make([]model.Tool, len(c.tools))
	for i, t := range c.tools {
		offers[i] = model.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters}
	}
	return offers
}

// callTools runs the calls of one turn at once, and returns their results in order.
func (c *conversation) callTools(ctx context.Context, calls []model.Call) []model.Message {
	results := make([]model.Message, len(calls))
	var group errgroup.Group
	group.SetLimit(mostToolsAtOnce)
	for i, call := range calls {
		group.Go(func() error {
			c.job.Emit(engine.Event{Kind: engine.ToolCalled, Title: call.Name, Message: call.Arguments})
			output, err := c.callTool(ctx, call)
			if err != nil {
				output = "Error: " + err.Error()
			}
			results[i] = model.Message{Role: model.RoleTool, CallID: call.ID, Content: output}
			return nil
		})
	}
	_ = group.Wait() // a tool's failure is its result
	return results
}

func (c *conversation) callTool(ctx context.Context, call model.Call) (string, error) {
	var names []string
	for _, t := range c.tools {
		if t.Name == call.Name {
			return t.Run(ctx, &tool.Caller{Files: c.files}, json.RawMessage(call.Arguments))
		}
		names = append(names, t.Name)
	}
	return "", fmt.Errorf("you have no tool %q%s", call.Name, suggest.Cure(call.Name, names))
}
