package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"skillrun/internal/text/lazy"
	"skillrun/internal/text/term"
)

// completionHook is what the completion scripts call, with the line up to the cursor.
const completionHook = "__complete"

// printCompletions prints the kind of completion, then a line for each candidate: its text
// and, after a tab, what it is. What goes wrong only makes the candidates fewer.
func (a *app) printCompletions(ctx context.Context, line []string) error {
	var found completions
	words := typedWords(strings.Join(line, " "))
	last := len(words) - 1
	if last > 0 {
		found = a.complete(ctx, words[1:last], words[last])
	}
	var b strings.Builder
	fmt.Fprintln(&b, cmp.Or(found.paths, "words"))
	for _, c := range firstOfEach(found.candidates, func(c candidate) string { return c.text }) {
		if c.text != "" && strings.HasPrefix(c.text, words[last]) && term.Line(c.text) == c.text { // a terminal can show it
			fmt.Fprintln(&b, strings.TrimSuffix(c.text+"\t"+term.Shorten(term.Line(c.about), 60), "\t"))
		}
	}
	return a.write(b.String())
}

// typedWords splits an unfinished line, and runs nothing in it. The last word may be empty.
func typedWords(line string) []string {
	const cursor = "\ue000"
	for _, closing := range []string{"", `"`, "'"} {
		words, err := shell.Fields(line+cursor+closing, nil)
		if last := len(words) - 1; err == nil && last >= 0 {
			words[last] = strings.TrimSuffix(words[last], cursor)
			return words
		}
	}
	return nil
}

// completions holds the candidates for a word, or the kind of paths that the shell should offer itself.
type completions struct {
	paths      string
	candidates []candidate
}

type candidate struct{ text, about string }

var anyFile, anyFolder = completions{paths: "files"}, completions{paths: "folders"}

func completionsOf(texts ...string) (found completions) {
	for _, text := range texts {
		found.add(text, "")
	}
	return found
}

func (found *completions) add(text, about string) {
	found.candidates = append(found.candidates, candidate{text, about})
}

// withPrefix makes each candidate the end of a word that starts with prefix.
func (found completions) withPrefix(prefix string) completions {
	for i := range found.candidates {
		found.candidates[i].text = prefix + found.candidates[i].text
	}
	return found
}

// complete returns the completions of a word that follows args.
func (a *app) complete(ctx context.Context, args []string, word string) completions {
	l := a.program.parse(args, nil)
	if w, err := a.env.Open(ctx, l.opts.dir, nil); err == nil {
		a.workspace = w
		if name, ok := l.skillName(w); ok {
			a.skill, _ = w.CompileSkill(name)
		}
	}
	if a.skill != nil {
		l = a.program.parse(args, a.skill.Plan.Inputs)
	}
	a.opts = l.opts
	c := l.command
	typed, value, joined := strings.Cut(word, "=")
	isFlag := strings.HasPrefix(word, "-") && l.dashesAt < 0
	switch {
	case l.pendingFlag != nil:
		return a.completeValue(l.pendingFlag, word)
	case isFlag && joined:
		return a.completeValue(c.flags.named(flagName(strings.TrimLeft(typed, "-"))), value).withPrefix(typed + "=")
	case isFlag:
		return completeFlags(append(c.flags, l.opts.helpFlag()))
	}

	operands := l.afterName()
	found := a.completePlaceholder(c.placeholderAt(len(operands)), word, operands)
	if c.placeholderAt(len(operands)) == "ID" {
		return a.completeFindings(slices.Contains(args, "--undo"))
	}
	if len(operands) == 0 && found.paths == "" {
		found.candidates = append(completeCommands(l, a.program.commands(&options{})).candidates, found.candidates...)
	}
	return found
}

// completeCommands offers the next word of a command's name.
func completeCommands(l commandLine, commands []command) (found completions) {
	start := ""
	if l.named {
		start = l.command.name + " "
	}
	for _, c := range commands {
		if next, ok := strings.CutPrefix(c.name, start); ok && !strings.Contains(next, " ") {
			found.add(next, c.summary)
		}
	}
	if l.nameWords == 0 {
		found.add("help", "show the help of a command or a skill")
	}
	return found
}

func completeFlags(all flags) (found completions) {
	for _, f := range all {
		if !f.hidden {
			found.add(dashed(f.name()), f.description())
		}
	}
	return found
}

func (a *app) completeValue(f *flag, word string) completions {
	switch {
	case f == nil:
		return completions{}
	case f.choices != nil:
		return completionsOf(f.choices...)
	case f.isSwitch():
		return completionsOf("true", "false")
	case f.input != "":
		return anyFile
	}
	return a.completePlaceholder(f.placeholder(), word, nil)
}

var (
	flagInUsage = lazy.Regexp(`--[a-z-]+( [A-Z]+)?`)
	placeholder = lazy.Regexp(`[A-Z]+…?`)
)

// placeholderAt returns what the command's usage calls one of its operands.
func (c command) placeholderAt(i int) string {
	names := placeholder().FindAllString(flagInUsage().ReplaceAllString(c.usage, ""), -1)
	switch last := len(names) - 1; {
	case i > 0 && (c.takesSkill || c.takesAgent):
		return "FILE"
	case last >= 0 && i >= last && strings.HasSuffix(names[last], "…"):
		return strings.TrimSuffix(names[last], "…")
	case i > last:
		return ""
	case i > 0 && names[0] == "RUN" && names[i] == "PATH":
		return "STEP"
	}
	return names[i]
}

// completePlaceholder offers what a placeholder of the help stands for.
func (a *app) completePlaceholder(placeholder, word string, operands []string) completions {
	switch placeholder {
	case "FILE", "PATH":
		return anyFile
	case "DIR":
		return anyFolder
	case "SHELL":
		return completionsOf(shellNames()...)
	case "AGE":
		return completionsOf("30d", "7d", "12h", "all")
	case "SKILL":
		if strings.HasPrefix(word, ".") || strings.ContainsAny(word, "/"+string(os.PathSeparator)) {
			return anyFile
		}
		return a.completeSkills()
	case "AGENT":
		return a.completeAgents()
	case "MODEL", "PROFILE/NAME":
		return a.completeModels()
	case "NAME=VALUE":
		return a.completeInputs(word)
	case "RUN":
		return a.completeRuns()
	case "STEP":
		return a.completeSteps(operands[0]) // no flag takes a STEP, and a RUN comes before it
	}
	return completions{}
}
