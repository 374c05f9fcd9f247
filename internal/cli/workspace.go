package cli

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
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
	"skillrun/planner"
	"skillrun/skill"
)

// A workspace is a folder to work in, with the definitions that are found from it.
type workspace struct {
	library    *skill.Library
	vocabulary *planner.Vocabulary
	revision   *revision // nil when the project's definitions are the working tree's
}

// openFor opens the workspace that a line's -C and --skills-from name.
func (inv *invocation) openFor(ctx context.Context, l line) (*workspace, error) {
	from, err := revisionOf(l)
	if err != nil {
		return nil, err
	}
	return inv.open(ctx, l.value("C"), from)
}

// open opens a folder, with the project's definitions from a revision if one is given.
func (inv *invocation) open(ctx context.Context, dir string, from *revision) (*workspace, error) {
	dir = cmp.Or(dir, ".")
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("-C names the folder to work in, and %s is none", dir)
	}
	user, err := settings.Load(inv.folders.Config, inv.home, os.Getenv)
	if err != nil {
		return nil, err
	}
	places := skill.Places{Workspace: dir, Home: inv.home, Skills: examples.Skills, Agents: agents.Builtin, Tools: user.BuiltinTools()}
	if from != nil {
		if places.Revision, err = from.copyInto(ctx, inv.folders.Data, dir); err != nil {
			return nil, fmt.Errorf("--skills-from %s: %w", from.Name, err)
		}
	}
	library, err := skill.NewLibrary(places)
	if err != nil {
		return nil, err
	}
	return &workspace{library, examples.Vocabulary(library.Workspace()), from}, nil
}

// A runnable is a skill or an agent, compiled in its workspace.
type runnable struct {
	*workspace
	plan     *planner.Plan
	agent    string // the name of the agent, if it is one
	warnings skill.Diagnostics
	shadows  bool // the skill is a project's, under the name of a bundled one
}

func (w *workspace) compileSkill(name string) (*runnable, error) {
	s, err := w.library.Skill(name, nil)
	if err != nil {
		return nil, err
	}
	plan, problems := planner.Compile(s, w.library, w.vocabulary)
	if plan == nil {
		return nil, problems
	}
	return &runnable{workspace: w, plan: plan, warnings: problems, shadows: s.File.Origin == skill.Project && isBundled(name)}, nil
}

func isBundled(name string) bool {
	_, err := fs.Stat(examples.Skills, strings.ToLower(name)+"/SKILL.md")
	return err == nil && !strings.ContainsAny(name, `/\`)
}

func (w *workspace) compileAgent(name string) (*runnable, error) {
	agent, err := w.library.Agent(name, nil)
	if err != nil {
		return nil, err
	}
	return &runnable{workspace: w, plan: planner.CompileAgent(agent, nil, w.library, nil), agent: name, warnings: agent.Problems}, nil
}

func (s *streams) warnAbout(what *runnable) {
	fmt.Fprint(s.err, report.Diagnostics(what.warnings, term.StyleFor(s.err)))
	if what.shadows {
		s.warn(fmt.Sprintf("%s shadows the bundled skill, so its commands and allowed-tools need a grant. "+
			"Run it by its path to trust it, or run builtin:%s for ours.", what.plan.Skill.File, strings.ToLower(what.plan.Skill.ID)))
	}
}
