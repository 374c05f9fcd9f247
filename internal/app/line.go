package app

import (
	"context"
	"errors"
	"fmt"
	"io"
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

// A heading is what a command line starts with: `help`, a command's name and a skill's, each if it is there.
type heading struct {
	scanned         // with the command's flags, but not yet with a skill's
	command command // `run` if none is named
	help    bool
	named   bool // the line names the command
	length  int  // in operands, without the skill's name
}

func readHeading(args []string, commands []command) (h heading) {
	var anyFlags []cli.Flag
	for _, c := range commands {
		anyFlags = append(anyFlags, c.flags...)
	}
	names := scan(args, append(anyFlags, cli.HelpFlag)).operands
	if h.help = len(names) > 0 && names[0] == "help"; h.help {
		h.length = 1
	}
	c, length := commandAt(names[h.length:], commands)
	h.scanned, h.command, h.named, h.length = c.scan(args), c, length > 0, h.length+length
	return h
}

func (c command) scan(args []string) scanned {
	return scan(args, append(slices.Clip(c.flags), cli.HelpFlag))
}

// readLine finds the command, and the skill if it takes one. The skill is compiled
// here, because its inputs decide which flags there are. A call for help ends here too.
func (inv *invocation) readLine(ctx context.Context, args []string, commands []command) (line, error) {
	if c, length := commandAt(args, commands); c.verbatim {
		return line{c, []string{c.name}, args[length:]}, nil
	}
	h := readHeading(args, commands)
	if strings.EqualFold(h.value("format"), githubFormat) {
		inv.guard()
	}
	help := len(args) == 0 || h.help || h.value("help") == "true" || h.value("h") == "true"
	name, hasSkill := "", false
	if !help || h.command.takesSkill && len(h.operands)+len(h.doubtful) > h.length { // broken settings do not hide the help
		from, err := sourceOf(h.scanned)
		if err != nil {
			return line{}, err
		}
		if err := inv.openAt(ctx, h.value("C"), from); err != nil {
			return line{}, err
		}
		name, hasSkill = inv.skillIn(h)
	}
	switch {
	case hasSkill:
		if err := inv.load(name); err != nil {
			return line{}, orCommand(err, name, !h.named, commands)
		}
		h.command, h.length = inv.withSkill(h.command), h.length+1
	case h.named:
	case slices.Contains(args, "--version") || slices.Contains(args, "-v"):
		return line{words: []string{"--version"}}, nil
	case help:
		return line{}, inv.endWith(programHelp(commands))
	default:
		return line{}, errors.New("name a skill or a command, as in `skillrun code-review`; `skillrun --help` lists them")
	}
	l, err := inv.arrange(args, h)
	switch {
	case err != nil || !help:
		return l, err
	case hasSkill && h.command.name == commands[0].name:
		return line{}, inv.endWith(skillHelp(name, inv.plan, h.command))
	}
	return line{}, inv.endWith(commandHelp(h.command))
}

// endWith prints a page of help, and returns the error that ends the program well.
func (inv *invocation) endWith(help page) error {
	if _, err := io.WriteString(inv.out, help.text(inv.program.Name, term.StyleFor(inv.out))); err != nil {
		return failure(err)
	}
	return exitError{}
}

// arrange tells the flags from the operands, now that all flags are known.
func (inv *invocation) arrange(args []string, h heading) (line, error) {
	c, s := h.command, h.command.scan(args)
	if s.err != nil {
		return line{}, s.err
	}
	names := h.length
	if c.takesAgent {
		names++
	}
	if (c.takesSkill || c.takesAgent) && s.dashes >= names {
		s.operands = slices.Insert(s.operands, s.dashes, "--") // arguments keep it, as in `main -- api/`
	}
	if text := s.value("args"); strings.HasPrefix(text, "--") && findFlag(c.flags, text[2:]) != nil {
		inv.warn(text + " was taken as the text of --args; for no arguments, leave --args out or put it last")
	}
	return line{c, append([]string{c.name}, s.flags...), s.operands[min(h.length, len(s.operands)):]}, nil
}

// skillIn returns the name of the skill on a line. It may follow one of that
// skill's own switches, as in `--verify code-review`, and have been taken for its value.
func (inv *invocation) skillIn(h heading) (name string, ok bool) {
	if !h.command.takesSkill {
		return "", false
	}
	for _, d := range h.doubtful {
		if d.before != h.length {
			continue
		}
		found, err := inv.library.Skill(d.word, nil)
		if err != nil {
			continue
		}
		declared, _ := found.Frontmatter.Get("inputs")
		inputs, _ := declared.Fields()
		input, _ := inputs.Get(d.flag)
		if _, isSwitch := input.Scalar().(bool); isSwitch || len(h.operands) == d.before {
			return d.word, true
		}
	}
	if len(h.operands) <= h.length {
		return "", false
	}
	return h.operands[h.length], true
}

// orCommand offers a command for a name that is no skill.
func orCommand(err error, name string, couldBeCommand bool, commands []command) error {
	var names []string
	for _, c := range listed(commands) {
		names = append(names, c.name)
	}
	if nearest := suggest.Nearest(name, names); couldBeCommand && nearest != "" && strings.HasPrefix(err.Error(), "there is no skill") {
		return fmt.Errorf("there is no skill or command %q; did you mean `skillrun %s`?", name, nearest)
	}
	return err
}

// withSkill gives a command the skill's inputs as flags.
func (inv *invocation) withSkill(c command) command {
	c.flags = append(inputFlags(inv.plan.Inputs, c.flags), c.flags...)
	return c
}
