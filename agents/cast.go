package agents

import (
	"slices"
	"strings"

	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/rulecheck"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/lang/toolname"
	"skillrun/skill"
)

// A cast is the skill, the agent and the tool list of a task. The many tasks of a loop share one,
// so that files are looked for and rules are parsed once.
type cast struct {
	skill   *skill.Skill     // empty for an agent that runs alone
	agent   *skill.Agent     // empty for a task that names none
	places  []skill.Location // the folders that come with the skill
	defects skill.Diagnostics

	grants, denials, limits []permission.Rule
	// The tool list falls into the tools that we know, the names that we do not, and the rules that cannot be read.
	known, unknown []string
	unreadable     []error
}

// castOf finds a skill and an agent by their addresses, of which either may be "".
func (r *Runner) castOf(skillAddress, agentAddress string, tools []string) (*cast, error) {
	key := [3]string{skillAddress, agentAddress, strings.Join(tools, "\x00")}
	if known, ok := r.casts.Load(key); ok {
		return known.(*cast), nil
	}
	c := &cast{skill: &skill.Skill{}, agent: &skill.Agent{}}
	var within *skill.Skill
	var err error
	if skillAddress != "" {
		if within, err = r.config.Library.Skill(skillAddress, nil); err != nil {
			return nil, err
		}
		c.skill = within
	}
	if agentAddress != "" {
		if c.agent, err = r.config.Library.Agent(agentAddress, within); err != nil {
			return nil, err
		}
	}
	c.places = c.skill.Folders()
	c.readRules(tools)
	r.casts.Store(key, c)
	return c, nil
}

func (c *cast) readRules(tools []string) {
	c.defects = slices.Concat(rulecheck.Skill(c.skill), rulecheck.Agent(c.agent))
	c.grants = rules(syntax.Values(syntax.Of(c.skill).AllowedTools))
	c.denials = rules(slices.Concat(syntax.Values(syntax.Of(c.skill).DisallowedTools), c.agent.DisallowedTools))
	for _, rule := range tools {
		parsed, err := permission.Parse(rule)
		switch {
		case toolname.IsUnknown(rule):
			c.unknown = append(c.unknown, rule)
		case err != nil: // without its pattern, a rule would stand for all of its tool
			c.unreadable = append(c.unreadable, err)
		default:
			c.known = append(c.known, rule)
			c.limits = append(c.limits, parsed...)
		}
	}
}

// rules returns those of a definition's rules that can be read.
func rules(texts []string) (all []permission.Rule) {
	for _, text := range texts {
		if parsed, err := permission.Parse(text); err == nil {
			all = append(all, parsed...)
		}
	}
	return all
}
