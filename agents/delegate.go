package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/model"
	"skillrun/internal/permit"
	"skillrun/internal/shape"
	"skillrun/internal/term"
	"skillrun/planner"
	"skillrun/skill"
)

const (
	maxDepth     = 3
	generalAgent = "general-purpose"
	// longestDescription keeps a list of hundreds of definitions from crowding out the task.
	longestDescription = 300
)

func (c *conversation) agentTool() offer {
	description := "Hand a task to a sub-agent, and get its final answer. It sees nothing of this conversation, so the prompt must hold " +
		"all that it needs. Several calls in one turn run in parallel, except for agents that write. The agents:"
	var listed []string
	for _, a := range c.config.Library.Agents(c.within()) {
		if a.Problems.Failed() {
			c.warn("skipped a broken agent: " + a.Problems.Sorted()[0].String())
		} else if !slices.Contains(listed, a.ID) {
			listed = append(listed, a.ID)
			description += "\n" + entry(a.ID, a.Description)
		}
	}
	return offer{model.Tool{Name: "Agent", Description: description, Parameters: json.RawMessage(`{"type":"object","properties":{` +
		`"description":{"type":"string","description":"The task in a few words."},` +
		`"prompt":{"type":"string","description":"The whole task."},` +
		`"subagent_type":{"type":"string","description":"The agent; by default general-purpose."}},"required":["description","prompt"]}`,
	)}, c.prepareDelegate}
}

func entry(name, description string) string {
	return "- " + name + ": " + term.Shorten(term.Line(description), longestDescription)
}

func (c *conversation) prepareDelegate(arguments json.RawMessage, number int) (action, error) {
	p, err := parameters[struct {
		Description, Prompt string
		Agent               string `json:"subagent_type"`
	}](arguments)
	if err != nil {
		return action{}, err
	}
	if strings.TrimSpace(p.Prompt) == "" {
		return action{}, errors.New("the prompt is missing; it must hold the whole task")
	}
	agent, err := c.config.Library.Agent(cmp.Or(p.Agent, generalAgent), c.within())
	if err != nil {
		return action{}, err
	}
	plan := planner.CompileAgent(agent, c.within(), c.config.Library, c.prompt.Tools)
	writes := c.job.Writes && plan.Root.Writes(nil) != ""
	return action{ordered: writes, nested: true, run: func(ctx context.Context) (string, error) {
		if err := c.permit(ctx, permit.Request{Tool: "Agent", Subject: agent.ID}); err != nil {
			return "", err
		}
		for _, problem := range agent.Problems {
			c.warn(problem.String())
		}
		return c.delegate(ctx, number, plan, p.Prompt, delegated{c.Runner, c.worker})
	}}, nil
}

// delegate runs a plan on the agent's behalf, and words its end for the model.
func (c *conversation) delegate(ctx context.Context, number int, plan *planner.Plan, arguments string, runner engine.Runner) (string, error) {
	if c.depth >= maxDepth {
		return "", fmt.Errorf("delegation goes at most %d deep, and you are at that depth; do this yourself", maxDepth)
	}
	result, err := c.job.Call(ctx, number, plan, arguments, runner)
	answer := ""
	if result.HasValue {
		answer = shape.Text(result.Value)
	}
	switch step, _ := errors.AsType[*engine.StepError](result.Err); {
	case err != nil:
		return "", halt{err}
	case step != nil:
		return "", fmt.Errorf("%s failed: %w", plan.Skill.Name, step.Err)
	case result.Status != engine.OK:
		return paragraphs(fmt.Sprintf("It ended as %s, not ok.", result.Status), answer), nil
	}
	return cmp.Or(answer, "It finished, and has no result."), nil
}

// skillTool lists no skills in its description, which would take reading them all for every run.
func (c *conversation) skillTool() offer {
	return offer{model.Tool{
		Name:        "Skill",
		Description: "Use a skill: get its instructions to follow, or the result of its workflow. Call it with an empty name to see the skills that there are.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"skill":{"type":"string","description":"The skill's name."},` +
			`"args":{"type":"string","description":"Its arguments."}},"required":["skill"]}`),
	}, func(arguments json.RawMessage, number int) (action, error) {
		p, err := parameters[struct{ Skill, Args string }](arguments)
		return action{ordered: true, nested: true, run: func(ctx context.Context) (string, error) {
			return c.useSkill(ctx, number, strings.TrimPrefix(strings.TrimSpace(p.Skill), "/"), p.Args)
		}}, err
	}}
}

func (c *conversation) useSkill(ctx context.Context, number int, name, arguments string) (string, error) {
	if name == "" {
		return listSkills(c.config.Library.Skills()), nil
	}
	if strings.ContainsAny(name, `/\`) || strings.HasPrefix(name, ".") || strings.HasSuffix(strings.ToLower(name), ".md") {
		return "", errors.New("give a skill's name, not a path") // a path would reach past what Read may
	}
	s, err := c.config.Library.Skill(name, c.within())
	if err != nil {
		return "", err
	}
	if s.Manual {
		return "", fmt.Errorf("only the person can start the skill %s", s.ID)
	}
	if err := c.permit(ctx, permit.Request{Tool: "Skill", Subject: s.ID}); err != nil {
		return "", err
	}
	plan, problems := planner.Compile(s, c.config.Library, c.config.Vocabulary)
	if plan == nil {
		return "", problems
	}
	runner := delegated{c.Runner, c.worker}
	if !s.Plain() || s.Fork {
		return c.delegate(ctx, number, plan, arguments, runner)
	}
	c.reach(s)
	text, err := c.delegate(ctx, number, plan, arguments, recital{runner, c})
	return paragraphs(whereabouts(s), text), err
}

// A recital runs a plain skill's commands, and gives its text to the caller in place of an agent.
type recital struct {
	delegated
	to *conversation
}

func (r recital) Run(ctx context.Context, job *engine.Job) (any, error) {
	if job.Prompt == nil {
		return r.delegated.Run(ctx, job)
	}
	return r.to.attach(ctx, job.Prompt.Text, job.Prompt.Attachments), nil
}

func listSkills(skills []*skill.Skill) string {
	var seen, lines []string
	for _, s := range skills {
		if !slices.Contains(seen, s.ID) && !s.Manual && !s.Problems.Failed() {
			lines = append(lines, entry(s.ID, s.Description))
		}
		seen = append(seen, s.ID)
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no skills.")
}
