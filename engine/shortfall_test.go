package engine

import (
	"context"
	"strings"
	"testing"

	"skillrun/internal/lang/shape"
)

func TestAShortfallKeepsItsAnswerAndIsListed(t *testing.T) {
	const listed = `[{"error":"tired","item":"short"}]`
	for name, tt := range map[string]struct{ skill, want, at string }{
		"a step":  {steps("## a | > short", "## z | value: [a, status(a), failures(a)]"), `["half","ok",[{"error":"tired","item":""}]]`, "a"},
		"a skill": {steps("## a | skill: other", "## z | value: [a, len(failures(a))]"), `["half",1]`, "a.b"},
		"an item": {steps(`## e | for: x in ["a", "short"] | > {{ x }}`, "## z | value: [e, failures(e)]"), `[["e[0]","half"],` + listed + `]`, "e[1]"},
		"deep in an item": {
			steps(`## e | for: x in ["a", "short"] | result: x`, "### f | for: y in [x]", "#### r | until: true | max: 2 | > {{ y }}", "## z | value: [e, failures(e)]"),
			`[["a","short"],` + listed + `]`, "e[1].f[0].r#1",
		},
		"an earlier round":  {steps("## a | until: round == 2 | max: 2 | > {{ round == 1 ? 'short' : 'a' }}", "## z | value: [a, len(failures(a))]"), `["a#2",1]`, "a#1"},
		"under a retry":     {steps("## a | retry: 2 | > short"), "half", "a"},
		"an until's ground": {steps("## g | until: len(e) == 1 | max: 2", `### e | for: x in ["short"] | > {{ x }}`), `["half"]`, "g#1.e[0]"},
	} {
		t.Run(name, func(t *testing.T) {
			tr := try(t.Context(), t, compile(t, tt.skill, steps("## b | > short")), Options{Runner: runnerFunc(func(_ context.Context, job *Job) (any, error) {
				if strings.HasSuffix(job.Prompt.Text, "short") {
					return nil, &Shortfall{"half", "tired"}
				}
				return defaultAnswer(job), nil
			})})
			if tr.Status != Partial || tr.Err != nil || shape.Text(tr.Value) != tt.want || tr.Shortfall.Path != tt.at {
				t.Errorf("the run is %s with %s, %v and %v", tr.Status, shape.Text(tr.Value), tr.Err, tr.Shortfall)
			}
		})
	}
}
