package cli

import (
	"fmt"
	"io"

	"github.com/urfave/cli/v2"

	"skillrun/internal/harness/settings"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
	"skillrun/skill"
)

// An invocation is what a command is given.
type invocation struct {
	streams
	program Program
	home    string
	folders settings.Folders

	command  command
	flags    *cli.Context
	operands []string
	dir      string // that of -C, or "" for the current folder

	workspace *workspace // for a command that works in one
	skill     *runnable  // for a command that takes one
	link      *link      // for a run on a cluster
	inChat    *person    // for a run that a chat starts
}

func (inv *invocation) noOperands() error {
	if len(inv.operands) > 0 {
		return fmt.Errorf("%s takes no arguments, and got %q", inv.command.name, inv.operands[0])
	}
	return nil
}

type streams struct {
	in       io.Reader
	out, err io.Writer
}

// guard keeps all that is written from here on from giving commands to GitHub Actions.
func (s *streams) guard() { s.out, s.err = term.Guard(s.out), term.Guard(s.err) }

// say writes lines to stdout.
func (s *streams) say(lines ...string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(s.out, term.Line(line)); err != nil {
			return failure(err)
		}
	}
	return nil
}

func (s *streams) warn(message string) {
	style := term.StyleFor(s.err)
	fmt.Fprint(s.err, report.Message(style, style.Yellow("warning:"), message))
}

func (s *streams) warnOf(problems skill.Diagnostics) {
	for _, d := range problems {
		s.warn(fmt.Sprintf("%s:%d: %s", d.File, d.Line, d.Message))
	}
}
