package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"skillrun/engine"
	"skillrun/internal/harness/hook"
	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/replay"
	"skillrun/internal/harness/tool"
	"skillrun/internal/lang/shape"
	"skillrun/internal/sys/secret"
	"skillrun/internal/sys/shell"
	"skillrun/skill"
)

// A worker does one prompt or command, with the authority that it has for that.
type worker struct {
	*Runner
	*cast
	replay.Services
	attempt
	job    *engine.Job
	caller *worker // the agent that delegated to it, or nil
	scope  permission.Scope
	depth  int

	listed  []string      // its tool list, with the MCP tools that unknown names turned out to mean
	folders []tool.Folder // that it may read, outside the workspace

	toolHooks []hook.Hook
	stop      atomic.Pointer[error] // set by a hook that ends the run
	readonly  bool                  // it, or a caller, is meant to change nothing
	isolated  bool                  // it is read-only because it, or a caller, asked for a working tree of its own
}

func (r *Runner) newWorker(job *engine.Job, caller *worker) (*worker, error) {
	prompt := cmp.Or(job.Prompt, &engine.Prompt{})
	cast, err := r.castOf(job.Skill, prompt.Agent, prompt.Tools)
	if err != nil {
		return nil, err
	}
	w := &worker{Runner: r, cast: cast, Services: replay.ServicesOf(job), job: job, caller: caller, listed: slices.Clip(cast.known)}
	return w, w.authorize()
}

// authorize settles what the worker may do. A delegate, or a skill that a model chose, only ever loses authority.
func (w *worker) authorize() error {
	for _, problem := range w.defects {
		if problem.Severity == skill.Error {
			return fmt.Errorf("%s:%d: %s", problem.File, problem.Line, problem.Message)
		}
		w.warnOf(problem)
	}
	if len(w.defects) == 0 { // or they have said it, with its place
		for _, err := range w.unreadable {
			w.warn(err.Error() + ", so it is left out")
		}
	}
	switch {
	case w.caller != nil:
		w.scope = w.caller.scope
		w.depth = w.caller.depth + 1
		w.folders = slices.Clone(w.caller.folders)
	case !w.config.Untrusted:
		w.scope.Grants = w.grants
	}
	if w.job.Prompt != nil {
		w.scope.Limits = append(slices.Clip(w.scope.Limits), w.limits)
	}
	w.scope.Denials = slices.Concat(w.scope.Denials, w.denials)
	for _, address := range w.job.Within {
		outer, err := w.castOf(address, "", nil)
		if err != nil {
			return err
		}
		w.scope.Denials = append(w.scope.Denials, outer.denials...)
	}
	w.scope.AlwaysAsk = w.scope.AlwaysAsk || w.agent.AlwaysAsks
	w.scope.Scratch = w.job.Scratch
	w.scope.Asker = cmp.Or(w.agent.Name, w.skill.Name)
	return nil
}

// environment tells a command the folders that its text may name.
func (w *worker) environment() []string {
	env := []string{"CLAUDE_PROJECT_DIR=" + w.config.Library.Workspace()}
	if w.job.Scratch != "" {
		env = append(env, "SKILLRUN_SCRATCH="+w.job.Scratch)
	}
	if w.job.Skill != "" {
		plugin, ok := w.skill.Plugin()
		if !ok {
			plugin = w.skill.File.Dir()
		}
		env = append(env, "CLAUDE_SKILL_DIR="+w.skill.File.Dir().Path(), "CLAUDE_PLUGIN_ROOT="+plugin.Path())
	}
	return env
}

func (r *Runner) passEnv() []string { return slices.Concat(r.config.PassEnv, r.settings.PassEnv) }

// command runs a `run` step or an inline command. Running a skill trusts its `run` steps,
// unless it was a model that chose the skill, or the skill took a name that is ours.
func (w *worker) command(ctx context.Context) (any, error) {
	c := w.job.Command
	trusted := w.caller == nil && !w.config.Untrusted
	command := shell.Command{
		Script: c.Script, Values: c.Values, Dir: w.config.Library.Workspace(), Env: w.environment(),
		Readonly: w.job.Readonly || w.isolated, MaxOutput: shape.MaxSize,
		Inherits: secret.Filter{Keys: w.settings.Keys, Credentials: !trusted, Pass: w.passEnv()},
		Strict:   !c.Inline, // an inline command runs as it does in Claude Code
	}
	if w.job.Scratch != "" {
		command.Writable = []string{w.job.Scratch}
	}
	if !w.callersHave("Bash") {
		return nil, errors.New("the agent that started this skill has no Bash tool, so the skill cannot run commands")
	}
	if c.Inline && w.caller == nil {
		w.scope.Grants = permission.WithReadingGit(w.scope.Grants)
	}
	if c.Inline || !trusted {
		if w.caller == nil { // whose guards are in the scope already
			if err := w.loadGuards(ctx, ""); err != nil {
				return nil, err
			}
		}
		request := permission.Request{Tool: "Bash", Subject: c.Script, Values: c.Values, Env: command.Env}
		err := w.checkIsolation(request)
		if err == nil {
			err = w.gate.Check(ctx, request, w.scope)
		}
		if refusal, ok := errors.AsType[*permission.Refusal](err); ok {
			return nil, errors.New(refusal.Notice())
		} else if err != nil {
			return nil, err
		}
	}
	output, err := shell.Run(ctx, command)
	if errors.Is(err, shell.ErrTooMuchOutput) {
		err = shape.ErrTooLarge
	}
	if advice := command.Explain(&output); advice != "" {
		w.warn(advice)
	}
	return map[string]any{"code": output.Code, "stdout": output.Stdout, "stderr": output.Stderr}, err
}

func (w *worker) warnOf(problem skill.Diagnostic) {
	w.warn(fmt.Sprintf("%s:%d: %s", problem.File, problem.Line, problem.Message))
}

// warn says a thing once a run, however many agents meet it.
func (w *worker) warn(message string) {
	if _, said := w.warned.LoadOrStore(message, true); !said {
		w.job.Emit(engine.Event{Kind: engine.Warned, Message: message})
	}
}
