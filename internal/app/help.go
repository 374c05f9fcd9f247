package app

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/lazy"
	"skillrun/internal/shape"
	"skillrun/internal/term"
	"skillrun/planner"
)

const (
	helpWidth   = 80
	widestLabel = 24 // a wider one has its text on the next line
)

// A page of help is a paragraph, and sections under it.
type page struct {
	about    string
	sections []section
}

// A section has lines that stay as they are, or rows of a label and its text.
type section struct {
	heading, lines string
	rows           [][2]string
}

func programHelp(commands []command) page {
	about, examples, _ := strings.Cut(overview, "\n\n")
	p := page{about, []section{
		{heading: "Usage", lines: "skillrun SKILL [--args TEXT] [flags]\nskillrun COMMAND [flags]\nskillrun COMMAND --help\nskillrun --version"},
		{heading: "Examples", lines: examples},
	}}
	for _, c := range listed(commands) {
		if heading := cmp.Or(c.group, "More"); p.sections[len(p.sections)-1].heading != heading {
			p.sections = append(p.sections, section{heading: heading})
		}
		s := &p.sections[len(p.sections)-1]
		s.rows = append(s.rows, [2]string{c.name, c.summary})
	}
	return p
}

func commandHelp(c command) page {
	return helpOf("skillrun "+c.name+" - "+c.summary, c.arguments, c.examples, c.flags)
}

// skillHelp is the help of `run` for one skill, under the name that it was asked for by.
func skillHelp(name string, plan *planner.Plan, run command) page {
	typed := shellWord(name)
	direct := typed
	if _, length := commandAt([]string{name}, commands()); length > 0 || name == "help" {
		direct = "run " + typed
	}
	hint, flags := term.Line(plan.Skill.ArgumentHint), run.flags
	about := strings.TrimSuffix("skillrun "+direct+" - "+term.Clean(plan.Skill.Description), " - ")
	p := helpOf(about, direct+" [--args TEXT] [flags]", skillExamples(direct, typed, plan, flags), flags)
	if hint != "" {
		p.sections = slices.Insert(p.sections, 1, section{heading: "Arguments", rows: [][2]string{{"TEXT", hint}}})
	}
	return p
}

func helpOf(about, usage, examples string, flags []cli.Flag) page {
	inputs, others := section{heading: "Inputs"}, section{heading: "Flags"}
	for _, flag := range flags {
		label, text, _ := strings.Cut(describeFlag(flag), "\t")
		if isInput(flag) {
			inputs.rows = append(inputs.rows, [2]string{label, text})
		} else if isVisible(flag) {
			others.rows = append(others.rows, [2]string{label, text})
		}
	}
	return page{about, []section{{heading: "Usage", lines: "skillrun " + usage}, {heading: "Examples", lines: examples}, inputs, others}}
}

const mostInputExamples = 3

func skillExamples(direct, typed string, plan *planner.Plan, flags []cli.Flag) string {
	hint := term.Line(plan.Skill.ArgumentHint)
	var lines []string
	var needed string // the arguments without which it does not run
	switch {
	case hint == "":
		lines = []string{direct}
	case strings.HasPrefix(hint, "["):
		lines = []string{direct, direct + " --args " + shellWord(sampleArguments(hint))}
	default:
		needed = " --args " + shellWord(sampleArguments(hint))
		lines = []string{direct + needed}
	}
	for _, input := range plan.Inputs[max(0, len(plan.Inputs)-mostInputExamples):] {
		lines = append(lines, direct+needed+" "+sampleFlag(input, isInput(findFlag(flags, flagName(input.Name)))))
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
func sampleFlag(input planner.Input, hasFlag bool) string {
	value := cmp.Or(shape.Text(input.Default), "<text>")
	switch usual := input.Default.(type) {
	case bool:
		value = shape.Text(!usual)
	case int:
		value = shape.Text(max(2*usual, 1))
	case []any:
		value = "<a>,<b>"
	}
	if i := slices.IndexFunc(input.Type.Choices, func(choice string) bool { return choice != value }); i >= 0 {
		value = input.Type.Choices[i]
	}
	switch flag := dashed(flagName(input.Name)); {
	case !hasFlag:
		return "--set " + input.Name + "=" + shellWord(value)
	case input.Default == false:
		return flag
	case input.Default == true:
		return flag + "=false"
	default:
		return flag + " " + shellWord(value)
	}
}

// shellWord writes text so that it can be pasted into a shell.
func shellWord(text string) string {
	word, _ := syntax.Quote(term.Line(text), syntax.LangBash) // it fails only for a NUL, and Line leaves none
	return word
}

var beforeNote = lazy.Regexp(`^.*\S {3,}`)

// withNoteWrapped wraps the note beside an example in its own column. A command is never broken.
func withNoteWrapped(example string, style term.Style) string {
	typed := beforeNote().FindString(example)
	note, indent := example[len(typed):], strings.Repeat(" ", term.Width(typed))
	if typed == "" {
		return example
	}
	return typed + strings.TrimPrefix(style.Wrap(note, indent), indent)
}

// text writes the page for one of the binaries.
func (p page) text(program string, style term.Style) string {
	style.Width = min(cmp.Or(style.Width, helpWidth), helpWidth)
	column := 0
	for _, s := range p.sections {
		for _, row := range s.rows {
			if width := term.Width(row[0]); width <= widestLabel {
				column = max(column, width)
			}
		}
	}
	indent := strings.Repeat(" ", column+4)

	var b strings.Builder
	fmt.Fprintln(&b, style.Wrap(p.about, ""))
	for _, s := range p.sections {
		if s.lines != "" || s.rows != nil {
			fmt.Fprintf(&b, "\n%s\n", style.Bold(s.heading+":"))
		}
		for line := range strings.Lines(s.lines) {
			line = strings.Replace(line, "skillrun ", program+" ", 1)
			fmt.Fprintln(&b, withNoteWrapped("  "+strings.TrimSuffix(line, "\n"), style))
		}
		for _, row := range s.rows {
			text := style.Wrap(row[1], indent)
			if width := term.Width(row[0]); width > column && text != "" {
				text = "\n" + text
			} else if text != "" {
				text = text[width+2:]
			}
			fmt.Fprintf(&b, "  %s%s\n", style.Cyan(row[0]), text)
		}
	}
	return b.String()
}
