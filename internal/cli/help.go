package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/term"
	"skillrun/planner"
)

// withoutCommand answers a line that names neither a command nor a skill.
func (a *app) withoutCommand(args []string, wantsHelp bool) error {
	switch {
	case slices.Contains(args, "--version") || slices.Contains(args, "-v"):
		return a.showVersion()
	case wantsHelp:
		return a.showHelp(programHelp(a.program.commands(&options{})))
	}
	return errors.New("name a skill or a command, as in `skillrun code-review`; `skillrun --help` lists them")
}

func (a *app) showHelp(help helpPage) error {
	return a.write(help.text(a.program.Name, term.StyleFor(a.out)))
}

const firstSteps = `skillrun demo                                  see a review; needs no model
skillrun code-review --model ollama/qwen3:8b   review your branch, committed or not
skillrun code-review --args main..feature      review a range
skillrun SKILL --help                          a skill's inputs and flags`

func programHelp(commands []command) helpPage {
	p := helpPage{"skillrun compiles a SKILL.md into a typed graph and runs it.", []helpSection{
		{heading: "Usage", lines: "skillrun SKILL [--args TEXT] [flags]\nskillrun COMMAND [flags]\nskillrun COMMAND --help\nskillrun --version"},
		{heading: "Examples", lines: firstSteps},
	}}
	for _, c := range commands {
		if p.sections[len(p.sections)-1].heading != c.group {
			p.sections = append(p.sections, helpSection{heading: c.group})
		}
		s := &p.sections[len(p.sections)-1]
		s.rows = append(s.rows, [2]string{c.name, c.summary})
	}
	return p
}

// skillHelp is the help of `run` for one skill, under the name that it was asked for by.
func skillHelp(name string, plan *planner.Plan, c command) helpPage {
	typed := shellWord(name)
	direct := typed
	if isCommand(name) {
		direct = "run " + typed
	}
	about := strings.TrimSuffix("skillrun "+direct+" - "+term.Clean(ir.SkillOf(plan).Description), " - ")
	p := helpOf(about, direct+" [--args TEXT] [flags]", skillExamples(direct, typed, plan, c.flags), c.flags)
	if hint := term.Line(ir.SkillOf(plan).ArgumentHint); hint != "" {
		p.sections = slices.Insert(p.sections, 1, helpSection{heading: "Arguments", rows: [][2]string{{"TEXT", hint}}})
	}
	return p
}

func helpOf(about, usage, examples string, all flags) helpPage {
	inputs, others := helpSection{heading: "Inputs"}, helpSection{heading: "Flags"}
	for _, f := range all {
		if f.input != "" {
			inputs.rows = append(inputs.rows, describeFlag(f))
		} else if !f.hidden {
			others.rows = append(others.rows, describeFlag(f))
		}
	}
	return helpPage{about, []helpSection{{heading: "Usage", lines: "skillrun " + usage}, {heading: "Examples", lines: examples}, inputs, others}}
}

// describeFlag is a flag's row: how it is typed, and what it does.
func describeFlag(f *flag) [2]string {
	var names []string
	for _, name := range f.names {
		names = append(names, dashed(name))
	}
	text := f.description()
	if value := strings.Trim(fmt.Sprint(f.initial), `"`); !slices.Contains([]string{"", "0", "false", "[]", "map[]"}, value) {
		text += " (default " + value + ")"
	}
	if f.variable != "" {
		text += " [$" + f.variable + "]"
	}
	return [2]string{strings.TrimSpace(strings.Join(names, ", ") + " " + f.placeholder()), strings.TrimSpace(text)}
}

const maxInputExamples = 3

func skillExamples(direct, typed string, plan *planner.Plan, all flags) string {
	hint := term.Line(ir.SkillOf(plan).ArgumentHint)
	var needed string // the inputs and the arguments without which it does not run
	var optional []planner.Input
	for _, input := range plan.Inputs {
		if input.Required {
			needed += " " + sampleFlag(input, all)
		} else {
			optional = append(optional, input)
		}
	}
	var lines []string
	switch {
	case hint == "":
		lines = []string{direct + needed}
	case strings.HasPrefix(hint, "["):
		lines = []string{direct + needed, direct + needed + " --args " + shellWord(sampleArguments(hint))}
	default:
		needed += " --args " + shellWord(sampleArguments(hint))
		lines = []string{direct + needed}
	}
	for _, input := range optional[max(0, len(optional)-maxInputExamples):] {
		lines = append(lines, direct+needed+" "+sampleFlag(input, all))
	}
	return "skillrun " + strings.Join(append(lines, "plan "+typed+needed), "\nskillrun ")
}

var firstOptional = lazy.Regexp(`^\[+([^\[\]|]+)`)

// sampleArguments makes one case of an argument hint: its required part, or else its first optional one.
func sampleArguments(hint string) string {
	sample, _, _ := strings.Cut(hint, " [")
	if optional := firstOptional().FindStringSubmatch(hint); optional != nil {
		sample = strings.TrimSpace(optional[1])
	} else if first, _, several := strings.Cut(sample, " | "); several && !strings.Contains(first, "<") {
		return first
	}
	if strings.HasPrefix(sample, "-") || strings.Contains(sample, "<") {
		return sample
	}
	return "<" + sample + ">"
}

// sampleFlag sets an input to other than its default, where its type suggests a value.
func sampleFlag(input planner.Input, all flags) string {
	value := cmp.Or(shape.Text(input.Default), "<text>")
	switch usual := input.Default.(type) {
	case bool:
		value = shape.Text(!usual)
	case int:
		value = shape.Text(max(2*usual, 1))
	case []any:
		value = "<a>,<b>"
	}
	if i := slices.IndexFunc(ir.TypeOf(input).Choices, func(choice string) bool { return choice != value }); i >= 0 {
		value = ir.TypeOf(input).Choices[i]
	}
	if len(ir.TypeOf(input).Columns()) > 0 {
		value = "@" + input.Name + ".csv"
	}
	return setInput(input, all, value)
}

// setInput writes the flag that gives an input a value, or that turns a switch the other way.
func setInput(input planner.Input, all flags, value string) string {
	switch name := dashed(flagName(input.Name)); {
	case !slices.ContainsFunc(all, func(f *flag) bool { return f.input == input.Name }):
		return "--set " + input.Name + "=" + shellWord(value)
	case input.Default == false:
		return name
	case input.Default == true:
		return name + "=false"
	default:
		return name + " " + shellWord(value)
	}
}

// shellWord writes text so that it can be pasted into a shell.
func shellWord(text string) string {
	word, _ := syntax.Quote(term.Line(text), syntax.LangBash) // it fails only for a NUL, and Line leaves none
	return word
}
