package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/replay"
	"skillrun/internal/harness/tool"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/suggest"
)

// An offer is a tool as one agent has it.
type offer struct {
	model.Tool
	// prepare reads a call's arguments. Number counts the agent's calls from 1.
	prepare func(arguments json.RawMessage, number int) (action, error)
}

// An action is a call that is ready to run.
type action struct {
	run func(context.Context) (string, error)
	// ordered makes it wait for the calls before it, and those after it wait.
	ordered bool
	// writes says that it must never be repeated blindly.
	writes bool
	// nested says that it runs a plan, which remembers its own work.
	nested bool
}

// A halt is the error of a tool that ends the agent, such as a spent budget in a delegate.
type halt struct{ error }

// equip gives the agent the tools on its list. A delegate gets none that needs a grant unless its callers have it too.
func (c *conversation) equip(ctx context.Context) error {
	if err := c.gatherHooks(); err != nil {
		return err
	}
	for _, rule := range c.listed {
		name, _ := toolname.Split(rule)
		t, isFileTool := tool.Lookup(name)
		switch {
		case c.find(name) != nil:
		case name == "Agent" && c.depth < maxDepth:
			c.tools = append(c.tools, c.agentTool(ctx))
		case name == "Skill":
			c.tools = append(c.tools, c.skillTool())
		case name == "AskUserQuestion":
			c.tools = append(c.tools, c.questionTool())
		case !isFileTool:
		case toolname.NeedsGrant(name) && !c.callersHave(name):
			c.warn(fmt.Sprintf("%s runs without %s, which its caller does not have", cmp.Or(c.agent.ID, c.skill.ID), name))
		default:
			c.tools = append(c.tools, c.offer(t))
		}
	}
	return c.equipFromServers(ctx)
}

func (c *conversation) offer(t tool.Tool) offer {
	return offer{
		Tool: model.Tool{Name: t.Name, Description: t.Description, Parameters: t.Parameters},
		prepare: func(arguments json.RawMessage, _ int) (action, error) {
			run := func(ctx context.Context) (string, error) { return t.Run(ctx, c.asCaller(), arguments) }
			return action{run: run, ordered: t.Writes, writes: t.Writes && c.job.Writes}, nil
		},
	}
}

func (c *conversation) asCaller() *tool.Caller {
	return &tool.Caller{Files: c.files, Known: &c.known, Readonly: !c.job.Writes || c.isolated, Scratch: c.job.Scratch, Env: c.environment(), Keys: c.settings.Keys, PassEnv: c.passEnv(), Warn: c.warn, Permit: c.permit}
}

func (c *conversation) offers() []model.Tool {
	offers := make([]model.Tool, len(c.tools))
	for i, t := range c.tools {
		offers[i] = t.Tool
	}
	return offers
}

func (c *conversation) find(name string) *offer {
	if i := slices.IndexFunc(c.tools, func(t offer) bool { return t.Name == name }); i >= 0 {
		return &c.tools[i]
	}
	return nil
}

// prepare also knows a tool by the name that the agent's prompt has for it, such as Task or Shell.
func (c *conversation) prepare(call model.Call) (action, error) {
	c.calls++
	for _, name := range append([]string{call.Name}, toolname.Resolve(call.Name)...) {
		if t := c.find(name); t != nil {
			return c.guard(t, call)
		}
	}
	if c.depth >= maxDepth && slices.Contains(toolname.Resolve(call.Name), "Agent") {
		return action{}, fmt.Errorf("delegation goes at most %d deep, and you are at that depth; do the work yourself", maxDepth)
	}
	var names []string
	for _, t := range c.tools {
		if isAmong(t.Name, []string{call.Name}) {
			return c.guard(&t, call)
		}
		names = append(names, t.Name)
	}
	return action{}, fmt.Errorf("you have no tool %q%s", call.Name, suggest.Cure(call.Name, names))
}

// callTools runs the calls of one turn, those that read at once and those that write in order.
func (c *conversation) callTools(ctx context.Context, calls []model.Call) ([]model.Message, error) {
	results := make([]model.Message, len(calls))
	group := newCrew(ctx)
	defer group.cancel()
	for i, call := range calls {
		results[i] = model.Message{Role: model.RoleTool, CallID: call.ID}
		a, err := c.prepare(call)
		if err != nil {
			results[i].Content = failedCall + err.Error()
			continue
		}
		act := c.act(call.Name, call.Arguments, a.writes)
		perform := func() (err error) {
			c.job.Emit(engine.Event{Kind: engine.ToolCalled, Title: call.Name, Message: call.Arguments})
			results[i].Content, err = c.perform(group.ctx, call, a, act)
			return err
		}
		if !a.ordered {
			group.start(perform)
		} else if err := group.wait(); err != nil {
			return nil, err
		} else if err := perform(); err != nil {
			return nil, err
		}
	}
	return results, c.unlessStopped(group.wait())
}

// perform gives what the model is told of an action. An agent that writes changes what it has
// read, so all of its results are remembered. One that only reads looks again, and so notices changes.
func (c *conversation) perform(ctx context.Context, call model.Call, a action, act replay.Operation) (output string, err error) {
	done := func(string, error) error { return nil }
	if a.writes {
		a, done = c.writeOnce(call, a)
	}
	do := func() (string, error) {
		output, err := a.run(ctx)
		_, refused := errors.AsType[*permission.Refusal](err)
		h, halted := errors.AsType[halt](err)
		switch {
		case halted:
			return "", h.error
		case err != nil && ctx.Err() != nil:
			return "", context.Cause(ctx)
		case err == nil || refused: // a refusal is not remembered, as a resume may bring the grant
			return output, err
		}
		return failedCall + err.Error(), nil
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	if !a.nested && (a.writes || c.job.Writes) {
		output, err = c.Memory.Once(ctx, c.job, act, do)
	} else {
		output, err = do()
	}
	if lost := done(output, err); lost != nil {
		return "", lost
	}
	return c.tell(call, output, err)
}

// looseText is a parameter for which a model may also give a number, which keeps its digits.
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*json.Number)(t)) == nil {
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// parameters reads a call's arguments into a struct.
func parameters[T any](arguments json.RawMessage) (p T, err error) {
	if err := json.Unmarshal(arguments, &p); err != nil {
		return p, fmt.Errorf("the arguments do not fit the tool's parameters: %w", err)
	}
	return p, nil
}
