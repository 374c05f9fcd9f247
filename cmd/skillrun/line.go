package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/internal/shape"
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
func (inv *invocation) readLine(args []string, commands []command) (line, error) {
	run := commands[0]
	var anyFlags []cli.Flag
	for _, c := range commands {
		anyFlags = append(anyFlags, c.flags...)
	}
	first := scan(args, anyFlags)
	names := first.operands
	if len(names) == 0 || len(names) == 1 && (names[0] == "run" || names[0] == "plan") {
		names = append(names, first.doubtful...) // as in `--verify code-review`
	}
	help := len(names) > 0 && names[0] == "help"
	if help {
		names = names[1:]
	}
	if len(names) == 0 {
		if slices.Contains(args, "--version") || slices.Contains(args, "-v") {
			return line{words: []string{"--version"}}, nil
		}
		if len(args) > 0 && !help && !slices.Contains(args, "--help") && !slices.Contains(args, "-h") {
			return line{}, fmt.Errorf("name a skill or a command, as in `skillrun code-review`; `skillrun --help` lists them")
		}
		return line{words: []string{"--help"}}, nil
	}

	l, leading := line{command: run}, 0
	if i := slices.IndexFunc(commands, func(c command) bool { return c.name == names[0] }); i >= 0 {
		l.command, leading = commands[i], 1
	}
	if err := inv.open(first.value("C")); err != nil {
		return line{}, err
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
	if text := second.value("args"); strings.HasPrefix(text, "--") && findFlag(l.command.flags, text[2:]) != nil {
		fmt.Fprintf(inv.err, "warning: %s was taken as the text of --args; for no arguments, leave --args out or put it last\n", text)
	}
	return l, nil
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
		c.summary, c.examples = term.Line(s.Name), term.Clean(s.Description)
		c.arguments = fmt.Sprintf("%s [--args %q] [flags]", term.Line(name), s.ArgumentHint)
		if s.ArgumentHint == "" {
			c.arguments = term.Line(name) + " [--args TEXT] [flags]"
		}
	}
	return c
}

type scanned struct {
	flags    []string // each as one word
	operands []string
	doubtful []string // what followed an unknown flag
	err      error    // of the first flag that is unknown or lacks its value
}

func scan(args []string, known []cli.Flag) (s scanned) {
	for ; len(args) > 0; args = args[1:] {
		word := args[0]
		if word == "--" {
			s.operands = append(s.operands, args...)
			break
		}
		if !strings.HasPrefix(word, "-") || word == "-" {
			s.operands = append(s.operands, word)
			continue
		}
		name, value, joined := strings.Cut(strings.TrimLeft(word, "-"), "=")
		name = flagName(name)
		flag := findFlag(known, name)
		_, isSwitch := flag.(*cli.BoolFlag)
		next := ""
		if len(args) > 1 {
			next = args[1]
		}
		switch {
		case flag == nil:
			s.fail(unknownFlag(name, known))
			if !joined && next != "" && !strings.HasPrefix(next, "-") {
				s.doubtful, args = append(s.doubtful, next), args[1:]
			}
			continue
		case isSwitch:
			if !joined && (next == "true" || next == "false") {
				value, args = next, args[1:]
			} else if !joined {
				value = "true"
			}
			on, err := shape.Bool.Parse(value)
			if value = shape.Text(on); err != nil {
				s.fail(fmt.Errorf("--%s is true or false: %w", name, err))
			}
		case joined:
		case len(args) > 1:
			value, args = next, args[1:]
		case name != "args":
			s.fail(fmt.Errorf("%s needs a value", word))
		}
		s.flags = append(s.flags, "--"+name+"="+value)
	}
	return s
}

func (s *scanned) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

func (s *scanned) value(name string) string {
	for _, flag := range slices.Backward(s.flags) {
		if value, ok := strings.CutPrefix(flag, "--"+name+"="); ok {
			return value
		}
	}
	return ""
}

func unknownFlag(name string, known []cli.Flag) error {
	var names []string
	for _, flag := range known {
		names = append(names, flag.Names()...)
	}
	if positive, ok := strings.CutPrefix(name, "no-"); ok && slices.Contains(names, positive) {
		return fmt.Errorf("there is no flag --%s; did you mean --%s=false?", name, positive)
	}
	if nearest := suggest.Nearest(name, names); nearest != "" {
		return fmt.Errorf("there is no flag --%s; did you mean --%s?", name, nearest)
	}
	return fmt.Errorf("there is no flag --%s; add --help to see them all, or put text for the skill in --args", name)
}
