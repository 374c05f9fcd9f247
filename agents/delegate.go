package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/term"
	"skillrun/planner"
	"skillrun/skill"
)

const (
	maxDepth     = 3
	generalAgent = "general-purpose"
	// longestDescription keeps a list of hundreds of definitions from crowding out the task.
	longestDescription = 300
	longestTitle       = 60
)

func (c *conversation) agentTool(ctx context.Context) offer {
	lines := []string{"Hand a task to a sub-agent, and get its final answer. It sees nothing of this conversation, so the prompt must hold " +
		"all that it needs. Several calls in one turn run in parallel, except for agents that write. The agents:"}
	seen := map[string]bool{}
	for _, a := range c.config.Library.Agents(c.within()) {
		if a.Problems.Failed() {
			c.warn(fmt.Sprintf("skipped the broken agent %s; `skillrun check` says why", a.File))
		} else if id := strings.ToLower(a.ID); !seen[id] && c.permit(ctx, requestFor(a)) == nil {
			seen[id] = true
			lines = append(lines, entry(a.ID, a.Description))
		}
	}
	return offer{model.Tool{Name: "Agent", Description: strings.Join(lines, "\n"), Parameters: json.RawMessage(`{"type":"object","properties":{` +
		`"description":{"type":"string","description":"The task in a few words."},` +
		`"prompt":{"type":"string","description":"The whole task."},` +
		`"subagent_type":{"type":"string","description":"The agent; by default general-purpose."}},"required":["description","prompt"]}`,
	)}, c.prepareDelegate}
}

func requestFor(a *skill.Agent) permission.Request {
	return permission.Request{Tool: "Agent", Subject: a.ID, Aliases: append(a.Names(), a.Address())}
}

func entry(name, description string) string {
	return "- " + name + ": " + term.Shorten(term.Line(description), longestDescription)
}

func (c *conversation) prepareDelegate(arguments json.RawMessage, number int) (action, error) {
	p, err := parameters[struct {
		Description, Prompt looseText
		Isolation           string
		Agent               string `json:"subagent_type"`
	}](arguments)
	if err != nil {
		return action{}, err
	}
	if strings.TrimSpace(string(p.Prompt)) == "" {
		return action{}, errors.New("the prompt is missing; it must hold the whole task")
	}
	agent, err := c.config.Library.Agent(cmp.Or(p.Agent, generalAgent), c.within())
	if err != nil {
		return action{}, err
	}
	plan := planner.CompileAgent(agent, c.within(), c.config.Library, c.listed)
	if p.Description != "" {
		ir.Root(plan).Steps[0].Title += ": " + term.Shorten(term.Line(string(p.Description)), longestTitle)
	}
	writes := c.job.Writes && ir.Root(plan).Writes(nil) != ""
	return action{ordered: writes, nested: true, run: func(ctx context.Context) (string, error) {
		if err := c.permit(ctx, requestFor(agent)); err != nil {
			return "", err
		}
		for _, problem := range agent.Problems {
			c.warnOf(problem)
		}
		isolated := p.Isolation != "" && !strings.EqualFold(p.Isolation, "none")
		return c.delegate(ctx, number, plan, string(p.Prompt), delegated{Runner: c.Runner, caller: c.worker, isolated: isolated, lone: true})
	}}, nil
}

// delegate runs a plan on the agent's behalf, and words its end for the model.
func (c *conversation) delegate(ctx context.Context, number int, plan *planner.Plan, arguments string, runner engine.Runner) (string, error) {
	result, err := c.job.Call(ctx, number, plan, arguments, runner)
	if result.Shortfall != nil {
		c.tally.delegateFellShort(number, result.Shortfall.Err.Error())
	}
	answer := c.adopt(number, result.Status == engine.OK)
	if result.HasValue {
		answer = paragraphs(answer, shape.Text(result.Value))
	}
	switch step, _ := errors.AsType[*engine.StepError](result.Err); {
	case err != nil:
		return "", halt{err}
	case step != nil:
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
