package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/agents"
	"skillrun/examples"
	"skillrun/internal/report"
	"skillrun/internal/term"
	"skillrun/planner"
	"skillrun/skill"
)

// An invocation is what a command works with.
type invocation struct {
	*cli.Context
	streams
	operands []string

	library    *skill.Library
	vocabulary *planner.Vocabulary
	plan       *planner.Plan // of the skill that the line names
	warnings   skill.Diagnostics
}

// open makes a folder the workspace.
func (inv *invocation) open(dir string) (err error) {
	dir = cmp.Or(dir, ".")
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("-C names the folder to work in, and %s is none", dir)
	}
	home, _ := os.UserHomeDir() // without one there are no personal skills
	inv.library, err = skill.NewLibrary(skill.Places{Workspace: dir, Home: home, Skills: examples.Skills, Agents: agents.Builtin})
	if err == nil {
		inv.vocabulary = examples.Vocabulary(inv.library.Workspace())
	}
	return err
}

// load finds and compiles the skill to run.
func (inv *invocation) load(name string) error {
	s, err := inv.library.Skill(name, nil)
	if err != nil {
		return err
	}
	if inv.plan, inv.warnings = planner.Compile(s, inv.library, inv.vocabulary); inv.plan == nil {
		return inv.warnings
	}
	return nil
}

func (inv *invocation) needSkill() error {
	if inv.plan == nil {
		return errors.New("name a skill, as in `skillrun " + inv.Command.Name + " code-review`; `skillrun list` shows them")
	}
	fmt.Fprint(inv.err, report.Diagnostics(inv.warnings, term.StyleFor(inv.err)))
	return nil
}

func (inv *invocation) noOperands() error {
	if len(inv.operands) > 0 {
		return fmt.Errorf("%s takes no arguments, and got %q", inv.Command.Name, inv.operands[0])
	}
	return nil
}

// arguments are the text of --args, followed by any other words after the skill's name.
func (inv *invocation) arguments() string {
	words := inv.operands
	if text := inv.String("args"); text == "" && len(words) == 1 {
		return words[0]
	}
	text := inv.String("args")
	for _, word := range words {
		if quote := `"`; strings.ContainsAny(word, " \t\n") {
			if strings.Contains(word, quote) {
				quote = "'"
			}
			word = quote + word + quote
		}
		if text != "" {
			text += " "
		}
		text += word
	}
	return text
}
