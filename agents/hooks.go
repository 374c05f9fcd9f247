package agents

import (
	"context"
	"slices"
	"strings"

	"skillrun/internal/hook"
	"skillrun/internal/permit"
	"skillrun/skill"
)

// gatherHooks gives the agent the hooks around its tool calls: its caller's or the settings', its skill's and its own.
// Running a skill trusts the hooks in its file, as it does the commands there.
func (c *conversation) gatherHooks() {
	if c.caller != nil {
		c.toolHooks = c.caller.toolHooks
	} else {
		c.addHooks(c.hooks().Hooks)
	}
	c.addHooksOfSkill(c.skill, c.caller == nil && !c.config.Untrusted)
	plugin, ok := c.agent.Plugin()
	c.addHooksOf(c.agent.File, plugin, ok, hook.Source{Frontmatter: c.agent.Hooks, Project: c.agent.File.Origin == skill.Project})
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
	return c.permitProgram(ctx, permit.Request{Tool: permit.Hooks, Subject: strings.Join(slices.Compact(files), ", "), Change: commands.String()})
}
