package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/run"
	"skillrun/internal/run/remote"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

// An app is what a command works with.
type app struct {
	*streams
	prompter *prompter
	program  Program
	env      run.Env

	command  command
	opts     *options
	operands []string

	workspace *run.Workspace    // for a command that works in one
	skill     *run.Target       // for a command that takes one
	cluster   remote.Connection // for a command that has connected to one
	executor  run.Executor      // for a run on the cluster
	scripted  bool              // for the demo, whose answers come from no model
}

// withStreams returns a copy of the app that reads and writes elsewhere.
func (a app) withStreams(s streams) *app {
	a.streams, a.prompter = &s, newPrompter(&s)
	return &a
}

// dispatch gives a line's command what it works with, and runs it or shows its help.
func (a *app) dispatch(ctx context.Context, args []string) error {
	l := a.program.parse(args, nil)
	if os.Getenv("GITHUB_ACTIONS") != "" || strings.EqualFold(l.opts.format.value, githubFormat) {
		a.guardOutput()
	}
	if len(args) > 0 && args[0] == completionHook {
		return a.printCompletions(ctx, args[1:])
	}
	if !l.named && !l.mayNameSkill() {
		return a.withoutCommand(args, l.opts.help)
	}
	if l.needsWorkspace() {
		from, err := l.revision()
		if err != nil {
			return err
		}
		if a.workspace, err = a.env.Open(ctx, l.opts.dir, from); err != nil {
			return err
		}
	}
	wantsHelp := l.opts.help
	name, hasSkill := l.skillName(a.workspace)
	if hasSkill {
		var err error
		if a.skill, err = a.workspace.CompileSkill(name); err != nil {
			return a.noSkill(l, name, err)
		}
		if inputs := a.skill.Plan.Inputs; len(inputs) > 0 {
			l = a.program.parse(args, inputs)
		}
	}
	switch c := l.command; {
	case l.err != nil:
		return l.err
	case wantsHelp && hasSkill && c.name == "run":
		return a.showHelp(skillHelp(name, a.skill.Plan, c))
	case wantsHelp:
		return a.showHelp(helpOf("skillrun "+c.name+" - "+c.summary, c.usage, c.examples, c.flags))
	case c.takesSkill && !hasSkill:
		return errors.New("name a skill, as in `skillrun " + c.name + " code-review`; `skillrun list` shows them")
	}
	if name, isFlag := strings.CutPrefix(l.opts.args.value, "--"); isFlag && l.command.flags.named(name) != nil {
		a.warn("--" + name + " was taken as the text of --args; for no arguments, leave --args out or put it last")
	}
	a.command, a.opts, a.operands = l.command, l.opts, l.commandOperands()
	if a.command.noOperands && len(a.operands) > 0 {
		return fmt.Errorf("%s takes no arguments, and got %q", a.command.name, a.operands[0])
	}
	return l.command.run(ctx, a)
}

// output writes a command's result: a value for --json, and otherwise text that is fit for a terminal.
func (a *app) output(value any, text string) error {
	if a.opts.json {
		return a.writeJSON(value)
	}
	return a.write(text)
}

// withStore makes a command of a function that needs the run store.
func withStore(do func(context.Context, *app, *store.Store) error) commandFunc {
	return func(ctx context.Context, a *app) error {
		runs, err := a.env.OpenStore()
		if err != nil {
			return err
		}
		defer runs.Close()
		return do(ctx, a, runs)
	}
}

type streams struct {
	in       io.Reader
	out, err io.Writer
}

// guardOutput keeps all that is written from here on from giving commands to GitHub Actions.
func (s *streams) guardOutput() { s.out, s.err = term.Guard(s.out), term.Guard(s.err) }

// say writes lines to stdout.
func (s *streams) say(lines ...string) error { return s.write(plainLines(lines...)) }

// plainLines joins lines that may hold anything into text that is fit for a terminal.
func plainLines(lines ...string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(term.Line(line) + "\n")
	}
	return b.String()
}

func (s *streams) warn(message string) {
	style := term.StyleFor(s.err)
	fmt.Fprint(s.err, report.Message(style, style.Yellow("warning:"), message))
}

func (s *streams) warnOfProblems(problems syntax.Diagnostics) {
	for _, d := range problems {
		s.warn(fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Message))
	}
}

// warnAbout says what is wrong with a target that can run all the same.
func (s *streams) warnAbout(target *run.Target) {
	fmt.Fprint(s.err, report.Diagnostics(target.Warnings, term.StyleFor(s.err)))
	if target.Shadows {
		s.warn(fmt.Sprintf("%s shadows the bundled skill, so its commands and allowed-tools need a grant. "+
			"Run it by its path to trust it, or run builtin:%s for ours.", ir.SkillOf(target.Plan).File, strings.ToLower(ir.SkillOf(target.Plan).ID)))
	}
}

// writeJSON writes a value to stdout, for --json.
func (s *streams) writeJSON(value any) error { return failure(term.WriteJSON(s.out, value)) }

// write writes text that is fit for a terminal to stdout.
func (s *streams) write(text string) error {
	_, err := io.WriteString(s.out, text)
	return failure(err)
}
