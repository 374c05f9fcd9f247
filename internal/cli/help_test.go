package cli

import (
	"strings"
	"testing"

	"skillrun/internal/run/remote"
	"skillrun/internal/text/term"
)

func helpFor(t *testing.T, words ...string) string {
	t.Helper()
	var out, errs strings.Builder
	if code := (Program{Name: "skillrun"}).Execute(t.Context(), append(words, "--help"), nil, &out, &errs); code != 0 {
		t.Fatalf("exit %d: %s", code, &errs)
	}
	for line := range strings.Lines(out.String()) {
		if term.Width(strings.TrimSuffix(line, "\n")) > helpWidth {
			t.Errorf("this line is wider than %d columns: %s", helpWidth, line)
		}
	}
	return out.String()
}

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	overview := helpFor(t)
	for _, c := range (Program{}).commands(&options{}) {
		t.Run(c.name, func(t *testing.T) {
			if !strings.Contains(overview, "\n  "+c.name+"  ") {
				t.Error("the program's help does not list it")
			}
			help := helpFor(t, strings.Fields(c.name)...)
			_, examples, _ := strings.Cut(help, "\nExamples:\n")
			if !strings.Contains(examples, "skillrun "+c.name) {
				t.Errorf("its help has no example of it:\n%s", help)
			}
		})
	}
}

func TestTheCommandsOfAClusterHaveExamplesAndAGroup(t *testing.T) {
	for _, c := range (Program{Cluster: noCluster{}}).commands(&options{}) {
		if c.group == "" || !strings.Contains(c.examples, "skillrun "+c.name) {
			t.Errorf("%s has the group %q and the examples %q", c.name, c.group, c.examples)
		}
	}
}

type noCluster struct{ remote.Cluster }

func TestSampleArguments(t *testing.T) {
	for hint, want := range map[string]string{
		"[pr] [level]":         "<pr>",
		"[range | branch]":     "<range>",
		"[--fix]":              "--fix",
		"<from> <to> [--dry]":  "<from> <to>",
		"<start | stop>":       "<start | stop>",
		"open | TARGET…":       "open",
		"what to build or fix": "<what to build or fix>",
	} {
		if got := sampleArguments(hint); got != want {
			t.Errorf("%q gives %q, not %q", hint, got, want)
		}
	}
}
