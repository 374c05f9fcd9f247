package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/author/skilltest"
	"skillrun/internal/run"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
)

// saveCase writes a stored run as a case of the skill that the line names, or else of the run's own.
func (o *testOptions) saveCase(ctx context.Context, a *app, runs *store.Store) error {
	info, err := a.env.Find(runs, o.save.value, a.opts.dir)
	if err != nil {
		return err
	}
	request, err := run.ReadRequest(info)
	if err != nil {
		return err
	}
	address, name := request.Skill, "run-"+info.ID
	if o.caseName.given {
		name = o.caseName.value
	}
	switch {
	case a.workspace.Revision != nil:
		return errors.New("a case is saved in the working tree; leave out --skills-from")
	case len(a.operands) > 1:
		return errors.New("a run is saved for one skill; name that, or none")
	case name == "" || strings.ContainsAny(name, `/\:`) || name[0] == '.':
		return fmt.Errorf("%q cannot name a case; give a file's name without folder and ending, as in --case large-change", name)
	case request.Agent != "":
		return fmt.Errorf("run %s is of the agent %s, and only a skill has cases", info.ID, request.Agent)
	case len(a.operands) == 1:
		address = a.operands[0]
	}
	s, err := a.workspace.Library.Skill(address, nil)
	if err != nil {
		return err
	}
	recording, err := journal.Read(runs, info.ID)
	if err != nil {
		return err
	}
	stored := skilltest.StoredRun{
		ID: info.ID, Status: engine.Status(info.Status), Outcome: recording.Outcome,
		Workspace: info.Workspace, Scratch: runs.Folder(info.ID), Home: a.env.Home,
	}
	stored.Arguments, stored.Inputs = request.Arguments, request.Inputs
	suite := skilltest.SuiteOf(s, a.workspace.Library)
	suite.Keys = a.workspace.Settings.Keys
	file, err := suite.Save(ctx, stored, name)
	if err != nil {
		return err
	}
	return a.output(map[string]string{"run": info.ID, "skill": s.ID, "file": file.Path()},
		plainLines("Saved "+file.String()+", which passes.", "It holds what the run's commands and agents gave, so read it before you share it."))
}
