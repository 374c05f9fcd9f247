package report

import (
	"encoding/json"
	"strings"
	"testing"

	"skillrun/internal/term"
	"skillrun/skill"
)

func TestCount(t *testing.T) {
	for n, want := range map[int]string{0: "0 calls", 1: "1 call", 999: "999 calls", 1000: "1,000 calls", 1234567: "1,234,567 calls"} {
		if got := Count(n, "call"); got != want {
			t.Errorf("Count(%d) = %q, want %q", n, got, want)
		}
	}
}

func TestTableAlignsByColumnsOnScreen(t *testing.T) {
	got := Table([][]string{{"名前", "a", "end"}, {"id", "long", ""}, {"x"}})
	if want := "名前  a     end\nid    long\nx\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestJSONEscapesWhatATerminalActsOn(t *testing.T) {
	const text = "a\x1b\x7f\u009b\u202e<é>"
	var b strings.Builder
	if err := WriteJSON(&b, text); err != nil {
		t.Fatal(err)
	}
	if want := `"a\u001b\u007f\u009b\u202e<é>"` + "\n"; b.String() != want {
		t.Errorf("got %q, want %q", b.String(), want)
	}
	var back string
	if err := json.Unmarshal([]byte(b.String()), &back); err != nil || back != text {
		t.Errorf("it reads back as %q, %v", back, err)
	}
}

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
