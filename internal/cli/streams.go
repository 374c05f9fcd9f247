package cli

import (
	"fmt"
	"io"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/run"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

// streams are the standard streams that a command was given.
type streams struct {
	in       io.Reader
	out, err io.Writer
}

// guard keeps all that is written from here on from giving commands to GitHub Actions.
func (s *streams) guard() { s.out, s.err = term.Guard(s.out), term.Guard(s.err) }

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

func (s *streams) warnOf(problems syntax.Diagnostics) {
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
