package engine

import (
	"cmp"
	"testing"
)

func TestWhatAModelIsGiven(t *testing.T) {
	type seen struct{ System, Text string }
	for name, c := range map[string]struct {
		skill string
		want  seen // by the step z
	}{
		"a fork has no preamble":        {steps("Be brief.", "## a | > A", "## z | agent: critic | > Judge."), seen{"You judge.", "Judge.\n\nARGUMENTS: it"}},
		"arguments in the text":         {steps("## z | agent: critic | > Judge $ARGUMENTS."), seen{"You judge.", "Judge it."}},
		"arguments in the agent":        {steps("## z | agent: quoter | > Judge."), seen{"You judge it.", "Judge."}},
		"no text":                       {steps("## z | agent: critic"), seen{"You judge.", "it"}},
		"arguments of its own":          {steps("## z | agent: quoter | arguments: $ARGUMENTS all | > Go."), seen{"You judge it all.", "Go."}},
		"empty arguments":               {steps(`## z | context: fork | arguments: {{ "" }} | > Go.`), seen{"", "Go."}},
		"a value is not searched":       {steps(`## v | value: "$" + "ARGUMENTS"`, "## z | context: fork | > {{ v }}"), seen{"", "$ARGUMENTS\n\nARGUMENTS: it"}},
		"a turn has the preamble":       {steps("Be brief.", "## z | > Go."), seen{"Be brief.", "Go.\n\nARGUMENTS: it"}},
		"arguments in the preamble":     {steps("On $ARGUMENTS.", "## z | > Go."), seen{"On it.", "Go."}},
		"arguments are told once":       {steps("## a | > A", "## z | > Go."), seen{"", "Go."}},
		"a fork tells no conversation":  {steps("## a | context: fork | > A", "## z | > Go."), seen{"", "Go.\n\nARGUMENTS: it"}},
		"a turn that had other ones":    {steps("## a | arguments: more | > A", "## z | > Go."), seen{"", "Go.\n\nARGUMENTS: it"}},
		"a turn that has other ones":    {steps("## a | > A", "## z | arguments: more | > Go."), seen{"", "Go.\n\nARGUMENTS: more"}},
		"the text of the groups around": {steps("## g | arguments: more | > Outer.", "### h | > Inner.", "#### z | > Go."), seen{"", "Outer.\n\nInner.\n\nGo.\n\nARGUMENTS: more"}},
		"commands in the text":          {steps("On !`date` $ARGUMENTS.", "## z | > See !`ls` and !`pwd`"), seen{"On !1 it.", "See z!1 and z!2"}},
	} {
		t.Run(name, func(t *testing.T) {
			tr := try(t.Context(), t, compile(t, c.skill), Options{Arguments: "it"})
			p := cmp.Or(tr.tasks["z"], tr.tasks["g.h.z"]).Prompt
			equal(t, "the prompt", seen{p.System, p.Text}, c.want)
			if p.Fork {
				equal(t, "a fork's history", p.History, nil)
			}
		})
	}
}

func TestAConversationHearsEachStepOnceAndInOrder(t *testing.T) {
	tr := try(t.Context(), t, compile(t, steps(
		"## first | > One.",
		"## fork | context: fork | > Two.",
		"## quiet | value: 1",
		"## action | uses: echo | with: {text: hello}",
		"## skipped | when: false | > Never.",
		"## g",
		"### command | run: ls",
		"### inner | > Three.",
		"## e | for: x in 1..2 | > Four.",
		"## loop | until: round == 2 | max: 2",
		"### again | > Five.",
		"## called | skill: other",
		"## last | > Six.",
	), steps("Another preamble.", "## own | > Seven.")), Options{})

	before := []Exchange{
		{Step: "first", Turn: true, Text: "One.", Result: "first"},
		{Step: "fork", Result: "fork"},
		{Step: "command", Result: "g.command"},
		{Step: "inner", Turn: true, Text: "Three.", Result: "g.inner"},
		{Step: "e", Result: []any{"e[0]", "e[1]"}},
	}
	equal(t, "in a group", tr.tasks["g.inner"].Prompt.History, before[:3])
	equal(t, "in a later round", tr.tasks["loop#2.again"].Prompt.History,
		append(before, Exchange{Step: "again", Turn: true, Text: "Five.", Result: "loop#1.again"}))
	equal(t, "at the end", tr.tasks["last"].Prompt.History,
		append(before, Exchange{Step: "loop", Result: "loop#2.again"}, Exchange{Step: "called", Result: "called.own"}))
	equal(t, "in a called skill", tr.tasks["called.own"].Prompt.History, nil)
	equal(t, "its preamble", tr.tasks["called.own"].Prompt.System, "Another preamble.")
}

func TestAStepChoosesWhoDoesIt(t *testing.T) {
	tr := try(t.Context(), t, compile(t, steps(
		"## a | agent: critic | > A",
		"## g | at: HEAD~1 | readonly: true | model: large | max_turns: 4",
		"### b | agent: critic | > B",
		"### c | skill: other",
	), steps("## d | tools: Read, Edit | > D")), Options{})
	a, b, d := tr.tasks["a"].Prompt, tr.tasks["g.b"].Prompt, tr.tasks["g.c.d"]
	equal(t, "the agent's own", []any{a.Model, a.MaxTurns, a.At}, []any{"small", 0, ""})
	equal(t, "the group's", []any{b.Model, b.MaxTurns, b.At}, []any{"large", 4, "HEAD~1"})
	equal(t, "in a called skill", []any{d.Prompt.Tools, d.Prompt.At, d.Readonly, d.Writes}, []any{[]string{"Read"}, "HEAD~1", true, false})
}
