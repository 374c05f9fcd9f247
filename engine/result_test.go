package engine

import (
	"context"
	"math"
	"strings"
	"testing"

	"skillrun/internal/lang/shape"
)

// literal does what a task says: a prompt fails on "break" and else repeats its text,
// a command exits with 3 on "break" and else prints its first value, and "No?" is answered so.
var literal = runnerFunc(func(_ context.Context, job *Job) (any, error) {
	switch {
	case job.Question != nil:
		return job.Question.Text != "No?", nil
	case job.Command != nil && strings.Contains(job.Command.Script, "break"):
		return exited(3, "why\n"), nil
	case job.Command != nil:
		return exited(0, job.Command.Values[0]), nil
	case job.Prompt.Text == "break":
		return nil, errBroken
	}
	return job.Prompt.Text, nil
})

func TestResults(t *testing.T) {
	const breaksOnce = `{{ round == 1 ? "break" : "fine" }}`
	for name, c := range map[string]struct {
		skill  string
		status Status
		value  string // as text; null for none
		err    string
	}{
		"empty values": {steps(
			"## a | when: false | output: {n: int, ok: bool, list: [string], pick: x|y, inner: {text: string}} | > A",
			"## b | when: false | run: make | output: status",
			"## c | when: false | for: x in [1] | > C",
			"## d | when: false | on_error: continue | for: x in [1] | > D",
			"## z | value: [a, b, c, status(a), failures(d)]",
		), OK, `[{"inner":{"text":""},"list":[],"n":0,"ok":false,"pick":""},{"code":-1,"stderr":"","stdout":""},[],"skipped",[]]`, ""},
		"a missing optional field": {steps(`## a | run: echo {{ '{"n": 1}' }} | output: {n: int, "more?": [int]}`), OK, `{"more":[],"n":1}`, ""},
		"a result that is unfit":   {steps(`## a | run: echo {{ '{"n": "x"}' }} | output: {n: int}`), Failed, "null", "does not fit `output`"},
		"output that is no JSON":   {steps(`## a | run: echo {{ "x" }} | output: int`), Failed, "null", "not the JSON"},
		"only the last newline":    {steps(`## a | run: echo {{ "x\n\n" }}`), OK, "x\n", ""},
		"lines":                    {steps(`## a | run: echo {{ "x\r\n\ny\n" }} | output: lines`), OK, `["x","","y"]`, ""},
		"no lines":                 {steps(`## a | run: echo {{ "" }} | output: lines`), OK, `[]`, ""},
		"an exit code":             {steps("## a | run: break"), Failed, "null", "a: the command exited with code 3: why"},
		"a status":                 {steps("## a | run: break | output: status"), OK, `{"code":3,"stderr":"","stdout":"why"}`, ""},
		"a command in a text":      {steps("## a | > See !`break`"), Failed, "null", "a: !`break`: the command exited"},
		"an action":                {steps("## a | uses: echo | with: {text: hello}"), OK, "hello", ""},

		"a yes reads as true": {steps("## a | ask: Yes?", "## z | value: [a]"), OK, "[true]", ""},
		"a yes is no result":  {steps("## a | > A", "## z | ask: Yes?"), OK, "A", ""},
		"a no stops":          {steps("## a | > A", "## b | ask: No?", "## z | > Z"), OK, "A", ""},
		"a stopped item":      {steps("## e | for: x in 1..2", "### s | stop: | when: x == 1", "### a | > A"), OK, `["","A"]`, ""},
		"a stop in a round":   {steps("## g | until: false | max: 5", "### a | value: round", "### s | stop: | when: round == 2", "## z | value: g"), OK, "2", ""},
		"items begun before a fail": {
			steps("---", "result: e", "---", "## e | for: x in 1..3", "### a | > A{{ x }}", "### f | fail: No. | when: x == 1", "## z | > Z"),
			Rejected, `["A1","A2","A3"]`, "",
		},
		"items not begun before a fail": {
			steps("---", "result: e", "---", "## e | for: x in 1..3 | concurrency: 1", "### a | > A{{ x }}", "### f | fail: No. | when: x == 2"),
			Rejected, `["A1","A2"]`, "",
		},
		"a failure beside a fail": {
			steps("## e | for: x in 1..2", "### a | > {{ x == 2 ? 'break' : 'A' }}", "### f | fail: No. | when: x == 1"),
			Failed, "null", "e[1].a: broken",
		},
		"an until that never holds": {steps("## a | until: false | max: 2 | > A", "## z | run: ship"), Failed, "null", "a: `false` still does not hold after round 2"},
		"an accepted last round":    {steps("## a | until: false | max: 2 | on_max: continue | > A{{ round }}"), OK, "A2", ""},
		"going on past an until":    {steps("## a | until: false | max: 2 | on_error: continue | > A", "## z | value: status(a) + a"), Partial, "failed", ""},

		"failures": {
			steps(`## e | for: x in ["a", "break"] | on_error: continue | > {{ x }}`, "## z | value: [e, failures(e)]"),
			Partial, `[["a"],[{"error":"broken","item":"break"}]]`, "",
		},
		"a broken condition":        {steps("## a | value: 0", "## z | when: 1 % a == 0 | > Z"), Failed, "null", "z: cannot evaluate"},
		"a broken text":             {steps("## a | value: 0", "## z | > {{ 1 % a }}"), Failed, "null", "z: cannot evaluate"},
		"a broken group result":     {steps("## g | result: 1 % a", "### a | value: 0"), Failed, "null", "g: cannot evaluate"},
		"no room for items":         {steps("## a | value: 0", "## z | for: x in [1] | concurrency: {{ a }} | > Z"), Failed, "null", "from 1 up"},
		"a result beside a failure": {steps("---", "result: a", "---", "## a | > A", "## z | > break"), Failed, "A", "z: broken"},
		"a result on a failure":     {steps("---", "result: z", "---", "## a | > A", "## z | > break"), Failed, "null", "z: broken"},
		"a failed round":            {steps("## a | until: true | max: 3 | > " + breaksOnce), Failed, "null", "a#1: broken"},
		"a round past a failure":    {steps("## a | until: true | max: 3 | on_error: continue | > " + breaksOnce), Partial, "fine", ""},
		"until rests on a failure": {
			steps("## g | until: clean | max: 3 | result: round", "### a | on_error: continue | > "+breaksOnce, "### clean | value: a != 'bad'"),
			Partial, "2", "",
		},
		"until does not rest on it": {
			steps("## g | until: b == 'B' | max: 3 | result: round", "### a | on_error: continue | > break", "### b | > B"),
			Partial, "1", "",
		},

		"the most items":     {steps("## e | for: x in 1..100000 | value: x", "## z | value: [len(e), e[-1]]"), OK, "[100000,100000]", ""},
		"one item too many":  {steps("## e | for: x in 0..100000 | > break"), Failed, "null", "`for` has 100001 items, and the limit is 100,000"},
		"arguments as words": {steps("## z | value: [ARGUMENTS, ARGS]"), OK, `["",[]]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			tr := try(t.Context(), t, compile(t, c.skill), Options{Runner: literal})
			tr.expect(t, c.status, c.err)
			equal(t, "the value", shape.Text(tr.Value), c.value)
			equal(t, "HasValue", tr.HasValue, c.value != "null")
		})
	}
}

func TestAResultMayHave16MiB(t *testing.T) {
	answering := func(size int) Options {
		text := strings.Repeat("x", size)
		return Options{Runner: runnerFunc(func(context.Context, *Job) (any, error) { return text, nil })}
	}
	one := compile(t, steps("## a | > A"))
	try(t.Context(), t, one, answering(16<<20)).expect(t, OK, "")
	try(t.Context(), t, one, answering(16<<20+1)).expect(t, Failed, "a: the result is larger than the limit of 16 MiB")

	tr := try(t.Context(), t, compile(t, steps("## e | for: x in 1..1000 | concurrency: 1 | > A")), answering(1<<20))
	tr.expect(t, Failed, "e: the result is larger than the limit of 16 MiB")
	equal(t, "items that ran", len(tr.order), 17)
}

func TestEventsTellTheRun(t *testing.T) {
	tr := try(t.Context(), t, compile(t, steps(
		"## a | until: false | max: 2 | on_max: continue | > A",
		"## e | for: x in [a] | retry: 1 | on_error: continue | > break",
		"## s | stop: Enough of {{ a }}.",
		"## z | > Z",
	)), Options{Runner: literal})
	var got []string
	for _, e := range tr.events {
		got = append(got, strings.Join(strings.Fields(strings.Join([]string{string(e.Kind), e.Path, string(e.Status), e.Message}, " ")), " "))
	}
	equal(t, "the events", got, []string{
		"step_started a", "step_started a#1", "step_finished a#1 ok", "gated a#1 false", "step_started a#2", "step_finished a#2 ok", "gated a#2 false",
		"warned a `false` still does not hold after round 2, the last that `max` allows", "step_finished a ok",
		"step_started e", "fanned_out e", "step_started e[0]", "retried e[0] broken", "step_finished e[0] failed broken", "step_finished e ok",
		"step_started s", "noticed s Enough of A.", "step_finished s ok", "step_finished z skipped",
	})
}

func TestADryRunWithholdsModelsQuestionsAndWriters(t *testing.T) {
	tr := try(t.Context(), t, compile(t, steps(
		"## files | run: ls | readonly: true | output: lines",
		"## note | uses: echo | with: {text: hello}",
		"## e | for: f in concat(files, [note]) | > Read {{ f }}.",
		"## sum | context: fork | > {{ e }}",
		"## q | for: x in [1] | ask: Go on?",
		"## w | run: make",
	)), Options{DryRun: true})
	tr.expect(t, OK, "")
	equal(t, "done", tr.order, []string{"files"})
	equal(t, "withheld", tr.paths(Withheld, ""), []string{"e[0]", "e[1]", "q[0]"})
	equal(t, "blocked", tr.paths(StepFinished, Blocked), []string{"e", "e[0]", "e[1]", "q", "q[0]", "sum", "w"})

	for _, writer := range []string{"## w | run: make", "## w | uses: save | with: {text: hello}", "## w | > See !`make`"} {
		tr := try(t.Context(), t, compile(t, steps(writer)), Options{DryRun: true})
		equal(t, writer, []any{tr.order, tr.paths(Withheld, ""), tr.HasValue}, []any{[]string(nil), []string{"w"}, false})
	}
}

func TestOptions(t *testing.T) {
	plan := compile(t, steps("---", "inputs:", "  n: 1", "---", "## a | value: inputs.n + 1"))
	for _, options := range []Options{{Inputs: map[string]any{"n": "many"}}, {Inputs: map[string]any{"m": 1}}, {Concurrency: -20}} {
		if result, err := Run(t.Context(), plan, options); err == nil {
			t.Errorf("%+v gave %+v, want an error", options, result)
		}
	}
	result, _ := Run(t.Context(), plan, Options{Inputs: map[string]any{"n": "4"}, Concurrency: math.MaxInt / 2})
	equal(t, "the result", result, Result{Status: OK, Value: 5, HasValue: true})

	result, _ = Run(t.Context(), compile(t, steps("## a | on_error: continue | > A")), Options{})
	finishedRun{Result: result}.expect(t, Failed, "no Runner")
}
