package agents

import (
	"context"
	"slices"
	"strings"

	"skillrun/internal/harness/hook"
	"skillrun/internal/harness/permission"
	"skillrun/skill"
)

// gatherHooks gives the agent the hooks around its tool calls: its caller's or the settings', its skills' and its own.
// Running a skill trusts the hooks in its file, as it does the commands there.
func (c *conversation) gatherHooks() error {
	if c.caller != nil {
		c.toolHooks = c.caller.toolHooks
	} else {
		c.addHooks(c.hooks().Hooks)
	}
	trusted := c.caller == nil && !c.config.Untrusted
	for _, address := range c.job.Within {
		s, err := c.config.Library.Skill(address, nil)
		if err != nil {
			return err
		}
		c.addHooksOfSkill(s, trusted)
	}
	c.addHooksOfSkill(c.skill, trusted)
	plugin, ok := c.agent.Plugin()
	c.addHooksOf(c.agent.File, plugin, ok, hook.Source{Frontmatter: c.agent.Hooks, Project: c.agent.File.Origin == skill.Project})
	return nil
}

func (c *conversation) addHooksOfSkill(s *skill.Skill, trusted bool) {
	plugin, ok := s.Plugin()
	c.addHooksOf(s.File, plugin, ok, hook.Source{Frontmatter: s.Hooks, Skill: true, Project: s.File.Origin == skill.Project && !trusted})
}

// addHooksOf adds the hooks in a definition's file, and those of its plugin.
func (c *conversation) addHooksOf(file, plugin skill.Location, inPlugin bool, from hook.Source) {
	if from.Frontmatter == "" && !inPlugin {
		return
	}
	project := file.Origin == skill.Project
	if dirs := c.config.Library.Projects(); project && len(dirs) > 0 {
		from.Dir = dirs[0] // with --skills-from, the copy
	}
	from.File, from.Plugin = file.Path(), file.Dir().Path()
	if inPlugin {
		from.Plugin = plugin.Path()
		c.addHooks(c.hooks().Of(hook.Source{Plugin: from.Plugin, Project: project, Dir: from.Dir}))
	}
	c.addHooks(c.hooks().Of(from))
}

// addHooks adds those of the files that are new to the agent. The project's come first, so that
// the user's judge a call as the project's leave it.
func (c *conversation) addHooks(hooks []hook.Hook) {
	var project, own []hook.Hook
	for _, h := range hooks {
		switch {
		case h.Event == hook.BeforeLaunch || slices.ContainsFunc(c.toolHooks, func(known hook.Hook) bool { return known.File == h.File }):
		case h.Project:
			project = append(project, h)
		default:
			own = append(own, h)
		}
	}
	c.toolHooks = slices.Concat(project, c.toolHooks, own)
}

// mayRunHooks asks for the one grant that all of the project's hooks around the agent's calls need.
func (c *conversation) mayRunHooks(ctx context.Context) (bool, error) {
	var files []string
	var commands strings.Builder
	for _, h := range c.toolHooks {
		if h.Project && h.Flaw == "" {
			files = append(files, c.config.Library.Locate(h.File).String())
			commands.WriteString("$ " + h.Command + "\n")
		}
	}
	return c.permitHooks(ctx, c.toolHooks, permission.Request{Subject: strings.Join(slices.Compact(files), ", "), Change: commands.String()})
}

// permitHooks says whether the project's hooks may run. They never do for the reviewer of a change that touches one.
func (c *conversation) permitHooks(ctx context.Context, hooks []hook.Hook, request permission.Request) (bool, error) {
	changed, err := c.claude.Committed(ctx, c.claude.ChangeAt(c.prompt.At))
	if err != nil {
		return false, err
	}
	for _, h := range hooks {
		if h.Project && len(changed) > 0 && h.DependsOn(changed) {
			c.warn("the change touches the project's hooks, so its review runs without them; to run those of its base, add --skills-from")
			return false, nil
		}
	}
	request.Tool = permission.Hooks
	return c.permitProgram(ctx, request)
}
