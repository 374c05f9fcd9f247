package skill_test

import (
	"errors"
	"testing"
	"testing/fstest"

	"skillrun/planner"
	"skillrun/skill"
)

func TestAProgramReadsNamesDescriptionsAndProblems(t *testing.T) {
	library, err := skill.NewLibrary(skill.Places{
		Workspace: t.TempDir(),
		Skills: fstest.MapFS{
			"notes/SKILL.md":      {Data: []byte("---\nname: Notes\ndescription: Writes notes.\ncache: maybe\n---\nWrite.")},
			"notes/agents/own.md": {Data: []byte("---\nname: Own Agent\n---\nHelps.")},
		},
		Agents: fstest.MapFS{"broken.md": {Data: []byte("---\nname: broken\n")}},
	})
	if err != nil {
		t.Fatal(err)
	}
	notes, err := library.Skill("notes", nil)
	if err != nil {
		t.Fatal(err)
	}
	if notes.ID != "notes" || notes.Name != "Notes" || notes.Description != "Writes notes." ||
		len(notes.Problems) != 1 || notes.Problems[0].Severity != skill.Warning || notes.Problems[0].Line != 4 {
		t.Errorf("got %+v", notes)
	}
	if all := library.Skills(); len(all) != 1 || all[0].Name != "Notes" {
		t.Errorf("the skills are %+v", all)
	}
	if s, err := library.Skill("absent", nil); s != nil || !errors.Is(err, skill.ErrNoSkill) {
		t.Errorf("got %v, %v", s, err)
	}

	own, err := library.Agent("own", notes)
	if err != nil {
		t.Fatal(err)
	}
	if own.ID != "own" || own.Name != "Own Agent" || own.Description != "Helps." || !planner.CompileAgent(own, notes, library, nil).NeedsModel(nil) {
		t.Errorf("got %+v", own)
	}
	if with, without := library.Agents(notes), library.Agents(nil); len(with) != 2 || len(without) != 1 || !without[0].Problems.Failed() {
		t.Errorf("the skill sees %+v, and others %+v", with, without)
	}
	_, err = library.Agent("broken", nil)
	if problems, ok := errors.AsType[skill.Diagnostics](err); !ok || !problems.Failed() {
		t.Errorf("a broken agent gave %v", err)
	}
}
