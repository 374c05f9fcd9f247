package agents

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/harness/hook"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/replay"
	"skillrun/internal/harness/tool"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/sys/paths"
)

// guard prepares a call of one of the agent's tools, with the hooks around it.
func (c *conversation) guard(t *offer, call model.Call) (action, error) {
	if stop := c.stop.Load(); stop != nil {
		return action{}, *stop
	}
	arguments := json.RawMessage(call.Arguments)
	a, err := t.prepare(arguments, c.calls)
	if err != nil || len(c.toolHooks) == 0 && !c.isolated {
		return a, err
	}
	g := &guardedCall{conversation: c, tool: t, id: call.ID, number: c.calls, arguments: arguments, key: c.acts, nested: a.nested}
	g.writes = toolname.Writes(t.Name) && a.ordered // an MCP tool that only reads is not ordered
	for _, h := range c.toolHooks {
		if h.Covers(hook.BeforeTool, t.Name) {
			g.before = append(g.before, h)
		} else if h.Covers(hook.AfterTool, t.Name) {
			g.after = append(g.after, h)
		}
	}
	if len(g.before)+len(g.after) > 0 || c.isolated && g.writes {
		a.run = g.run
	}
	return a, nil
}

// unlessStopped returns err, or else the error of a hook that has ended the run after a call.
func (c *conversation) unlessStopped(err error) error {
	if stop := c.stop.Load(); err == nil && stop != nil {
		return *stop
	}
	return err
}

// A guardedCall is a tool call with hooks around it.
type guardedCall struct {
	*conversation
	tool           *offer
	id             string
	number         int
	key            [32]byte // stands for all that the agent did before it
	nested, writes bool
	before, after  []hook.Hook

	arguments json.RawMessage
	inputs    []map[string]json.RawMessage // the arguments as hooks see them
}

// A clearance is what the hooks before a call made of it.
type clearance struct {
	Arguments json.RawMessage
	Context   []string
}

func (g *guardedCall) run(ctx context.Context) (string, error) {
	if err := g.take(ctx, g.arguments); err != nil {
		return "", err
	}
	if err := g.checkIsolation(g.request(g.inputs[0])); err != nil {
		return "", err
	}
	cleared, err := once(ctx, g, "before", func() (clearance, error) { return g.runBefore(ctx) })
	if err != nil {
		return "", err
	}
	if err := g.take(ctx, cleared.Arguments); err != nil {
		return "", err
	}
	a, err := g.tool.prepare(g.arguments, g.number)
	if err != nil {
		return "", err
	}
	output, err := a.run(ctx)
	if err != nil {
		return output, err
	}
	if body, ok := tool.Succeeded(g.tool.Name, output); ok && len(g.after) > 0 {
		output, err = once(ctx, g, "after "+output, func() (string, error) { return g.runAfter(ctx, body, output) })
	}
	return strings.Join(append([]string{output}, cleared.Context...), "\n\n"), err
}

// once keeps a resume from running the hooks of a nested call again: what they say may have changed, and a
// delegate with another task would repeat its writes. Any other call is remembered whole, or made anew.
func once[T any](ctx context.Context, g *guardedCall, name string, do func() (T, error)) (result T, err error) {
	if !g.nested {
		return do()
	}
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(g.key[:], "%d%q%q%q", g.number, g.tool.Name, g.arguments, name)))
	var own error
	text, err := g.Memory.Once(ctx, g.job, replay.Operation{Key: key, Summary: "hooks"}, func() (string, error) {
		result, own = do()
		data, _ := json.Marshal(result) // it is text, or came from JSON
		return string(data), own
	})
	switch {
	case own != nil:
		return result, own
	case err != nil:
		return result, halt{err}
	}
	return result, json.Unmarshal([]byte(text), &result)
}

// take makes these the call's arguments. A tool gets no spelling of them that the hooks have not seen.
func (g *guardedCall) take(ctx context.Context, arguments json.RawMessage) (err error) {
	g.arguments = arguments
	if t, ok := tool.Lookup(g.tool.Name); ok {
		g.inputs, err = t.Inputs(ctx, g.asCaller(), arguments)
		return err
	}
	if strings.TrimSpace(string(arguments)) == "" {
		arguments = json.RawMessage("{}")
	}
	given, err := parameters[map[string]json.RawMessage](arguments)
	if err != nil {
		return err
	}
	input := map[string]json.RawMessage{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if g.nested { // our own tools read a name in any case
			input[strings.ToLower(strings.ToUpper(name))] = given[name]
		} else {
			input[name] = given[name]
		}
	}
	g.inputs = []map[string]json.RawMessage{input}
	g.arguments, err = json.Marshal(input)
	return err
}

// request is the call as a rule sees it.
func (g *guardedCall) request(input map[string]json.RawMessage) permission.Request {
	request := permission.Request{Tool: g.tool.Name, Env: g.environment()}
	if toolname.IsMCP(request.Tool) {
		request.Subject = string(g.arguments)
		return request
	}
	for _, name := range []string{"command", "file_path", "path", "url", "subagent_type", "skill"} {
		_ = json.Unmarshal(input[name], &request.Subject) // a tool has at most one of them
	}
	if inside, ok := paths.Below(paths.Real(g.config.Library.Workspace()), request.Subject); ok && filepath.IsAbs(request.Subject) && request.Tool != "Bash" {
		request.Subject = inside
	}
	return request
}

// runBefore runs every hook, each on the arguments that the one before it left. A denial wins over a question.
func (g *guardedCall) runBefore(ctx context.Context) (cleared clearance, _ error) {
	var denial error
	var questions []string
	for _, h := range g.before {
		for _, input := range g.inputs {
			v, err := g.judge(ctx, h, input, "")
			switch {
			case err != nil:
				return cleared, err
			case v.Stop != "":
				return cleared, halt{stopped(h, v)}
			case v.Deny:
				denial = cmp.Or(denial, error(permission.Refuse(g.request(input), "a hook blocks it: "+cmp.Or(v.Reason, "it gave no reason"))))
			case v.Ask:
				questions = append(questions, "a hook holds it: "+strings.TrimSuffix(cmp.Or(v.Reason, "it gave no reason"), "."))
			}
			if v.Context != "" && !slices.Contains(cleared.Context, v.Context) {
				cleared.Context = append(cleared.Context, v.Context)
			}
			if v.Input != nil && !v.Deny {
				if err := g.take(ctx, v.Input); err != nil {
					return cleared, fmt.Errorf("a hook gave this call arguments that do not fit: %w", err)
				}
				break
			}
		}
	}
	if denial == nil && questions != nil {
		denial = g.gate.Confirm(ctx, g.request(g.inputs[0]), g.scope, strings.Join(slices.Compact(questions), "; "))
	}
	cleared.Arguments = g.arguments
	return cleared, denial
}

// runAfter returns the output as the hooks leave it. Body is its part that they see. One that ends the run
// lets the call finish first, so that a resume does not repeat it.
func (g *guardedCall) runAfter(ctx context.Context, body, output string) (string, error) {
	var added []string
	for _, h := range g.after {
		v, err := g.judge(ctx, h, g.inputs[0], body)
		if err != nil {
			return "", err
		}
		if v.Output != "" {
			body, output = v.Output, v.Output
		}
		if v.Context != "" {
			added = append(added, v.Context)
		}
		if v.Stop != "" {
			g.stop.CompareAndSwap(nil, new(stopped(h, v)))
		}
	}
	return strings.Join(append([]string{output}, added...), "\n\n"), nil
}

func stopped(h hook.Hook, v hook.Verdict) error {
	return engine.Fatal(fmt.Errorf("a hook in %s ended the run: %s", h.File, v.Stop))
}

// judge runs a hook if its condition holds. A guard that may not or cannot run opens no command and no writing call.
func (g *guardedCall) judge(ctx context.Context, h hook.Hook, input map[string]json.RawMessage, output string) (v hook.Verdict, err error) {
	request := g.request(input)
	if !g.meets(h.If, request) {
		return v, nil
	}
	guards := g.writes && h.Event == hook.BeforeTool && !h.Async
	if h.Project && h.Flaw == "" {
		switch granted, err := g.mayRunHooks(ctx); {
		case err != nil:
			return v, err
		case !granted && guards:
			return v, permission.Refuse(request, "a hook of the project guards it, and has no grant to run", permission.HooksGrant)
		case !granted:
			return v, nil
		}
	}
	call := hook.Call{
		Tool: g.tool.Name, Input: input, Output: output, ID: g.id, Session: filepath.Base(cmp.Or(g.job.Scratch, "skillrun")),
		Dir: paths.Real(g.config.Library.Workspace()), Keys: g.settings.Keys, Agent: g.agent.ID,
	}
	if g.prompt.Fork {
		call.Instance = fmt.Sprintf("agent-%.6x", sha256.Sum256([]byte(g.job.Path)))
	}
	v, err = h.Judge(ctx, call)
	switch {
	case ctx.Err() != nil:
		return v, context.Cause(ctx)
	case guards && errors.Is(err, hook.ErrCannotRun):
		return hook.Verdict{Ask: true, Reason: err.Error()}, nil
	case err != nil:
		g.warn(fmt.Sprintf("a call goes on without a hook, as %v", err))
	case v.Message != "":
		g.warn(v.Message)
	}
	return v, nil
}

// meets reports whether a request meets a hook's condition. It meets one that cannot be read, and none
// about a tool that we lack.
func (g *guardedCall) meets(condition string, request permission.Request) bool {
	if condition == "" {
		return true
	}
	rules, err := permission.Parse(condition)
	if name, _ := toolname.Split(condition); err != nil {
		return !toolname.IsUnknown(name)
	}
	return slices.ContainsFunc(rules, func(r permission.Rule) bool { return g.gate.Matches(r, request, g.scope) })
}
