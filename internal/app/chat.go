package app

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/live"
	"skillrun/internal/report"
	"skillrun/internal/term"
	"skillrun/skill"
)

func chatCommand() command {
	return command{
		name: "chat", arguments: "chat [AGENT] [flags]", summary: "talk to an agent, and run skills from the conversation",
		examples: "skillrun chat --model ollama/qwen3:8b\n" +
			"skillrun chat explore\n" +
			"echo '#plan add a --verbose flag' | skillrun chat",
		flags: sharedFlags(report.Formats, "C", "model", "base-url", "concurrency", "max-calls", "max-tokens", "max-cost",
			"allow", "deny", "yes", "quiet"),
		takesAgent: true, run: runChat,
	}
}

// A chat is a sitting whose plan is the agent that the person talks to. Its turns share one
// runner, and with it the budget and the grants. They are not stored, and so never cached.
type chat struct {
	*sitting
	runner    *agents.Runner
	agent     *skill.Agent
	histories map[string][]engine.Exchange // by the agent's address
	turns     int
	total     *report.Progress // of all turns
}

// errLeft ends a chat.
var errLeft = errors.New("the person has left")

func runChat(inv *invocation) error {
	name := "general-purpose"
	if len(inv.operands) > 1 {
		return fmt.Errorf("chat takes one agent's name; for a single message, use `skillrun agent %s --args TEXT`", inv.operands[0])
	} else if len(inv.operands) == 1 {
		name = strings.TrimPrefix(inv.operands[0], "#")
	}
	if err := inv.loadAgent(name); err != nil {
		return err
	}
	r, err := inv.request(nil)
	if err != nil {
		return err
	}
	c := &chat{histories: map[string][]engine.Exchange{}}
	if c.sitting, err = inv.prepare(r); err != nil {
		return err
	}
	if c.config.Scratch, err = os.MkdirTemp("", "skillrun-"); err != nil {
		return fmt.Errorf("cannot make the chat's scratch folder; set TMPDIR to a folder that you can write: %w", err)
	}
	defer os.RemoveAll(c.config.Scratch)
	if c.runner, err = agents.NewRunner(c.config); err != nil {
		return err
	}
	defer c.runner.Close()
	if err := c.choose(name); err != nil {
		return err
	}

	defer c.openView()()
	if c.person.view != nil && term.StyleFor(c.out).Width > 0 {
		c.out = c.person.view
	}
	c.total = report.NewProgress(c.err, term.StyleFor(c.err), c.Bool("quiet"))
	err = c.converse()
	if c.person.present && c.turns > 0 && c.Err() == nil {
		c.total.Close(engine.Result{Status: engine.OK})
	}
	return err
}

// converse takes lines until the person leaves. A script's exit code is that of its first line that failed.
func (c *chat) converse() error {
	ctx, menus, code := c.Context.Context, c.menus(), 0
	for first := true; ; first = false {
		prompt := live.Prompt{Label: term.Line(c.agent.ID) + "> ", Menus: menus}
		if first {
			prompt.Hint = "a message, # for agents, / for skills and /help"
		}
		line, err := c.person.read(ctx, prompt)
		switch {
		case errors.Is(err, io.EOF):
			err = errLeft
		case err == nil:
			err = c.obey(strings.TrimPrefix(line, "\ufeff"))
		case ctx.Err() == nil:
			return failure(fmt.Errorf("cannot read the input: %w", err))
		}
		switch {
		case ctx.Err() != nil:
			return exitError{code: exitCodes[engine.Interrupted]}
		case errors.Is(err, errLeft):
			return exitError{code: code}
		case c.person.present:
			conclude(err, c.err)
			fmt.Fprintln(c.err)
		default:
			code = cmp.Or(code, conclude(err, c.err))
		}
	}
}

// obey does what a line says. A heading such as "# Notes" and a path such as /etc/hosts are only text.
func (c *chat) obey(line string) error {
	word, rest := line, ""
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		word, rest = line[:end], strings.TrimSpace(line[end:])
	}
	switch {
	case strings.TrimSpace(line) == "":
		return nil
	case strings.HasPrefix(line, ">>"):
		return errors.New(">> writes to running agents, and none is running")
	case strings.TrimSpace(line) == "#":
		return c.command("agents", "")
	case strings.HasPrefix(word, "#") && strings.Trim(word, "#") != "":
		if err := c.choose(word[1:]); err != nil || rest == "" {
			return err
		}
		return c.turn(rest)
	case strings.HasPrefix(word, "/") && strings.Count(word, "/") == 1:
		return c.command(cmp.Or(word[1:], "help"), rest)
	}
	return c.turn(strings.TrimSpace(line))
}

// choose makes an agent the one that the person talks to.
func (c *chat) choose(name string) error {
	agent, err := c.library.Agent(name, nil)
	if err == nil {
		err = c.runner.Check(c.planFor(agent), nil)
	}
	if errors.Is(err, agents.ErrNoModel) {
		return errors.New(strings.Replace(errNoModel.Error(), "this skill", "a chat", 1))
	} else if err != nil {
		return err
	}
	c.warnOf(agent.Problems)
	c.agent = agent
	return nil
}
