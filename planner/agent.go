package planner

import (
	"skillrun/internal/shape"
	"skillrun/internal/toolname"
	"skillrun/skill"
)

// CompileAgent returns the plan in which an agent works on the arguments: alone, or
// as a delegate within a skill. An agent that lists no tools gets the given ones,
// and with none given, all. The skill may be nil.
func CompileAgent(agent *skill.Agent, within *skill.Skill, library *skill.Library, tools []string) *Plan {
	if within == nil {
		within = &skill.Skill{ID: agent.ID, Name: agent.ID}
	}
	c := &compiler{program: &program{library: library}, skill: within}
	if agent.Tools != nil {
		tools = agent.Tools
	} else if tools == nil {
		tools = []string{toolname.All}
	}
	step := &Step{ID: agent.ID, Title: agent.Name, Kind: Prompt, Type: shape.String, Each: shape.String}
	step.Agent = &Assignment{Fork: true, Roles: map[string]*Role{"": c.role(agent, tools, false)}}
	step.traits = promptTraits(step)
	root := &Step{ID: agent.ID, Title: agent.Name, Kind: Group, Steps: []*Step{step}, Type: step.Type, Each: step.Type, traits: step.traits}
	return &Plan{Skill: within, Root: root, depth: 1}
}
