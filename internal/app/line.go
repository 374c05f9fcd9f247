package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/internal/suggest"
	"skillrun/internal/term"
)

// A line is a command line in the order that the flag library needs: it would
// silently ignore a flag after a skill's name.
type line struct {
	command  command
	words    []string // the command's name, then its flags
	operands []string // without the skill's name
}

// readLine finds the command, and the skill if it takes one. The skill is compiled
// here, because its inputs decide which flags there are.
func (inv *invocation) readLine(ctx context.Context, args []string, commands []command) (line, error) {
	run := commands[0]
	var anyFlags []cli.Flag
	for _, c := range commands {
		anyFlags = append(anyFlags, c.flags...)
	}
	first := scan(args, anyFlags)
	if strings.EqualFold(first.value("format"), githubFormat) {
		inv.guard()
	}
	from, err := sourceOf(first)
	if err != nil {
		return line{}, err
	}
	if err := inv.openAt(ctx, first.value("C"), from); err != nil {
		return line{}, err
	}
	names := inv.withSwitchedSkill(first)
	help := len(names) > 0 && names[0] == "help"
	if help {
		names = names[1:]
	}
	if len(names) == 0 {
		if slices.Contains(args, "--version") || slices.Contains(args, "-v") {
			return line{words: []string{"--version"}}, nil
		}
		if len(args) > 0 && !help && !slices.Contains(args, "--help") && !slices.Contains(args, "-h") {
			return line{}, errors.New("name a skill or a command, as in `skillrun code-review`; `skillrun --help` lists them")
		}
		return line{words: []string{"--help"}}, nil
	}

	l, leading := line{command: run}, 0
	if i := slices.IndexFunc(commands, func(c command) bool { return c.name == names[0] }); i >= 0 {
		l.command, leading = commands[i], 1
	}
	if l.command.takesSkill && len(names) > leading {
		if err := inv.load(names[leading]); err != nil {
			return line{}, orCommand(err, names[0], leading == 0, commands)
		}
		l.command, leading = inv.withSkill(l.command, names[leading]), leading+1
	}

	second := scan(args, append(slices.Clip(l.command.flags), cli.HelpFlag))
	if second.err != nil {
		return line{}, second.err
	}
	if l.words = append([]string{l.command.name}, second.flags...); help {
		l.words, leading = append(l.words, "--help"), leading+1
	}
	l.operands = second.operands[min(leading, len(second.operands)):]
	if i := slices.Index(l.operands, "--"); i >= 0 && !l.command.takesSkill && l.command.name != "agent" {
		l.operands = slices.Delete(l.operands, i, i+1) // only arguments keep it, as in `main -- api/`
	}
	if text := second.value("args"); strings.HasPrefix(text, "--") && findFlag(l.command.flags, text[2:]) != nil {
		inv.warn(text + " was taken as the text of --args; for no arguments, leave --args out or put it last")
	}
	return l, nil
}

// withSwitchedSkill returns the operands, with a skill's name that follows one of
// that skill's own switches, as in `--verify code-review`, and was taken for its value.
func (inv *invocation) withSwitchedSkill(s scanned) []string {
	for _, d := range s.doubtful {
		if d.before > 1 || d.before == 1 && s.operands[0] != "run" && s.operands[0] != "plan" {
			break
		}
		found, err := inv.library.Skill(d.word, nil)
		if err != nil {
			continue
		}
		declared, _ := found.Frontmatter.Get("inputs")
		inputs, _ := declared.Fields()
		input, _ := inputs.Get(d.flag)
		if _, isSwitch := input.Scalar().(bool); isSwitch || len(s.operands) == d.before {
			return slices.Insert(s.operands, d.before, d.word)
		}
	}
	return s.operands
}

// orCommand offers a command for a name that is no skill.
func orCommand(err error, name string, couldBeCommand bool, commands []command) error {
	var names []string
	for _, c := range commands {
		names = append(names, c.name)
	}
	if nearest := suggest.Nearest(name, names); couldBeCommand && nearest != "" && strings.HasPrefix(err.Error(), "there is no skill") {
		return fmt.Errorf("there is no skill or command %q; did you mean `skillrun %s`?", name, nearest)
	}
	return err
}

// withSkill gives a command the skill's inputs as flags, and its description as help.
func (inv *invocation) withSkill(c command, name string) command {
	s := inv.plan.Skill
	c.flags = append(inputFlags(inv.plan.Inputs, c.flags), c.flags...)
	if c.name == "run" {
		c.title, c.summary, c.examples = term.Line(name), "", term.Style{Width: 76}.Wrap(term.Clean(s.Description), "")
		c.arguments = fmt.Sprintf("%s [--args %q] [flags]", term.Line(name), s.ArgumentHint)
		if s.ArgumentHint == "" {
			c.arguments = term.Line(name) + " [--args TEXT] [flags]"
		}
	}
	return c
}
