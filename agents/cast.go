package agents

import (
	"slices"

	"skillrun/internal/rulecheck"
	"skillrun/skill"
)

// A cast is the skill and the agent of a task. The many tasks of a loop share one, and so look at the disk once.
type cast struct {
	skill   *skill.Skill     // empty for an agent that runs alone
	agent   *skill.Agent     // empty for a task that names none
	places  []skill.Location // the folders that come with the skill
	defects skill.Diagnostics
}

// castOf finds a skill and an agent by their addresses, of which either may be "".
func (r *Runner) castOf(skillAddress, agentAddress string) (*cast, error) {
	key := [2]string{skillAddress, agentAddress}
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
	c.defects = slices.Concat(rulecheck.Skill(c.skill), rulecheck.Agent(c.agent))
	r.casts.Store(key, c)
	return c, nil
}
