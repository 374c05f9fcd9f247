package agents

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/client"
	"skillrun/internal/harness/replay"
	"skillrun/internal/harness/settings"
	"skillrun/internal/harness/steering"
	"skillrun/internal/harness/tool"
	"skillrun/internal/lang/syntax"
	"skillrun/skill"
)

// A conversation is one agent at work on one prompt.
type conversation struct {
	*worker
	prompt   *engine.Prompt
	choice   settings.Choice
	client   *client.Client
	files    *tool.Files
	known    tool.Known
	tools    []offer
	messages []model.Message
	inbox    *steering.Inbox
	steered  bool // the messages hold a letter

	requests  int      // so far
	replies   int      // so far
	counted   int      // the input tokens of its last request, or 0
	announced int      // of the messages, how many the run's events hold
	calls     int      // of tools, so far
	acts      [32]byte // a hash of all that it has done
}

// converse sets an agent up, and has it work on its prompt.
func (w *worker) converse(ctx context.Context) (any, error) {
	c := &conversation{worker: w, prompt: w.job.Prompt, inbox: w.Mailbox.Open(w.job, w.agent.ID)}
	defer c.closeMail()
	choice, warning, err := w.choose(w.agent, c.prompt.Model)
	if err != nil {
		return nil, engine.Fatal(err)
	} else if warning != "" {
		w.warn(warning)
	}
	for _, problem := range w.problems {
		w.warnOf(problem)
	}
	c.choice = choice
	c.client = w.client(choice.Endpoint)

	if w.job.Scratch != "" {
		c.addFolder(tool.Folder{Path: w.job.Scratch})
	}
	c.reach(w.places)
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
		w.Memory.Invalidate(w.job)
	}
	return value, err
}

// reach lets the agent read the folders that come with a skill.
func (c *conversation) reach(places []skill.Location) {
	for _, place := range places {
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
		c.reach(s.Folders())
		parts = append(parts, fmt.Sprintf("<skill name=%q>\n%s\n</skill>", s.Name, paragraphs(whereabouts(s), syntax.Of(s).Preamble.Value)))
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
	if !slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		return e.Name() != "agents" && e.Name() != "tests" && !strings.EqualFold(e.Name(), "SKILL.md")
	}) {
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

// act names the next thing that the agent does, for its memory.
func (c *conversation) act(name, arguments string, writes bool) replay.Operation {
	c.acts = sha256.Sum256(fmt.Appendf(c.acts[:], "%q%q", name, arguments))
	return replay.Operation{Key: hex.EncodeToString(c.acts[:]), Summary: name + " " + arguments, Writes: writes, Notes: &c.known}
}
