package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/shell"

	"skillrun/internal/text/lazy"
	"skillrun/internal/text/term"
)

// completeCommand is what the completion scripts call, with the line up to the cursor. It prints
// the kind of an offer, then a line for each candidate: its text and, after a tab, what it is.
// What goes wrong only makes the offer smaller.
func completeCommand() command {
	return command{name: "__complete", verbatim: true, run: func(ctx context.Context, inv *invocation) error {
		var o offer
		words := typedWords(strings.Join(inv.operands, " "))
		if last := len(words) - 1; last > 0 {
			o = inv.complete(ctx, words[1:last], words[last]).matching(words[last])
		}
		_, err := io.WriteString(inv.out, o.String())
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
func (inv *invocation) complete(ctx context.Context, args []string, word string) offer {
	commands := listed(inv.program.commands())
	l := readLine(args, commands)
	inv.dir = l.value("C")
	if w, err := inv.open(ctx, inv.dir, nil); err == nil {
		inv.workspace = w
		if name, ok := l.skillName(w); ok {
			inv.skill, _ = w.compileSkill(name)
		}
	}
	if inv.skill != nil {
		l = l.withInputs(inv.skill.plan)
	}
	c := l.command
	typed, value, joined := strings.Cut(word, "=")
	isFlag := strings.HasPrefix(word, "-") && l.dashes < 0
	switch {
	case l.waiting != nil:
		return inv.offerValues(l.waiting, word)
	case isFlag && joined:
		return inv.offerValues(findFlag(c.flags, flagName(strings.TrimLeft(typed, "-"))), value).after(typed + "=")
	case isFlag:
		return offerFlags(c.flags)
	}

	operands := l.afterNames()
	o := inv.offerFor(c.placeholderAt(len(operands)), word, operands)
	if len(operands) == 0 && o.paths == "" {
		o.candidates = append(offerCommands(l, commands).candidates, o.candidates...)
	}
	return o
}

// offerCommands offers the next word of a command's name.
func offerCommands(l line, commands []command) (o offer) {
	start := ""
	if l.named {
		start = l.command.name + " "
	}
	for _, c := range commands {
		if next, ok := strings.CutPrefix(c.name, start); ok && !strings.Contains(next, " ") {
			o.add(next, c.summary)
		}
	}
	if l.names == 0 {
		o.add("help", "show the help of a command or a skill")
	}
	return o
}

func offerFlags(flags []cli.Flag) (o offer) {
	for _, flag := range append(slices.Clip(flags), cli.HelpFlag) {
		if isVisible(flag) {
			o.add(dashed(flag.Names()[0]), strings.ReplaceAll(flag.(cli.DocGenerationFlag).GetUsage(), "`", ""))
		}
	}
	return o
}

func (inv *invocation) offerValues(flag cli.Flag, word string) offer {
	switch flag := flag.(type) {
	case nil:
		return offer{}
	case *choiceFlag:
		return offerOf(flag.choices...)
	case *cli.BoolFlag:
		return offerOf("true", "false")
	case *cli.StringFlag:
		if isInput(flag) {
			return anyFile
		}
	}
	return inv.offerFor(placeholderOf(flag), word, nil)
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
func (inv *invocation) offerFor(placeholder, word string, operands []string) offer {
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
		return inv.offerSkills()
	case "AGENT":
		return inv.offerAgents()
	case "NAME=VALUE":
		return inv.offerInputs(word)
	case "RUN":
		return inv.offerRuns()
	case "STEP":
		return inv.offerSteps(operands)
	}
	return offer{}
}
