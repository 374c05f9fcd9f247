package skilltest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"skillrun/engine"
	"skillrun/examples"
	"skillrun/internal/ir"
	"skillrun/internal/shape"
	"skillrun/internal/shell"
	"skillrun/planner"
	"skillrun/skill"
)

// A workspace is the temporary folder in which the cases of one skill take turns.
type workspace struct {
	top, dir, scratch string
	skills            map[string]*skill.Skill // those of the plan, by address
}

func newWorkspace() (*workspace, error) {
	top, err := os.MkdirTemp("", "skillrun-test-")
	if err == nil {
		top, err = filepath.Abs(top)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a workspace for the cases; set TMPDIR to a folder that you can write: %w", err)
	}
	return &workspace{top, filepath.Join(top, "workspace"), filepath.Join(top, "scratch"), map[string]*skill.Skill{}}, nil
}

func (w *workspace) remove() { _ = os.RemoveAll(w.top) }

func (w *workspace) reset() error {
	return errors.Join(os.RemoveAll(w.dir), os.RemoveAll(w.scratch), os.Mkdir(w.dir, 0o777), os.Mkdir(w.scratch, 0o777))
}

// compile gives the skill the agents and skills of the real project, and this folder to work in.
func (w *workspace) compile(s *Suite) (*planner.Plan, skill.Diagnostics) {
	plan, problems := planner.Compile(s.Skill, s.library.MovedTo(w.dir), examples.Vocabulary(w.dir))
	if plan != nil {
		for within := range ir.Steps(plan) {
			w.skills[within.Skill.Address()] = within.Skill
		}
	}
	return plan, problems
}

// ownRepository drops what git sets for a hook, which would point a command at the real repository.
const ownRepository = "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY; "

// run does a command. Where the system can, even a writer is confined to the temporary folders, and kept from the network.
func (w *workspace) run(ctx context.Context, task *engine.Task) (any, error) {
	s := w.skills[task.Skill]
	plugin, ok := s.Plugin()
	if !ok {
		plugin = s.File.Dir()
	}
	command := shell.Command{
		Script: ownRepository + task.Command.Script, Values: task.Command.Values, Dir: w.dir,
		Readonly: true, Offline: true, Writable: []string{w.scratch}, MaxOutput: shape.MaxSize,
		Env: []string{
			"CLAUDE_PROJECT_DIR=" + w.dir, "SKILLRUN_SCRATCH=" + w.scratch,
			"CLAUDE_SKILL_DIR=" + s.File.Dir().Path(), "CLAUDE_PLUGIN_ROOT=" + plugin.Path(),
		},
	}
	if !task.Readonly {
		command.Writable = append(command.Writable, w.dir)
	}
	output, err := shell.Run(ctx, command)
	if errors.Is(err, shell.ErrTooMuchOutput) {
		err = shape.ErrTooLarge
	}
	return map[string]any{"code": output.Code, "stdout": output.Stdout, "stderr": output.Stderr}, err
}
