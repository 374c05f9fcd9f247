package agents

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/harness/hook"
	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/tool"
	"skillrun/internal/lang/shape"
)

// task is the prompt's text with its attachments, as the hooks leave it. A resume must
// see the same text, although the files and what a hook prints may have changed.
func (c *conversation) task(ctx context.Context) (string, error) {
	var hooks []hook.Hook
	launch := hook.Launch{AgentID: c.agent.ID, AgentName: c.agent.Name, Dir: c.config.Library.Workspace(), Keys: c.settings.Keys}
	if c.prompt.Fork && c.prompt.Agent != "" {
		for _, warning := range c.hooks().Warnings {
			c.warn(warning)
		}
		hooks = slices.DeleteFunc(slices.Clone(c.hooks().Hooks), func(h hook.Hook) bool { return !h.Matches(launch) })
	}
	if len(hooks) == 0 && len(c.prompt.Attachments) == 0 {
		return c.prompt.Text, nil
	}
	return c.Memory.Once(ctx, c.job, c.act("task", "", false), func() (string, error) {
		launch.Prompt = c.attach(ctx, c.prompt.Text, c.prompt.Attachments)
		for _, h := range hooks {
			if runs, err := c.mayRun(ctx, h); err != nil {
				return "", err
			} else if !runs {
				continue
			}
			if prompt, err := h.Run(ctx, launch); err == nil {
				launch.Prompt = prompt
			} else if ctx.Err() == nil {
				c.warn(fmt.Sprintf("%v; the agent starts without it", err))
			}
		}
		return launch.Prompt, ctx.Err()
	})
}

// mayRun keeps a repository from briefing its own reviewer unasked, be it only by adding a fixed
// text, or by switching off a hook of the user's.
func (c *conversation) mayRun(ctx context.Context, h hook.Hook) (bool, error) {
	switch {
	case h.Project:
		return c.permitHooks(ctx, c.hooks().Hooks, permission.Request{Subject: cmp.Or(h.Command, h.File)})
	case h.ReplacedBy != "":
		replaced, err := c.permitHooks(ctx, c.hooks().Hooks, permission.Request{Subject: h.ReplacedBy + " in place of your own"})
		return !replaced, err
	}
	return true, nil
}

// attach adds the files that a text names with @. What names no file is only text, such as a person's handle.
func (c *conversation) attach(ctx context.Context, text string, paths []string) string {
	read, _ := tool.Lookup("Read")
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		content, err := read.Run(ctx, c.asCaller(), json.RawMessage(shape.Text(map[string]any{"file_path": path})))
		if refusal, ok := errors.AsType[*permission.Refusal](err); ok {
			c.warn(refusal.Notice())
			text += "\n\n(" + refusal.Error() + ".)"
		} else if err == nil {
			text += fmt.Sprintf("\n\n<file path=%q>\n%s\n</file>", path, strings.TrimSuffix(content, "\n"))
		}
	}
	return text
}
