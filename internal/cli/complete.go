package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"skillrun/internal/text/lazy"
	"skillrun/internal/text/term"
)

// completeCommand is what the completion scripts call, with the line up to the cursor. It prints
// the kind of an offer, then a line for each candidate: its text and, after a tab, what it is.
// What goes wrong only makes the offer smaller.
func completeCommand() command {
	return command{name: "__complete", verbatim: true, run: func(ctx context.Context, a *app) error {
		var o offer
		words := typedWords(strings.Join(a.operands, " "))
		if last := len(words) - 1; last > 0 {
			o = a.complete(ctx, words[1:last], words[last]).matching(words[last])
		}
		_, err := io.WriteString(a.out, o.String())
		return failure(err)
	}}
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

// An offer is candidates for a word, or the kind of paths that the shell should offer itself.
type offer struct {
	paths      string
	candidates []candidate
}

type candidate struct{ text, about string }

var anyFile, anyFolder = offer{paths: "files"}, offer{paths: "folders"}

func offerOf(texts ...string) (o offer) {
	for _, text := range texts {
		o.add(text, "")
	}
	return o
}

func (o *offer) add(text, about string) { o.candidates = append(o.candidates, candidate{text, about}) }

// after makes each candidate the end of a word that starts with prefix.
func (o offer) after(prefix string) offer {
	for i := range o.candidates {
		o.candidates[i].text = prefix + o.candidates[i].text
	}
	return o
}

// matching keeps the first of each candidate that goes on from word, and that a terminal can show.
func (o offer) matching(word string) offer {
	seen := map[string]bool{"": true}
	o.candidates = slices.DeleteFunc(o.candidates, func(c candidate) bool {
		again := seen[c.text]
		seen[c.text] = true
		return again || !strings.HasPrefix(c.text, word) || term.Line(c.text) != c.text
	})
	return o
}

func (o offer) String() string {
	var b strings.Builder
	fmt.Fprintln(&b, cmp.Or(o.paths, "words"))
	for _, c := range o.candidates {
		fmt.Fprintln(&b, strings.TrimSuffix(c.text+"\t"+term.Shorten(term.Line(c.about), 60), "\t"))
	}
	return b.String()
}

// complete makes the offer for a word that follows args.
func (a *app) complete(ctx context.Context, args []string, word string) offer {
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
	isFlag := strings.HasPrefix(word, "-") && l.dashes < 0
	switch {
	case l.waiting != nil:
		return a.offerValues(l.waiting, word)
	case isFlag && joined:
		return a.offerValues(c.flags.named(flagName(strings.TrimLeft(typed, "-"))), value).after(typed + "=")
	case isFlag:
		return offerFlags(append(c.flags, l.opts.helpFlag()))
	}

	operands := l.afterName()
	o := a.offerFor(c.placeholderAt(len(operands)), word, operands)
	if len(operands) == 0 && o.paths == "" {
		o.candidates = append(offerCommands(l, a.program.listedCommands()).candidates, o.candidates...)
	}
	return o
}

// offerCommands offers the next word of a command's name.
func offerCommands(l commandLine, commands []command) (o offer) {
	start := ""
	if l.named {
		start = l.command.name + " "
	}
	for _, c := range commands {
		if next, ok := strings.CutPrefix(c.name, start); ok && !strings.Contains(next, " ") {
			o.add(next, c.summary)
		}
	}
	if l.nameWords == 0 {
		o.add("help", "show the help of a command or a skill")
	}
	return o
}

func offerFlags(all flags) (o offer) {
	for _, f := range all {
		if !f.hidden {
			o.add(dashed(f.name), f.description())
		}
	}
	return o
}

func (a *app) offerValues(f *flag, word string) offer {
	switch {
	case f == nil:
		return offer{}
	case f.choices != nil:
		return offerOf(f.choices...)
	case f.isSwitch():
		return offerOf("true", "false")
	case f.input != "":
		return anyFile
	}
	return a.offerFor(f.placeholder(), word, nil)
}

var (
	flagInUsage = lazy.Regexp(`--[a-z-]+( [A-Z]+)?`)
	placeholder = lazy.Regexp(`[A-Z]+…?`)
)

// placeholderAt returns what the command's usage calls one of its operands.
func (c command) placeholderAt(i int) string {
	names := placeholder().FindAllString(flagInUsage().ReplaceAllString(c.arguments, ""), -1)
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

// offerFor offers what a placeholder of the help stands for.
func (a *app) offerFor(placeholder, word string, operands []string) offer {
	switch placeholder {
	case "FILE", "PATH":
		return anyFile
	case "DIR":
		return anyFolder
	case "SHELL":
		return offerOf(shellNames()...)
	case "AGE":
		return offerOf("30d", "7d", "12h", "all")
	case "SKILL":
		if strings.HasPrefix(word, ".") || strings.ContainsAny(word, "/"+string(os.PathSeparator)) {
			return anyFile
		}
		return a.offerSkills()
	case "AGENT":
		return a.offerAgents()
	case "NAME=VALUE":
		return a.offerInputs(word)
	case "RUN":
		return a.offerRuns()
	case "STEP":
		return a.offerSteps(operands)
	}
	return offer{}
}
