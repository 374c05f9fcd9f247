package run

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"skillrun/agents"
	"skillrun/examples"
	"skillrun/internal/harness/settings"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/syntax"
	"skillrun/planner"
)

// A Workspace is a folder to work in, with the definitions that are found from it.
type Workspace struct {
	Library    *definition.Library
	Vocabulary *planner.Vocabulary
	Settings   *settings.Settings
	Revision   *Revision // nil when the project's definitions are the working tree's

	env Env
}

// Open opens a folder, or the current one for "". If a revision is given, the project's definitions come from it.
func (e Env) Open(ctx context.Context, dir string, from *Revision) (*Workspace, error) {
	dir = cmp.Or(dir, ".")
	if err := checkFolder(dir); err != nil {
		return nil, err
	}
	user, err := e.Settings()
	if err != nil {
		return nil, err
	}
	places := definition.Places{Workspace: dir, Home: e.Home, Skills: e.Bundled, Agents: agents.Builtin, Tools: user.BuiltinTools()}
	if from != nil {
		from = new(*from) // the caller's stays as it is
		if places.Revision, err = from.extract(ctx, e.Folders.Data, dir); err != nil {
			return nil, fmt.Errorf("--skills-from %s: %w", from.Name, err)
		}
	}
	library, err := definition.NewLibrary(places)
	if err != nil {
		return nil, err
	}
	return &Workspace{library, examples.Vocabulary(library.Workspace()), user, from, e}, nil
}

func checkFolder(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("-C names the folder to work in, and %s is none", dir)
	}
	return nil
}

// A Target is what a run runs: a skill or an agent, compiled in its workspace.
type Target struct {
	*Workspace
	Plan     *planner.Plan
	Agent    string // the name of the agent, if it is one
	Warnings syntax.Diagnostics
	Shadows  bool // the skill is a project's, under the name of a bundled one
}

// Name returns the name of the skill or the agent.
func (t *Target) Name() string { return ir.SkillOf(t.Plan).Name }

// CompileSkill compiles the skill with a name or a path.
func (w *Workspace) CompileSkill(name string) (*Target, error) {
	s, err := w.Library.Skill(name, nil)
	if err != nil {
		return nil, err
	}
	plan, problems := planner.Compile(s, w.Library, w.Vocabulary)
	if plan == nil {
		return nil, problems
	}
	return &Target{Workspace: w, Plan: plan, Warnings: problems, Shadows: s.File.Origin == definition.Project && w.IsBundled(name)}, nil
}

// CompileAgent compiles a plan whose one step is the named agent.
func (w *Workspace) CompileAgent(name string) (*Target, error) {
	agent, err := w.Library.Agent(name, nil)
	if err != nil {
		return nil, err
	}
	return &Target{Workspace: w, Plan: planner.CompileAgent(agent, nil, w.Library, nil), Agent: name, Warnings: agent.Problems}, nil
}

// IsBundled reports whether a name is that of a built-in skill.
func (w *Workspace) IsBundled(name string) bool {
	_, err := fs.Stat(w.env.Bundled, strings.ToLower(name)+"/SKILL.md")
	return err == nil && !strings.ContainsAny(name, `/\`)
}
