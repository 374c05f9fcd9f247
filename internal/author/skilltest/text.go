package skilltest

import (
	"fmt"
	"strings"

	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

// Text shows a skill's cases, each with what went wrong, and then its gates.
func (r Report) Text(style term.Style) string {
	var b strings.Builder
	b.WriteString(style.Bold(term.Line(r.Skill)) + "\n" + report.Diagnostics(r.Diagnostics, style))
	marks := map[Verdict]string{Passed: style.Green("ok    "), Failed: style.Red("FAIL  "), Broken: style.Red("BROKEN")}
	passed, indented := true, style
	indented.Width = max(0, style.Width-len("    "))
	for _, c := range r.Cases {
		passed = passed && c.Status == Passed
		fmt.Fprintf(&b, "  %s  %s\n", marks[c.Status], term.Line(c.Name))
		for _, f := range c.Failures {
			b.WriteString(f.Text(style))
		}
		for line := range strings.Lines(report.Diagnostics(c.Diagnostics, indented)) {
			b.WriteString("    " + line)
		}
	}
	if passed && len(r.Gates) > 0 { // a case that went wrong may have been the one to take a gate
		b.WriteString(r.gatesText(style))
	}
	return b.String()
}

// Text shows the failure at its place, indented as under its case.
func (f Failure) Text(style term.Style) string {
	text := fmt.Sprintf("    %s %s\n", style.Bold(fmt.Sprintf("%s:%d:", term.Line(f.File), f.Line)), term.Line(f.Message))
	if f.Expected != "" {
		text += "      expected: " + style.Green(oneLine(f.Expected)) + "\n"
	}
	return text + "      actual:   " + style.Red(oneLine(f.Actual)) + "\n"
}

// oneLine keeps runs of spaces, which may be all that two values differ in.
func oneLine(text string) string { return strings.ReplaceAll(term.Clean(text), "\n", " ") }

func (r Report) gatesText(style term.Style) string {
	var lines []string
	for _, g := range r.Gates {
		if untaken := g.Untaken(); untaken != "" {
			condition := g.Kind + ": " + g.Condition
			if g.Kind == "?" {
				condition = g.Condition + " ? … : …"
			}
			lines = append(lines, fmt.Sprintf("    %s:%d: in step %s, this is %s\n      %s\n", term.Line(g.File), g.Line, g.Step, style.Yellow(untaken), term.Line(condition)))
		}
	}
	return fmt.Sprintf("  gates taken both ways: %d of %d\n", len(r.Gates)-len(lines), len(r.Gates)) + strings.Join(lines, "")
}

// Text is the line that closes a test run.
func (s *Summary) Text() string {
	text := term.Count(s.Passed, "case") + " passed"
	if s.Failed > 0 {
		text += fmt.Sprintf(", %d failed", s.Failed)
	}
	if s.Broken > 0 {
		text += fmt.Sprintf(", %d broken", s.Broken)
	}
	return text + ". The answers are scripted: no model was asked.\n"
}
