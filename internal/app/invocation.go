package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/agents"
	"skillrun/examples"
	"skillrun/internal/report"
	"skillrun/internal/settings"
	"skillrun/internal/term"
	"skillrun/planner"
	"skillrun/skill"
)

// An invocation is what a command works with.
type invocation struct {
	*cli.Context
	streams
	program  Program
	operands []string

	home       string
	folders    settings.Folders
	source     *source // nil when the project's definitions are the working tree's
	library    *skill.Library
	vocabulary *planner.Vocabulary
	plan       *planner.Plan // of the skill that the line names
	warnings   skill.Diagnostics
	shadows    bool // the skill is a project's, under the name of a bundled one
}

// open makes a folder the workspace.
func (inv *invocation) open(dir string) error { return inv.openAt(inv.Context.Context, dir, nil) }

// openAt is open with the project's definitions from a revision, if one is given.
func (inv *invocation) openAt(ctx context.Context, dir string, from *source) error {
	dir = cmp.Or(dir, ".")
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("-C names the folder to work in, and %s is none", dir)
	}
	inv.home, _ = os.UserHomeDir() // without one there are no personal skills
	inv.folders = settings.Locate(os.Getenv)
	user, err := settings.Load(inv.folders.Config, inv.home, os.Getenv)
	if err != nil {
		return err
	}
	places := skill.Places{Workspace: dir, Home: inv.home, Skills: examples.Skills, Agents: agents.Builtin, Tools: user.BuiltinTools()}
	if inv.source = from; from != nil {
		if places.Revision, err = from.copyInto(ctx, inv.folders.Data, dir); err != nil {
			return fmt.Errorf("--skills-from %s: %w", from.Name, err)
		}
	}
	if inv.library, err = skill.NewLibrary(places); err == nil {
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
	if s.File.Origin == skill.Project && !strings.ContainsAny(name, `/\`) {
		_, missing := fs.Stat(examples.Skills, strings.ToLower(name)+"/SKILL.md")
		inv.shadows = missing == nil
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
	inv.showWarnings()
	return nil
}

func (inv *invocation) showWarnings() {
	fmt.Fprint(inv.err, report.Diagnostics(inv.warnings, term.StyleFor(inv.err)))
	if s := inv.plan.Skill; inv.shadows {
		inv.warn(fmt.Sprintf("%s shadows the bundled skill, so its commands and allowed-tools need a grant. "+
			"Run it by its path to trust it, or run builtin:%s for ours.", s.File, strings.ToLower(s.ID)))
	}
}

func (inv *invocation) warn(message string) {
	style := term.StyleFor(inv.err)
	fmt.Fprint(inv.err, report.Message(style, style.Yellow("warning:"), message))
}

func (inv *invocation) noOperands() error {
	if len(inv.operands) > 0 {
		return fmt.Errorf("%s takes no arguments, and got %q", inv.Command.Name, inv.operands[0])
	}
	return nil
}

// arguments are the text of --args, followed by any other words after the skill's name.
func arguments(text string, words []string) string {
	if text == "" && len(words) == 1 {
		return words[0]
	}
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
