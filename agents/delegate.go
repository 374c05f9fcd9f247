package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/tool"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/handle"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/term"
	"skillrun/planner"
	"skillrun/skill"
)

const (
	maxDepth     = 3
	generalAgent = "general-purpose"
	// maxDescription keeps a list of hundreds of definitions from crowding out the task.
	maxDescription = 300
	maxTitle       = 60
)

type delegateArgs struct {
	Description string `json:"description" jsonschema:"The task in a few words."`
	Prompt      string `json:"prompt" jsonschema:"The whole task."`
	Agent       string `json:"subagent_type,omitempty" jsonschema:"The agent; by default general-purpose."`
}

var delegateSchema = sync.OnceValue(tool.Schema[delegateArgs])

// delegateTool returns the tool Agent, whose description lists the agents that the session may start.
func (s *session) delegateTool(ctx context.Context) agentTool {
	lines := []string{"Hand a task to a sub-agent, and get its final answer. It sees nothing of this conversation, so the prompt must hold " +
		"all that it needs. Several calls in one turn run in parallel, except for agents that write. The agents:"}
	seen := map[string]bool{}
	for _, a := range s.library.Agents(s.parentSkill) {
		if a.Problems.Failed() {
			s.warn(fmt.Sprintf("skipped the broken agent %s; `skillrun check` says why", a.File))
		} else if id := strings.ToLower(a.ID); !seen[id] && s.permit(ctx, requestFor(a)) == nil {
			seen[id] = true
			lines = append(lines, listEntry(a.ID, a.Description))
		}
	}
	return agentTool{model.Tool{Name: "Agent", Description: strings.Join(lines, "\n"), Parameters: delegateSchema()}, s.prepareDelegate}
}

func requestFor(a *definition.Agent) permission.Request {
	return permission.Request{Tool: "Agent", Subject: a.ID, Aliases: append(a.Names(), a.Address())}
}

func listEntry(name, description string) string {
	return "- " + name + ": " + term.Shorten(term.Line(description), maxDescription)
}

func (s *session) prepareDelegate(arguments json.RawMessage, number int) (preparedCall, error) {
	p, err := decodeArguments[struct {
		delegateArgs
		Isolation string // not offered, but prompts that were written for Claude Code ask for it
	}](arguments)
	if err != nil {
		return preparedCall{}, err
	}
	if strings.TrimSpace(p.Prompt) == "" {
		return preparedCall{}, errors.New("the prompt is missing; it must hold the whole task")
	}
	agent, err := s.library.Agent(cmp.Or(p.Agent, generalAgent), s.parentSkill)
	if err != nil {
		return preparedCall{}, err
	}
	plan := planner.CompileAgent(handle.Wrap[skill.Agent](agent), handle.Wrap[skill.Skill](s.parentSkill), s.config.Library, s.toolList)
	if p.Description != "" {
		ir.Root(plan).Steps[0].Title += ": " + term.Shorten(term.Line(p.Description), maxTitle)
	}
	if p.Isolation != "" && !strings.EqualFold(p.Isolation, "none") {
		ir.Root(plan).Steps[0].Isolate()
	}
	writes := s.job.Writes && ir.Root(plan).Writes(nil) != ""
	return preparedCall{ordered: writes, nested: true, run: func(ctx context.Context) (string, error) {
		if err := s.permit(ctx, requestFor(agent)); err != nil {
			return "", err
		}
		s.warnOf(agent.Problems...)
		return s.delegate(ctx, number, plan, p.Prompt, taskRunner{Runner: s.Runner, caller: s.execution, singleAgent: true})
	}}, nil
}

// delegate runs a plan on the agent's behalf, and tells the model how it ended.
func (s *session) delegate(ctx context.Context, number int, plan *planner.Plan, arguments string, runner engine.Runner) (string, error) {
	result, err := s.job.Call(ctx, number, plan, arguments, runner)
	if result.Shortfall != nil {
		s.tally.shortfalls.Store(number, result.Shortfall.Err.Error())
	}
	answer := s.adoptWrites(number, result.Status == engine.OK)
	if result.HasValue {
		answer = paragraphs(answer, shape.Text(result.Value))
	}
	switch step, _ := errors.AsType[*engine.StepError](result.Err); {
	case err != nil:
		return "", haltError{err}
	case step != nil:
		if errors.Is(step.Err, model.ErrNoAnswer) { // the work was not done, whatever the caller makes of that
			s.tally.shortfalls.Store(number, fmt.Sprintf("its delegate %s failed: %v", ir.Root(plan).ID, step.Err))
		}
		return "", fmt.Errorf("%s failed: %w", ir.Root(plan).ID, step.Err)
	case result.Shortfall != nil && result.Value == "":
		return "", fmt.Errorf("%s failed: %w", ir.Root(plan).ID, result.Shortfall.Err)
	case result.Shortfall != nil:
		return paragraphs(fmt.Sprintf("Its work is not complete: %v. Do not take what it gave for the whole:", result.Shortfall.Err), answer), nil
	case result.Status != engine.OK:
		return paragraphs(fmt.Sprintf("It ended as %s, not ok.", result.Status), answer), nil
	}
	return cmp.Or(answer, "It finished, and has no result."), nil
}
