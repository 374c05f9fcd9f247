package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"skillrun/internal/run"
	"skillrun/planner"
)

// A commandLine is a command line that has been parsed: its command is known, and its flags are in their fields.
type commandLine struct {
	scanned
	opts      *options
	command   command // `run` if none is named
	named     bool    // the line names the command
	nameWords int     // how many of the words are `help` and the command's name
}

// parse reads a command line. A skill's inputs are unknown flags until the skill has been
// compiled, so a line that names a skill with inputs is parsed a second time, with those.
func (p Program) parse(args []string, inputs []planner.Input) commandLine {
	l := commandLine{opts: &options{help: len(args) == 0}}
	commands, known := p.commands(l.opts), flags{l.opts.helpFlag()}
	for _, c := range commands {
		known = append(known, c.flags...)
	}
	words := scan(args, known, func(*flag, string) error { return nil }).words // flags may stand before the command's name
	if len(words) > 0 && words[0] == "help" {
		l.opts.help, l.nameWords = true, 1
	}
	c, length := commandAt(words[l.nameWords:], commands)
	l.named, l.nameWords = length > 0, l.nameWords+length
	l.bind(c, args, inputs)
	if c.name == "resume" && l.unknown { // it may well be an input
		l.err = fmt.Errorf("a resume keeps the run's inputs; for others, start a new run\n%w", l.err)
	}
	return l
}

// bind gives the fields of a command's flags their values, from the environment and then from the line.
func (l *commandLine) bind(c command, args []string, inputs []planner.Input) {
	help := flags{l.opts.helpFlag()}
	c.flags = append(inputFlags(inputs, slices.Concat(c.flags, help)), c.flags...)
	for _, f := range c.flags {
		if field, ok := f.field.(*string); ok && f.variable != "" {
			*field = cmp.Or(os.Getenv(f.variable), *field)
		}
	}
	l.command, l.scanned = c, scan(args, slices.Concat(c.flags, help), (*flag).set)
}

func (l commandLine) mayNameSkill() bool {
	return l.command.takesSkill && len(l.words)+len(l.ambiguous) > l.nameWords
}

// needsWorkspace is false for a command's help, which broken settings must not hide.
func (l commandLine) needsWorkspace() bool {
	dir := l.command.flags.boundTo(&l.opts.dir)
	return l.mayNameSkill() || dir != nil && !dir.hidden && !l.opts.help
}

// skillName returns the name of the skill on the line. It may follow one of that
// skill's own switches, as in `--verify code-review`, and have been taken for its value.
func (l commandLine) skillName(w *run.Workspace) (name string, ok bool) {
	if !l.mayNameSkill() {
		return "", false
	}
	hasOperand := len(l.words) > l.nameWords
	for _, candidate := range l.ambiguous {
		if candidate.position != l.nameWords {
			continue
		}
		found, err := w.Library.Skill(candidate.word, nil)
		if err != nil {
			continue
		}
		declared, _ := found.Frontmatter.Get("inputs")
		inputs, _ := declared.Fields()
		input, _ := inputs.Get(candidate.flag)
		if _, isSwitch := input.Scalar().(bool); isSwitch || !hasOperand {
			return candidate.word, true
		}
	}
	if !hasOperand {
		return "", false
	}
	return l.words[l.nameWords], true
}

// afterName returns the words that follow the command's name.
func (l commandLine) afterName() []string { return l.words[min(l.nameWords, len(l.words)):] }

// commandOperands returns the words that the command gets, which are without the name of its skill.
func (l commandLine) commandOperands() []string {
	operands := slices.Clone(l.afterName())
	if dashes := l.dashes - l.nameWords; dashes > 0 && (l.command.takesSkill || l.command.takesAgent) {
		operands = slices.Insert(operands, dashes, "--") // arguments keep it, as in `main -- api/`
	}
	if l.command.takesSkill {
		return operands[min(1, len(operands)):]
	}
	return operands
}

// revision returns the line's --skills-from, or nil.
func (l commandLine) revision() (*run.Revision, error) {
	from := l.opts.skillsFrom
	if !from.given {
		return nil, nil
	}
	// In a script it is a variable that is not set, and the working tree is what must not be read.
	if from.value == "" {
		return nil, errors.New("--skills-from is empty; name a revision, such as origin/main")
	}
	words := slices.Clone(l.afterName())
	if l.command.takesSkill || l.command.takesAgent {
		words = words[:min(1, len(words))] // the others are its arguments
	}
	if len(words) == 0 {
		for _, candidate := range l.ambiguous {
			words = append(words, candidate.word)
		}
	}
	words = slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsAny(word, `/\.`) })
	return &run.Revision{Name: from.value, Named: words}, nil
}
