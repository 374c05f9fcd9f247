package planner_test

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"skillrun/internal/lang/handle"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/planner"
	"skillrun/skill"
)

// compileInMemory compiles a skill that can call one other skill and one agent, and checks the place of each problem.
func compileInMemory(t *testing.T, workspace, text string) *planner.Plan {
	library, err := skill.NewLibrary(skill.Places{
		Workspace: workspace,
		Skills:    fstest.MapFS{"main/SKILL.md": {Data: []byte(text)}, "other/SKILL.md": {Data: []byte("---\ninputs:\n  n: 1\n---\n" + step("## N", "value: inputs.n"))}},
		Agents:    fstest.MapFS{"explore.md": {Data: []byte("Look around.")}},
	})
	if err != nil {
		t.Fatal(err)
	}
	s, err := library.Skill("builtin:main", nil)
	if err != nil {
		t.Fatal(err)
	}
	plan, problems := planner.Compile(s, library, vocabulary())
	if (plan == nil) != problems.Failed() {
		t.Errorf("the plan is %v, with the problems %v", plan, problems)
	}
	lastLine := 1 + strings.Count(text, "\n") + strings.Count(text, "\r")
	for _, d := range problems {
		if d.File != handle.Unwrap(s).File.String() || d.Line < 1 || d.Line > lastLine || d.Column < 1 || d.Column > len([]rune(d.Source))+1 {
			t.Errorf("%v has no place in the file; its line is %q", d, d.Source)
		}
	}
	return plan
}

func FuzzSkill(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for section := range strings.SplitSeq(string(archive.Files[0].Data), "\n## ") { // small seeds mutate best
			f.Add("## " + section)
		}
	}
	f.Add("---\ninputs:\n  a: [1, x]\n  b: p | q # c\nresult: s\narguments: [x]\n---\n!`ls $x $ARGUMENTS` @$0\n" + step("## S", "skill: other", "with: {n: {{ 1 }}}"))
	workspace := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		plan := compileInMemory(t, workspace, text)
		if plan == nil {
			return
		}
		inputs, err := plan.Bind(nil)
		if err != nil {
			t.Fatal(err)
		}
		outline(new(strings.Builder), ir.Root(plan), inputs, "") // asks what the engine asks of each step
	})
}

func FuzzShape(f *testing.F) {
	for _, output := range []string{"int", "[finding]", "a | 'b c'", "{a: [string], b?: {c: any}}", "\n  a: x | y # why\n  b:\n    - c: bool", "[[", "|", "\n  -", `[""]`} {
		f.Add(output)
	}
	workspace := f.TempDir()
	f.Fuzz(func(t *testing.T, output string) {
		plan := compileInMemory(t, workspace, step("## S", "output: "+output))
		if plan == nil || ir.Root(plan).Steps[0].Output == nil {
			return
		}
		declared := ir.Root(plan).Steps[0].Output
		read, err := shape.FromSchema(string(declared.Schema()))
		if err != nil || read.Kind != declared.Kind && declared.Fields != nil {
			t.Errorf("%s has the schema %s, which reads as %s, %v", declared, declared.Schema(), read, err)
		}
	})
}
