package examples_test

import (
	"io/fs"
	"path"
	"testing"

	"skillrun/agents"
	"skillrun/examples"
	"skillrun/internal/author/skilltest"
	"skillrun/internal/lang/definition"
	"skillrun/internal/text/term"
)

func TestEveryBundledSkillPassesItsCasesAndTakesEachGateBothWays(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	library, err := definition.NewLibrary(definition.Places{Workspace: t.TempDir(), Skills: examples.Skills, Agents: agents.Builtin})
	if err != nil {
		t.Fatal(err)
	}
	files, _ := fs.Glob(examples.Skills, "*/SKILL.md")
	for _, file := range files {
		t.Run(path.Dir(file), func(t *testing.T) {
			t.Parallel()
			s, err := library.Skill("builtin:"+path.Dir(file), nil)
			if err != nil {
				t.Fatal(err)
			}
			report, err := skilltest.SuiteOf(s, library).Run(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			sound := len(report.Cases) > 0 && len(report.Diagnostics) == 0
			for _, c := range report.Cases {
				sound = sound && c.Status == skilltest.Passed
			}
			for _, gate := range report.Gates {
				sound = sound && gate.Untaken() == ""
			}
			if !sound {
				t.Errorf("it must have cases that pass, and that take each gate both ways:\n%s", report.Text(term.Style{}))
			}
		})
	}
}
