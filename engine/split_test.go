package engine

import (
	"context"
	"strings"
	"testing"

	"skillrun/internal/lang/shape"
)

func TestAnItemThatIsTooLargeGivesWayToItsPieces(t *testing.T) {
	const loop = `## e | for: x in [["a"], ["b", "c", "d", "e"], ["f"]] | split: chunk(x, len(x) > 2 ? 2 : 1)`
	const ask, all = ` | > {{ join(x, "") }}`, `["a","b","c","d","e","f"]`
	for name, tt := range map[string]struct {
		skill  string
		fits   int // the longest text that the model takes
		status Status
		want   string
	}{
		"once":             {steps(loop + ask), 2, OK, `["a","bc","de","f"]`},
		"twice":            {steps(loop + ask), 1, OK, all},
		"one at a time":    {steps(loop + " | concurrency: 1 | retry: 1 | on_error: continue" + ask), 1, OK, all},
		"deep in the item": {steps(loop+" | result: first(f)", "### f | for: _ in 1..2"+ask, "### g | value: f"), 1, OK, all},
		"a piece fails": {
			steps(loop+" | on_error: continue"+ask, `## z | value: [e, map(failures(e), .item)]`),
			0, Partial, `[[],[["a"],["b"],["c"],["d"],["e"],["f"]]]`,
		},
		"not once it has an answer": {
			steps(loop+" | on_error: continue | result: g", "### f | > !", `### g | > {{ f == "" ? "" : join(x, "") }}`),
			1, Partial, `["a","f"]`,
		},
		"not once it has written": {
			steps(loop+" | on_error: continue | concurrency: 3 | result: g", "### f | run: touch a", "### g"+ask),
			1, Partial, `["a","f"]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			tr := try(t.Context(), t, compile(t, tt.skill), Options{Runner: runnerFunc(func(_ context.Context, job *Job) (any, error) {
				switch {
				case job.Prompt == nil:
					return defaultAnswer(job), nil
				case len(job.Prompt.Text) > tt.fits:
					return nil, ErrTooLarge
				}
				return job.Prompt.Text, nil
			})})
			if got := shape.Text(tr.Value); tr.Status != tt.status || got != tt.want {
				t.Errorf("the run is %s with %s and %v", tr.Status, got, tr.Err)
			}
			if failed := tr.paths(StepFinished, Failed); tt.status == OK && failed != nil {
				t.Errorf("%v failed", failed)
			}
		})
	}
}

func TestAPromptSaysWhereItsSharedStartEnds(t *testing.T) {
	const loop = `for: x in ["a", "b"]`
	long := strings.Repeat("word ", 1000) + "end"
	for name, tt := range map[string]struct{ skill, rest string }{
		"before the line that has the item": {steps("## e | " + loop + " | > {{ doc }}\nMore.\nLook at {{ x }}.\n\nThanks."), "Look at a.\n\nThanks."},
		"an item in the arguments":          {steps("## e | " + loop + " | arguments: {{ x }} | > {{ doc }}\nMore.\n$ARGUMENTS {{ x }}"), "a a"},
		"a step inside the item":            {steps("## e | "+loop, "### y | value: x", "### p | > {{ doc }}\nMore.\n{{ y }}"), "a"},
		"only the innermost item": {
			steps("## o | for: d in [doc] | arguments: {{ d }} | > Of {{ len(d) }}.", "### e | "+loop+" | > $ARGUMENTS\nMore.\n{{ x }}"), "a",
		},
		"after the longest value":   {steps("## p | context: fork | > Read {{ doc }}\nThen\n\nlook."), "\nThen\n\nlook."},
		"before the last paragraph": {steps("## p | context: fork | > " + long + "\n\nLook."), "\n\nLook."},
		"nothing in a short prompt": {steps("## e | " + loop + " | > Look.\n\n{{ x }}"), "Look.\n\na"},
	} {
		t.Run(name, func(t *testing.T) {
			tr := try(t.Context(), t, compile(t, steps(`## doc | value: '"`+long+`"'`)+tt.skill), Options{Concurrency: 1})
			task := tr.tasks[tr.order[0]]
			equal(t, "the rest", task.Prompt.Text[task.Shared:], tt.rest)
		})
	}
}
