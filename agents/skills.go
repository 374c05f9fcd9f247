package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/syntax"
	"skillrun/planner"
	"skillrun/skill"
)

// skillTool lists no skills in its description, which would take reading them all for every run.
func (c *conversation) skillTool() offer {
	return offer{model.Tool{
		Name:        "Skill",
		Description: "Use a skill: get its instructions to follow, or the result of its workflow. Call it with an empty name to see the skills that there are.",
		Parameters: json.RawMessage(`{"type":"object","properties":{"skill":{"type":"string","description":"The skill's name."},` +
			`"args":{"type":"string","description":"Its arguments."}},"required":["skill"]}`),
	}, func(arguments json.RawMessage, number int) (action, error) {
		p, err := parameters[struct {
			Skill string
			Args  looseText
		}](arguments)
		return action{ordered: true, nested: true, run: func(ctx context.Context) (string, error) {
			return c.useSkill(ctx, number, strings.TrimPrefix(strings.TrimSpace(p.Skill), "/"), string(p.Args))
		}}, err
	}}
}

func (c *conversation) useSkill(ctx context.Context, number int, name, arguments string) (string, error) {
	if name == "" {
		return listSkills(c.config.Library.Skills()), nil
	}
	s, err := c.skillNamed(name)
	if err != nil {
		return "", err
	}
	if s.Manual {
		return "", fmt.Errorf("only the person can start the skill %s", s.ID)
	}
	if err := c.permit(ctx, permission.Request{Tool: "Skill", Subject: s.ID, Aliases: []string{s.Name, name}}); err != nil {
		return "", err
	}
	plan, problems := planner.Compile(s, c.config.Library, c.config.Vocabulary)
	if plan == nil {
		return "", problems
	}
	if c.isolated && ir.Root(plan).Traits&ir.AlwaysWrites != 0 {
		return "", permission.Hold(permission.Request{Tool: "Skill", Subject: s.ID}, whyIsolated)
	}
	runner := delegated{Runner: c.Runner, caller: c.worker, lone: s.Plain()}
	if !s.Plain() || s.Fork {
		if c.depth >= maxDepth {
			return "", fmt.Errorf("this skill runs as a delegate, and delegation goes at most %d deep; do the work yourself", maxDepth)
		}
		return c.delegate(ctx, number, plan, arguments, runner)
	}
	if err := c.adoptGuards(s); err != nil {
		return "", err
	}
	c.reach(s.Folders())
	text, err := c.delegate(ctx, number, plan, arguments, recital{runner, c})
	return paragraphs(whereabouts(s), text), err
}

// skillNamed finds a skill for a model or an agent's file. A path would reach past what Read may.
func (c *conversation) skillNamed(name string) (*skill.Skill, error) {
	if strings.ContainsAny(name, `/\`) || strings.HasPrefix(name, ".") || strings.HasSuffix(strings.ToLower(name), ".md") {
		return nil, fmt.Errorf("%s is a path; give a skill's name", name)
	}
	return c.config.Library.Skill(name, c.within())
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

// adoptGuards holds the agent to the hooks and the disallowed tools of a skill whose text it is given.
func (c *conversation) adoptGuards(s *skill.Skill) error {
	adopted, err := c.castOf(s.Address(), "", nil)
	if err != nil {
		return err
	}
	if adopted.defects.Failed() {
		return adopted.defects
	}
	c.scope.Denials = slices.Concat(c.scope.Denials, adopted.denials)
	for _, t := range c.tools {
		if isAmong(t.Name, syntax.Values(syntax.Of(s).DisallowedTools)) {
			c.scope.Denials = append(c.scope.Denials, rules([]string{t.Name})...)
		}
	}
	c.addHooksOfSkill(s, false)
	return nil
}

func listSkills(skills []*skill.Skill) string {
	var lines []string
	seen := map[string]bool{}
	for _, s := range skills {
		if !seen[s.ID] && !s.Manual && !s.Problems.Failed() {
			lines = append(lines, entry(s.ID, s.Description))
		}
		seen[s.ID] = true
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no skills.")
}
