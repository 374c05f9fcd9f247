package planner

import (
	"cmp"
	"errors"
	"slices"

	"skillrun/internal/expression"
	"skillrun/internal/toolname"
	"skillrun/skill"
)

const generalAgent = "general-purpose"

func (c *compiler) prompt(s *Step, definition *skill.Step, around surroundings) {
	k, problems := around.keys, len(c.problems)
	name := c.name(k, "agent")
	misnamed := len(c.problems) > problems
	s.Agent = &Assignment{
		Fork: around.fork, Name: name, Model: c.name(k, "model"), MaxTurns: c.count(k, "max_turns", 1),
		Attachments: slices.Concat(around.groups, c.prose(s, definition.Text, c)),
	}
	agents := map[string]*skill.Agent{}
	switch {
	case !around.fork:
		agents[""], s.Agent.Attachments = nil, slices.Concat(around.preamble, s.Agent.Attachments)
	case s.Agent.Name == nil:
		agents[""] = c.defaultAgent()
	case !misnamed:
		at, names := k["agent"].Word(), s.Agent.Name.Type.Strings()
		if names == nil {
			c.problems.Errorf(at, "the agent must be known before the run; insert a choice such as `a | b`, or an item of a list that is written out")
		}
		for _, name := range names {
			agents[name] = c.agent(name, at)
		}
	}
	c.assign(s, agents, around.tools)
}

// assign gives a prompt step a role for each agent that may do it, nil for none, and what they ask of the step.
func (c *compiler) assign(s *Step, agents map[string]*skill.Agent, tools []string) {
	allReadonly := len(agents) > 0
	for _, agent := range agents {
		allReadonly = allReadonly && agent != nil && agent.Readonly
		if agent != nil && agent.Retries && s.Retry == nil {
			s.Retry = expression.Constant(1)
		}
	}
	s.Readonly = s.Readonly || allReadonly
	s.Agent.Roles = map[string]*Role{}
	for name, agent := range agents {
		s.Agent.Roles[name] = c.role(cmp.Or(agent, &skill.Agent{}), tools, s.Readonly)
	}
	s.traits = prompts | mayHaveResult | hasResult
	if s.Agent.tools(toolname.Writes) != nil {
		s.traits |= writes
	}
	if s.Agent.tools(func(name string) bool { return name == "Bash" }) != nil {
		s.traits |= runsCommands
	}
}

func (c *compiler) agent(name string, at skill.Text) *skill.Agent {
	agent, err := c.library.Agent(name, c.skill)
	if broken, ok := errors.AsType[skill.Diagnostics](err); ok {
		c.problems.Errorf(at, "the definition of the agent %q has errors", name)
		c.program.problems = append(c.program.problems, broken...)
	} else if err != nil {
		c.problems.Errorf(at, "%v", err)
	} else if c.prompts[agent] == nil { // its first use
		c.program.problems = append(c.program.problems, agent.Problems...)
	}
	return agent
}

// defaultAgent is the one that the frontmatter names, or else the general one. A plain skill
// runs without the agent it names, which often comes with a plugin that is not installed.
func (c *compiler) defaultAgent() *skill.Agent {
	if named := c.skill.Agent; named.Value != "" {
		_, err := c.library.Agent(named.Value, c.skill)
		if err == nil || !c.skill.Plain() {
			return c.agent(named.Value, named)
		}
		c.problems.Warnf(named, "%s runs this skill instead: %v", generalAgent, err)
	}
	agent, _ := c.library.Agent(generalAgent, c.skill) // a library without it gives a fork no system prompt
	return agent
}

// role fits an agent to a step that may list tools of its own.
func (c *compiler) role(agent *skill.Agent, tools []string, readonly bool) *Role {
	role := &Role{Agent: agent.Address(), System: c.agentProse(agent), Model: cmp.Or(agent.Model, c.skill.Model), MaxTurns: agent.MaxTurns}
	switch {
	case tools != nil:
	case agent.Tools != nil:
		tools = agent.Tools
	case c.skill.Plain():
		tools = []string{toolname.All}
	default:
		tools = slices.Clone(toolname.Reading)
		for _, grant := range c.skill.AllowedTools {
			name, _ := toolname.Split(grant.Value) // its pattern grants, and restricts nothing
			tools = append(tools, name)
		}
	}
	disallowed := append(values(c.skill.DisallowedTools), agent.DisallowedTools...)
	if agent.Conversational {
		disallowed = append(disallowed, "Agent")
	}
	role.Tools = toolname.List(tools, disallowed)
	if readonly {
		role.Tools = toolname.WithoutEditing(role.Tools)
	} else if agent.Readonly { // it shares the step with an agent that writes, so nothing would restrain its commands
		role.Tools = slices.DeleteFunc(role.Tools, func(rule string) bool {
			name, _ := toolname.Split(rule)
			return toolname.Writes(name)
		})
	}
	return role
}

func values(texts []skill.Text) []string {
	var list []string
	for _, text := range texts {
		list = append(list, text.Value)
	}
	return list
}
