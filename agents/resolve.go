package agents

import (
	"os"
	"slices"
	"strings"
	"sync"

	"skillrun/internal/harness/permission"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/lang/toolname"
)

// A resolvedAgent is the skill, the agent and the tool list of a task. The many tasks of a loop share one,
// so that files are looked for and rules are parsed once.
type resolvedAgent struct {
	skill        *definition.Skill     // empty for an agent that runs alone
	parentSkill  *definition.Skill     // the same, but nil for an agent that runs alone
	agent        *definition.Agent     // empty for a task that names none
	skillFolders []definition.Location // the folders that come with the skill and the agent
	pluginData   func() string         // makes the folder when the skill first needs it
	ruleProblems syntax.Diagnostics
	mayHaveHooks bool // the skill or the agent has hooks, or is part of a plugin

	grants, denials, limits []permission.Rule
	// The tool list is split into the tools that we know, the names that we do not, and the rules that cannot be read.
	knownTools, unknownTools []string
	badRules                 []error
}

// resolve finds a skill and an agent by their addresses, of which either may be "".
func (r *Runner) resolve(skillAddress, agentAddress string, tools []string) (*resolvedAgent, error) {
	key := [3]string{skillAddress, agentAddress, strings.Join(tools, "\x00")}
	return r.resolved.Try(key, func() (*resolvedAgent, error) { return r.newResolvedAgent(skillAddress, agentAddress, tools) })
}

func (r *Runner) newResolvedAgent(skillAddress, agentAddress string, tools []string) (*resolvedAgent, error) {
	a := &resolvedAgent{skill: &definition.Skill{}, agent: &definition.Agent{}}
	var err error
	if skillAddress != "" {
		if a.parentSkill, err = r.library.Skill(skillAddress, nil); err != nil {
			return nil, err
		}
		a.skill = a.parentSkill
	}
	if agentAddress != "" {
		if a.agent, err = r.library.Agent(agentAddress, a.parentSkill); err != nil {
			return nil, err
		}
	}
	a.skillFolders = a.skill.Folders()
	_, skillInPlugin := a.skill.File.Plugin()
	_, agentInPlugin := a.agent.File.Plugin()
	a.mayHaveHooks = skillInPlugin || agentInPlugin || a.skill.Hooks != "" || a.agent.Hooks != ""
	a.pluginData = sync.OnceValue(func() string {
		dir := r.library.PluginData(a.skill.File)
		if a.skill.Says("CLAUDE_PLUGIN_DATA") && r.config.Home != "" {
			_ = os.MkdirAll(dir, 0o700) // a command that writes there says why it cannot
		}
		return dir
	})
	if plugin, ok := a.agent.File.Plugin(); ok {
		a.skillFolders = append(a.skillFolders, plugin)
	}
	a.readRules(tools)
	return a, nil
}

func (a *resolvedAgent) readRules(tools []string) {
	a.ruleProblems = slices.Concat(permission.CheckSkill(a.skill), permission.CheckAgent(a.agent))
	a.grants = parseRules(syntax.Values(a.skill.AllowedTools))
	a.denials = parseRules(slices.Concat(syntax.Values(a.skill.DisallowedTools), a.agent.DisallowedTools))
	for _, rule := range tools {
		parsed, err := permission.Parse(rule)
		switch {
		case toolname.IsUnknown(rule):
			a.unknownTools = append(a.unknownTools, rule)
		case err != nil: // it is left out, as without its pattern it would allow all of its tool
			a.badRules = append(a.badRules, err)
		default:
			a.knownTools = append(a.knownTools, rule)
			a.limits = append(a.limits, parsed...)
		}
	}
}

// parseRules returns those of a definition's rules that can be read.
func parseRules(texts []string) (all []permission.Rule) {
	for _, text := range texts {
		if parsed, err := permission.Parse(text); err == nil {
			all = append(all, parsed...)
		}
	}
	return all
}
