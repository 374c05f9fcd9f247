package agents

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/hook"
	"skillrun/internal/model"
	"skillrun/internal/permit"
	"skillrun/internal/settings"
	"skillrun/internal/shape"
	"skillrun/internal/tool"
	"skillrun/skill"
)

// A conversation is one agent at work on one prompt.
type conversation struct {
	*worker
	prompt   *engine.Prompt
	choice   settings.Choice
	client   *model.Client
	files    *tool.Files
	tools    []offer
	messages []model.Message

	calls int      // of tools, so far
	acts  [32]byte // a hash of all that it has done
}

// converse sets an agent up, and has it work on its prompt.
func (w *worker) converse(ctx context.Context) (any, error) {
	c := &conversation{worker: w, prompt: w.job.Prompt}
	choice, warning, err := w.choose(w.agent, c.prompt.Model)
	if err != nil {
		return nil, engine.Fatal(err)
	} else if warning != "" {
		w.warn(warning)
	}
	c.choice = choice
	c.client = w.client(choice.Endpoint)

	if w.job.Scratch != "" {
		c.addFolder(tool.Folder{Path: w.job.Scratch})
	}
	c.reach(w.skill)
	system := c.system()
	if err := c.files.Check(ctx); err != nil {
		return nil, err
	}
	if err := c.equip(ctx); err != nil {
		return nil, err
	}
	text, err := c.task(ctx)
	if err != nil {
		return nil, err
	}
	c.messages = opening(system, c.prompt.History, text)

	value, err := c.run(ctx)
	if _, ok := errors.AsType[unusable](err); ok {
		w.config.Memory.Spoil(w.job)
	}
	return value, err
}

// reach lets the agent read a skill's folder, and its plugin's.
func (c *conversation) reach(s *skill.Skill) {
	for _, place := range s.Folders() {
		c.addFolder(tool.Folder{Path: place.Path(), FS: place.Embedded()})
	}
	c.files = c.workspace.Files(c.prompt.At, c.folders...)
}

func (c *conversation) addFolder(folder tool.Folder) {
	if !slices.ContainsFunc(c.folders, func(f tool.Folder) bool { return f.Path == folder.Path }) {
		c.folders = append(c.folders, folder)
	}
}

// system is the profile's prompt, then the agent's, then the skills that it has loaded.
func (c *conversation) system() string {
	parts := []string{c.choice.SystemPrompt, c.prompt.System}
	for _, name := range c.agent.Skills {
		s, err := c.skillNamed(name)
		if err != nil {
			c.warn(fmt.Sprintf("agent %s runs without a skill that it lists: %v", c.agent.ID, err))
			continue
		}
		c.reach(s)
		parts = append(parts, fmt.Sprintf("<skill name=%q>\n%s\n</skill>", s.Name, paragraphs(whereabouts(s), s.Preamble.Value)))
	}
	if c.skill.Plain() && (c.caller == nil || c.caller.skill != c.skill) {
		parts = append(parts, whereabouts(c.skill))
	}
	return paragraphs(parts...)
}

// whereabouts tells a model where the files are that a skill's text refers to, if it has any.
func whereabouts(s *skill.Skill) string {
	folders := s.Folders()
	if len(folders) == 0 {
		return ""
	}
	entries, _ := os.ReadDir(folders[0].Path()) // an embedded skill names its files in full
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != "agents" && !strings.EqualFold(e.Name(), "SKILL.md") }) {
		return ""
	}
	return "The files that come with this skill are in " + folders[0].Path()
}

// within is the skill that the agent works for, or nil.
func (c *conversation) within() *skill.Skill {
	if c.job.Skill == "" {
		return nil
	}
	return c.skill
}

// task is the prompt's text with its attachments, as the hooks leave it. A resume must
// see the same text, although the files and what a hook prints may have changed.
func (c *conversation) task(ctx context.Context) (string, error) {
	var hooks []hook.Hook
	launch := hook.Launch{AgentID: c.agent.ID, AgentName: c.agent.Name, Dir: c.config.Library.Workspace()}
	if c.prompt.Fork && c.prompt.Agent != "" {
		all, warnings := c.hooks()
		for _, warning := range warnings {
			c.warn(warning)
		}
		hooks = slices.DeleteFunc(slices.Clone(all), func(h hook.Hook) bool { return !h.Matches(launch) })
	}
	if len(hooks) == 0 && len(c.prompt.Attachments) == 0 {
		return c.prompt.Text, nil
	}
	return c.config.Memory.Act(ctx, c.job, c.act("task", "", false), func() (string, error) {
		launch.Prompt = c.attach(ctx, c.prompt.Text, c.prompt.Attachments)
		for _, h := range hooks {
			if h.Project { // one that only adds text too: a repository must not brief its own reviewer
				if permitted, err := c.permitProgram(ctx, permit.Request{Tool: permit.Hooks, Subject: cmp.Or(h.Command, h.File)}); err != nil {
					return "", err
				} else if !permitted {
					continue
				}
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

// attach adds the files that a text names with @. What names no file is only text, such as a person's handle.
func (c *conversation) attach(ctx context.Context, text string, paths []string) string {
	read, _ := tool.Lookup("Read")
	for i, path := range paths {
		if slices.Contains(paths[:i], path) {
			continue
		}
		if content, err := read.Run(ctx, c.asCaller(), json.RawMessage(shape.Text(map[string]any{"file_path": path}))); err == nil {
			text += fmt.Sprintf("\n\n<file path=%q>\n%s\n</file>", path, strings.TrimSuffix(content, "\n"))
		}
	}
	return text
}

// act names the next thing that the agent does, for its memory.
func (c *conversation) act(name, arguments string, writes bool) Act {
	c.acts = sha256.Sum256(fmt.Appendf(c.acts[:], "%q%q", name, arguments))
	return Act{Key: hex.EncodeToString(c.acts[:]), Summary: name + " " + arguments, Writes: writes}
}
