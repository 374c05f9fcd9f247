package planner_test

import (
	"slices"
	"strings"
	"testing"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/handle"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/planner"
	"skillrun/skill"
)

func TestBind(t *testing.T) {
	plan := mustCompile(t, `---
inputs:
  max-files: 5   # how many
  ratio: 1.0
  fix: no
  level: low | high
  pattern: "a|b"
  note: see: below
  labels: []
---
`+step("## Show", "value: inputs"))
	if help := plan.Inputs[0].Help; help != "how many" {
		t.Errorf("the help is %q", help)
	}
	for _, c := range []struct {
		given map[string]any
		want  string
	}{
		{nil, `{"fix":false,"labels":[],"level":"low","max_files":5,"note":"see: below","pattern":"a|b","ratio":1}`},
		{
			map[string]any{"max-files": "7", "ratio": "0.5", "fix": "yes", "level": "HIGH", "pattern": "c", "note": "1", "labels": "x, y"},
			`{"fix":true,"labels":["x","y"],"level":"high","max_files":7,"note":"1","pattern":"c","ratio":0.5}`,
		},
		{map[string]any{"max_files": 7.0, "labels": []string{"x"}}, `"labels":["x"],"level":"low","max_files":7`},
		{map[string]any{"max_file": 1}, `there is no input "max_file"; did you mean "max_files"?`},
		{map[string]any{"max_files": "many"}, `input max_files: expected int, got the text "many"`},
		{map[string]any{"level": "hihg"}, `did you mean "high"?`},
		{map[string]any{"note": 1}, `input note: expected string, got 1`},
	} {
		inputs, err := plan.Bind(c.given)
		got := shape.Text(inputs)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%v\n got %s\nwant %s", c.given, got, c.want)
		}
	}
}

func TestWith(t *testing.T) {
	for with, want := range map[string]string{
		"title: 5 # [x]":                                                         `"title":"5 # [x]"`,
		"title: '{{ name }}: $ARGUMENTS'":                                        `"title":"v: v"`,
		"title: |\n    a\n    b":                                                 `"title":"a\nb"`,
		"title: t\n  Limit: 3 # at most":                                         `"limit":3`,
		"title: t\n  limit: {{ count(1..4, # > 1) }} # of four":                  `"limit":3`,
		"title: t\n  labels: [1, no, {{ name }}]":                                `"labels":["1","no","v"]`,
		"title: t\n  labels: {{ split('a b', ' ') }}":                            `"labels":["a","b"]`,
		"title: t\n  findings:\n    - path: {{ name }}\n      severity: warning": `"findings":[{"path":"v","severity":"warning"}]`,
		"title: t\n  extra:\n    a: [1, true, x]\n    b: see: this":              `"extra":{"a":[1,true,"x"],"b":"see: this"}`,
	} {
		s := ir.Root(mustCompile(t, step("## Name", "value: ARGUMENTS")+step("## Echo", "uses: notes.echo", "with:\n  "+with))).Steps[1]
		value, err := s.With.Eval(given("v"))
		if err == nil {
			value, err = s.Action.Run(t.Context(), value)
		}
		if got := shape.Text(value); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s\n got %s, %v\nwant %s", with, got, err, want)
		}
	}
}

func TestInsertedCountsAreCheckedInTheRun(t *testing.T) {
	s := ir.Root(mustCompile(t, step("## Wait", "retry: $ARGUMENTS", "timeout: {{ ARGUMENTS }}s"))).Steps[0]
	retries, _ := s.Retry.Eval(given("2"))
	timeout, _ := s.Timeout.Eval(given("2"))
	if _, err := s.Retry.Eval(given("-1")); retries != 2 || timeout != int(2e9) || err == nil {
		t.Error(retries, timeout, err)
	}
}

func TestInputsSwitchStepsOff(t *testing.T) {
	plan := mustCompile(t, "---\ninputs:\n  fix: false\n---\n"+step("## Repair", "when: inputs.fix")+step("### Confirm", "ask: Sure?")+step("### Edit", "tools: Edit"))
	for _, fix := range []bool{false, true} {
		inputs, repair := map[string]any{"fix": fix}, ir.Root(plan).Steps[0]
		if got := []bool{plan.NeedsModel(inputs), repair.Writes(inputs) != "", repair.Interrupts(inputs)}; slices.Contains(got, !fix) {
			t.Errorf("with fix %v: %v", fix, got)
		}
	}
}

func TestWhatAnAgentAsksOfItsStep(t *testing.T) {
	library := workspace(t, "-- .claude/agents/careful.md --\n---\ntools: Read, Edit, Bash, Agent\n---\nLook.\n"+
		"-- .claude/agents/bold.md --\n---\ntools: Edit, Agent\n---\nFix.\n"+
		"-- plain.md --\n---\nagent: careful\n---\nGo.\n"+
		"-- steps.md --\n"+step("## Own", "agent: careful")+step("## Never", "agent: careful", "retry: 0")+
		step("## Both", "for: who in ['careful', 'bold']", "agent: {{ who }}"))
	careful, _ := library.Agent("careful", nil)
	read := handle.Unwrap(careful)
	read.Readonly, read.Conversational, read.Retries = true, true, true

	plain, _ := compileFile(t, library, "plain.md")
	steps, _ := compileFile(t, library, "steps.md")
	for _, s := range []*ir.Step{ir.Root(planner.CompileAgent(careful, nil, library, nil)).Steps[0], ir.Root(plain).Steps[0], ir.Root(steps).Steps[0]} {
		retries, _ := s.Retry.Eval(nil)
		for _, role := range s.Agent.Roles {
			if !s.Readonly || s.Writes(nil) != "" || retries != 1 || !slices.Equal(role.Tools, []string{"Read", "Bash"}) {
				t.Errorf("%s: readonly %v, %v retries, %v", s.ID, s.Readonly, retries, role.Tools)
			}
		}
	}
	if retries, _ := ir.Root(steps).Steps[1].Retry.Eval(nil); retries != 0 {
		t.Errorf("`retry: 0` became %v", retries)
	}
	both := ir.Root(steps).Steps[2]
	if got := slices.Concat(both.Agent.Roles["careful"].Tools, both.Agent.Roles["bold"].Tools); both.Readonly || !slices.Equal(got, []string{"Read", "Edit", "Agent"}) {
		t.Errorf("sharing a step: readonly %v, %v", both.Readonly, got)
	}
}

func TestToolsOfADelegate(t *testing.T) {
	library := workspace(t, "")
	tools := func(agent *definition.Agent, callers ...string) string {
		return strings.Join(ir.Root(planner.CompileAgent(handle.Wrap[skill.Agent](agent), nil, library, callers)).Steps[0].Agent.Roles[""].Tools, " ")
	}
	if got := tools(&definition.Agent{Tools: []string{"Grep"}}, "Read"); got != "Grep" {
		t.Errorf("with its own: %s", got)
	}
	if got := tools(&definition.Agent{DisallowedTools: []string{"Bash"}}, "Read", "Bash"); got != "Read" {
		t.Errorf("with its caller's: %s", got)
	}
	if got := tools(&definition.Agent{}); !strings.Contains(got, "Write") {
		t.Errorf("alone: %s", got)
	}
}
