package report

import (
	"strings"
	"testing"

	"skillrun/internal/text/term"
	"skillrun/skill"
)

func TestDiagnosticsMarkThePlace(t *testing.T) {
	long, wide := strings.Repeat("word ", 100), strings.Repeat("名前", 100)
	for name, line := range map[string]struct{ before, after string }{
		"at the start":          {"", " b"},
		"after a tab":           {"\ta ", ""},
		"after a control":       {"\x1b[2J ", ""},
		"early in a long line":  {"a ", long},
		"midway in a long line": {long, long},
		"late in a long line":   {long, ""},
		"among wide characters": {wide, wide},
	} {
		t.Run(name, func(t *testing.T) {
			d := skill.Diagnostic{
				File: "SKILL.md", Line: 12, Column: len([]rune(line.before)) + 1, Severity: skill.Error,
				Message: long, Source: line.before + "X" + line.after,
			}
			got := Diagnostics(skill.Diagnostics{d}, term.Style{Width: 80})
			lines := strings.Split(strings.TrimSuffix(got, "\n"), "\n")
			for _, line := range lines {
				if term.Width(line) > 80 || strings.Contains(line, "\x1b") {
					t.Errorf("not fit for the terminal: %q", line)
				}
			}
			before, _, found := strings.Cut(lines[len(lines)-2], "X")
			if !found || term.Width(before) != strings.Index(lines[len(lines)-1], "^") {
				t.Errorf("the mark is not under the X:\n%s", got)
			}
		})
	}
}

func TestDiagnosticsStayOnOneLineInAPipe(t *testing.T) {
	message := strings.Repeat("word ", 50) + "end"
	got := Diagnostics(skill.Diagnostics{{File: "a.md", Line: 1, Column: 1, Severity: skill.Warning, Message: message}}, term.Style{})
	if want := "a.md:1:1: warning: " + message + "\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
