package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/expression"
	"skillrun/internal/text/term"
	"skillrun/internal/view/live"
	"skillrun/planner"
)

var chatCommands = []live.Option{
	{ID: "agents", Description: "list the agents, or switch to one"},
	{ID: "clear", Description: "make this agent forget the conversation"},
	{ID: "help", Description: "show the commands and keys"},
	{ID: "exit", Description: "leave"},
}

const chatHelp = `#AGENT [TEXT]    switch to an agent; each keeps its own history
/SKILL [ARGS]    run a skill, also with flags; the agent sees its result
/agents [AGENT]  list the agents, or switch to one
/clear           make this agent forget the conversation
/exit, Ctrl-D    leave
>>               write to the agents that are running
Ctrl-C           stop the turn
Ctrl-J           start a new line
Up, Down         bring back earlier messages
To send a text that starts with #, / or >>, put a space before it.
`

// handleCommand does what follows a slash. The chat's own commands win over skills.
func (c *chat) handleCommand(ctx context.Context, name, rest string) error {
	switch strings.ToLower(name) {
	case "exit", "quit":
		return errExit
	case "help":
		fmt.Fprint(c.out, chatHelp)
	case "clear":
		delete(c.histories, c.agent.Address())
		c.notice(c.agent.ID + " has forgotten the conversation.")
	case "agents", "agent":
		if rest != "" {
			return c.handle(ctx, "#"+strings.TrimPrefix(rest, "#"))
		}
		c.listAgents()
	default:
		return c.runSkill(ctx, name, rest)
	}
	return nil
}

func (c *chat) listAgents() {
	var rows [][]string
	for _, a := range c.agentMenu() {
		mark := " "
		if a.ID == c.agent.ID {
			mark = "*"
		}
		rows = append(rows, []string{mark + " " + term.Line(a.ID), term.Shorten(term.Line(a.Description), 56)})
	}
	fmt.Fprint(c.out, term.Table(rows))
}

// notice writes a dim line of progress.
func (c *chat) notice(text string) {
	if c.opts.quiet {
		return
	}
	style, text := term.StyleFor(c.err), term.Line(text)
	if style.Width > 0 {
		text = term.Shorten(text, style.Width)
	}
	fmt.Fprintln(c.prompter, style.Dim(text))
}

func (c *chat) menus() map[string][]live.Option {
	commands := slices.Clone(chatCommands)
	for _, s := range c.workspace.Library.Skills() {
		if !s.Problems.Failed() {
			commands = append(commands, live.Option{ID: s.ID, Name: s.Name, Description: s.Description})
		}
	}
	agents := c.agentMenu()
	const switching = "/agents "
	return map[string][]live.Option{"#": agents, switching: agents, "/": unshadowed(commands)}
}

// agentMenu returns the agents that a name leads to, and that can run.
func (a *app) agentMenu() (options []live.Option) {
	for _, agent := range a.workspace.Library.Agents(nil) {
		if !agent.Problems.Failed() {
			options = append(options, live.Option{ID: agent.ID, Name: agent.Name, Description: agent.Description})
		}
	}
	return unshadowed(options)
}

// unshadowed keeps the first option of each id.
func unshadowed(options []live.Option) []live.Option {
	return firstOfEach(options, func(o live.Option) string { return strings.ToLower(o.ID) })
}

// runSkill runs a skill as the command line would, as a stored run, and tells the agent what came of it.
func (c *chat) runSkill(ctx context.Context, name, text string) error {
	target, err := c.workspace.CompileSkill(name)
	if errors.Is(err, definition.ErrNoSkill) {
		return fmt.Errorf("%w\n/help lists the chat's own commands", err)
	} else if err != nil {
		return err
	}
	l := parseSlash(target.Plan, text)
	if text == "--help" || text == "-h" {
		return c.showHelp(skillHelp(name, target.Plan, l.command))
	}
	c.warnAbout(target)
	r, err := c.newRequest(target, nil)
	if err != nil {
		return err
	}
	switch {
	case !l.hasFlags:
		r.Arguments = text
	case l.err != nil:
		return fmt.Errorf("%w\nIn a chat, a skill takes only its inputs, --set and --args", l.err)
	default:
		r.Arguments = arguments(l.opts.args.value, l.commandOperands())
		if r.Inputs, err = c.bindInputs(target.Plan, l.opts.set, l.command.flags, noStdin); err != nil {
			return err
		}
	}
	if err := checkRequired(target.Plan, r.Inputs, l.command.flags); err != nil {
		return err
	}
	clear(c.prompter.missing)
	result, err := c.start(ctx, r)
	if result.Status == "" {
		return err // nothing ran
	}
	exchange := engine.Exchange{Step: strings.TrimSpace("/" + name + " " + text), Result: result.Value}
	if result.Status != engine.OK {
		exchange.Error = "it ended as " + string(result.Status)
	}
	if result.Err != nil {
		exchange.Error += ": " + result.Err.Error()
	} else if result.Shortfall != nil {
		exchange.Error += ": " + result.Shortfall.Error()
	}
	c.remember(exchange)
	return err
}

// parseSlash reads what follows a skill's name in a chat. That is its arguments, as they were typed,
// unless it has --args, --set or an input's flag: then it is read as on the command line.
func parseSlash(plan *planner.Plan, text string) commandLine {
	o := &options{}
	shared := append(o.flags(), o.helpFlag())
	known := append(inputFlags(plan.Inputs, shared), shared.boundTo(&o.args.value), shared.boundTo(&o.set))
	words := append([]string{"SKILL"}, expression.SplitArguments(text)...)
	return commandLine{scanned: scan(words, known, (*flag).set), opts: o, command: command{name: "run", flags: known, takesSkill: true}}
}
