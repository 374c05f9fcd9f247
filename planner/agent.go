package planner

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/handle"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/toolname"
	"skillrun/skill"
)

// CompileAgent returns the plan in which an agent works on the arguments: alone, or
// as a delegate within a skill. An agent that lists no tools gets the given ones,
// and with none given, all. The skill may be nil.
func CompileAgent(a *skill.Agent, within *skill.Skill, library *skill.Library, tools []string) *Plan {
	agent := handle.Unwrap(a)
	c := (&program{library: handle.Unwrap(library)}).compilerOf(cmp.Or(handle.Unwrap(within), &definition.Skill{ID: agent.ID, Name: agent.ID}))
	if c.skill.Address() == "" {
		c.folders = agentFolders(agent)
	} else {
		c.folders = skillFolders(c.skill)
	}
	switch {
	case agent.Tools != nil:
		tools = agent.Tools
	case tools == nil:
		tools = []string{toolname.All}
	default:
		tools = append(slices.Clip(tools), agent.ServerTools...)
	}
	step := &ir.Step{ID: agent.ID, Title: agent.Name, Kind: ir.Prompt, Type: shape.String, Each: shape.String, Agent: &ir.AgentSelection{Fork: true}}
	c.assign(step, map[string]*definition.Agent{"": agent}, tools)
	completeTraits(step)
	root := &ir.Step{ID: agent.ID, Title: agent.Name, Kind: ir.Group, Steps: []*ir.Step{step}, Type: step.Type, Each: step.Type, Traits: step.Traits}
	return ir.NewPlan(c.skill, nil, root)
}

// agentFolders are those of an agent that runs alone. Its plugin is what holds its agents
// folder, unless that is a project's own .claude or the like.
func agentFolders(agent *definition.Agent) folders {
	own := agent.File.Dir()
	for dir := own; dir.Path() != dir.Dir().Path(); dir = dir.Dir() {
		if plugin := dir.Dir().Path(); filepath.Base(dir.Path()) == "agents" {
			if !strings.HasPrefix(filepath.Base(plugin), ".") {
				return folders{own: own.Path(), plugin: plugin, file: agent.File}
			}
			break
		}
	}
	return folders{own: own.Path(), plugin: own.Path(), file: agent.File}
}
