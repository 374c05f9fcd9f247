package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/internal/lang/syntax"
	"skillrun/planner"
)

// A line is a command line whose command is known. If that takes a skill, the skill's
// inputs are unknown flags until withInputs adds them.
type line struct {
	scanned
	args    []string
	command command // `run` if none is named
	named   bool    // the line names the command
	help    bool    // it asks for help
	names   int     // how many operands are `help` and the command's name
}

func readLine(args []string, commands []command) line {
	if c, length := commandAt(args, commands); c.verbatim {
		return line{scanned: scanned{operands: args, dashes: -1}, command: c, named: true, names: length}
	}
	l := line{args: args, help: len(args) == 0}
	words := scan(args, flagsOf(commands...)).operands // flags may stand before the command's name
	if len(words) > 0 && words[0] == "help" {
		l.help, l.names = true, 1
	}
	c, length := commandAt(words[l.names:], commands)
	l.command, l.named = c, length > 0
	l.names += length
	l.scanned = scan(args, flagsOf(c))
	if c.name == "resume" && l.unknown { // it may well be an input
		l.err = fmt.Errorf("a resume keeps the run's inputs; for others, start a new run\n%w", l.err)
	}
	l.help = l.help || l.value("help") == "true" || l.value("h") == "true"
	return l
}

func flagsOf(commands ...command) (flags []cli.Flag) {
	for _, c := range commands {
		flags = append(flags, c.flags...)
	}
	return append(flags, cli.HelpFlag)
}

func (l line) mayNameSkill() bool {
	return l.command.takesSkill && len(l.operands)+len(l.doubtful) > l.names
}

func (l line) namesNothing() bool { return !l.named && !l.mayNameSkill() }

// needsWorkspace is false for a command's help, which broken settings must not hide.
func (l line) needsWorkspace() bool {
	return l.mayNameSkill() || l.command.worksInWorkspace() && !l.help
}

// skillName returns the name of the skill on the line. It may follow one of that
// skill's own switches, as in `--verify code-review`, and have been taken for its value.
func (l line) skillName(w *workspace) (name string, ok bool) {
	if !l.mayNameSkill() {
		return "", false
	}
	hasOperand := len(l.operands) > l.names
	for _, d := range l.doubtful {
		if d.before != l.names {
			continue
		}
		found, err := w.library.Skill(d.word, nil)
		if err != nil {
			continue
		}
		declared, _ := syntax.Of(found).Frontmatter.Get("inputs")
		inputs, _ := declared.Fields()
		input, _ := inputs.Get(d.flag)
		if _, isSwitch := input.Scalar().(bool); isSwitch || !hasOperand {
			return d.word, true
		}
	}
	if !hasOperand {
		return "", false
	}
	return l.operands[l.names], true
}

// withInputs settles the line, now that its skill says which other flags there are.
func (l line) withInputs(plan *planner.Plan) line {
	l.command.flags = append(inputFlags(plan.Inputs, l.command.flags), l.command.flags...)
	l.scanned = scan(l.args, flagsOf(l.command))
	return l
}

// afterNames returns the operands that follow the command's name.
func (l line) afterNames() []string { return l.operands[min(l.names, len(l.operands)):] }

// ownOperands returns what the command gets, which is without the name of its skill.
func (l line) ownOperands() []string {
	operands := slices.Clone(l.afterNames())
	if dashes := l.dashes - l.names; dashes > 0 && (l.command.takesSkill || l.command.takesAgent) {
		operands = slices.Insert(operands, dashes, "--") // arguments keep it, as in `main -- api/`
	}
	if l.command.takesSkill {
		return operands[min(1, len(operands)):]
	}
	return operands
}

// flagInArgs returns the text of --args, if that is a flag and so most likely a slip.
func (l line) flagInArgs() string {
	text := l.value("args")
	if name, ok := strings.CutPrefix(text, "--"); ok && findFlag(l.command.flags, name) != nil {
		return text
	}
	return ""
}

// parse has the flag library read the values. It gets the flags alone, as it would ignore those after an operand.
func (l line) parse(ctx context.Context, stderr io.Writer) (values *cli.Context, err error) {
	app := cli.App{
		Writer: stderr, ErrWriter: stderr, HideHelpCommand: true, DisableSliceFlagSeparator: true,
		ExitErrHandler: func(*cli.Context, error) {},
		Commands: []*cli.Command{{
			Name: l.command.name, Flags: l.command.flags, HideHelpCommand: true,
			OnUsageError: func(_ *cli.Context, err error, _ bool) error { return err }, // without the library's help
			Action: func(parsed *cli.Context) error {
				values = parsed
				return nil
			},
		}},
	}
	err = app.RunContext(ctx, slices.Concat([]string{"skillrun", l.command.name}, l.flags))
	return values, err
}
