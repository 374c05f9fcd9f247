package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"skillrun/engine"
	"skillrun/internal/author/skilltest"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/sys/secret"
	"skillrun/internal/text/term"
)

// saveCase writes a past run as a case of the skill that the line names, or else of the run's own.
func saveCase(ctx context.Context, inv *invocation, runs *store.Store, keys secret.Keys) error {
	info, err := inv.findRun(runs, inv.flags.String("save"))
	if err != nil {
		return err
	}
	kept, err := readRequest(info)
	if err != nil {
		return err
	}
	address, name := kept.Skill, "run-"+info.ID
	if inv.flags.IsSet("case") {
		name = inv.flags.String("case")
	}
	switch {
	case inv.workspace.revision != nil:
		return errors.New("a case is saved in the working tree; leave out --skills-from")
	case len(inv.operands) > 1:
		return errors.New("a run is saved for one skill; name that, or none")
	case name == "" || strings.ContainsAny(name, `/\:`) || name[0] == '.':
		return fmt.Errorf("%q cannot name a case; give a file's name without folder and ending, as in --case large-change", name)
	case kept.Agent != "":
		return fmt.Errorf("run %s is of the agent %s, and only a skill has cases", info.ID, kept.Agent)
	case len(inv.operands) == 1:
		address = inv.operands[0]
	}
	s, err := inv.workspace.library.Skill(address, nil)
	if err != nil {
		return err
	}
	recording, err := journal.Read(runs, info.ID)
	if err != nil {
		return err
	}
	past := skilltest.Past{
		ID: info.ID, Status: engine.Status(info.Status), Outcome: recording.Outcome,
		Workspace: info.Workspace, Scratch: runs.Folder(info.ID), Home: inv.home,
	}
	past.Arguments, past.Inputs = kept.Arguments, kept.Inputs
	suite := skilltest.Of(s, inv.workspace.library)
	suite.Keys = keys
	file, err := suite.Save(ctx, past, name)
	if err != nil {
		return err
	}
	if inv.flags.Bool("json") {
		return failure(term.WriteJSON(inv.out, map[string]string{"run": info.ID, "skill": s.ID, "file": file.Path()}))
	}
	_, err = fmt.Fprintf(inv.out, "Saved %s, which passes.\nIt holds what the run's commands and agents gave, so read it before you share it.\n", term.Line(file.String()))
	return failure(err)
}
