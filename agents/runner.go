// Package agents does the tasks of a run: it has an agent work on each prompt, runs
// each command and puts each question to the person.
//
// There is one agent loop. A tool's failure is a result that the model sees. An answer
// is checked against its shape and sent back for repair, and running out of turns,
// tokens or repairs is a failure, never an empty answer.
package agents

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"sync"

	"skillrun/engine"
	"skillrun/internal/model"
	"skillrun/internal/shape"
	"skillrun/internal/shell"
	"skillrun/internal/tool"
	"skillrun/skill"
)

// Builtin holds the built-in agents, for skill.Places.
//
//go:embed *.md
var Builtin embed.FS

// ErrNoModel is the error of a prompt when no model was named. None is ever chosen implicitly.
var ErrNoModel = errors.New("no model is named")

// Config is what a Runner works with.
type Config struct {
	// Library is the one that the plan was compiled with. Its workspace is the agents'.
	Library *skill.Library
	// Model is PROFILE/NAME, such as ollama/qwen3:8b. With a BaseURL, which may be any
	// OpenAI-compatible endpoint, it is sent as it is. Keys come from the environment.
	Model, BaseURL string
	// Ask puts a question to the person. Without it a question pauses the run.
	Ask func(ctx context.Context, path string, question *engine.Question) (any, error)
}

// A Runner is an engine.Runner. The agents of one Runner share its connections and the files that they read.
type Runner struct {
	config    Config
	client    *model.Client
	workspace *tool.Workspace
	warned    sync.Map
}

// NewRunner returns a Runner, which must be closed. It connects to nothing yet.
func NewRunner(config Config) (*Runner, error) {
	r := &Runner{config: config, workspace: tool.NewWorkspace(config.Library.Workspace())}
	if config.Model != "" {
		endpoint, err := model.Resolve(config.Model, config.BaseURL, os.Getenv)
		if err != nil {
			return nil, err
		}
		r.client = model.New(endpoint)
	}
	return r, nil
}

// Close releases what the agents' tools opened.
func (r *Runner) Close() error { return r.workspace.Close() }

// Run does one task.
func (r *Runner) Run(ctx context.Context, job *engine.Job) (any, error) {
	switch {
	case job.Prompt != nil:
		return r.prompt(ctx, job)
	case job.Command != nil:
		return r.command(ctx, job)
	case r.config.Ask == nil:
		return nil, fmt.Errorf("%w: nobody is there to answer %q", engine.ErrPaused, job.Question.Text)
	}
	return r.config.Ask(ctx, job.Path, job.Question)
}

func (r *Runner) command(ctx context.Context, job *engine.Job) (any, error) {
	command := shell.Command{
		Script: job.Command.Script, Values: job.Command.Values, Dir: r.config.Library.Workspace(),
		Readonly: job.Readonly, MaxOutput: shape.MaxSize,
	}
	if job.Scratch != "" {
		command.Env, command.Writable = []string{"SKILLRUN_SCRATCH=" + job.Scratch}, []string{job.Scratch}
	}
	output, err := shell.Run(ctx, command)
	if errors.Is(err, shell.ErrTooMuchOutput) {
		err = shape.ErrTooLarge
	}
	return map[string]any{"code": output.Code, "stdout": output.Stdout, "stderr": output.Stderr}, err
}

func (r *Runner) prompt(ctx context.Context, job *engine.Job) (any, error) {
	if r.client == nil {
		return nil, engine.Fatal(ErrNoModel)
	}
	owner, err := r.config.Library.Skill(job.Skill, nil)
	if err != nil {
		return nil, err
	}
	c := &conversation{Runner: r, job: job, prompt: job.Prompt, messages: opening(job.Prompt)}
	c.files = r.workspace.Files(job.Prompt.At, readable(owner, job.Scratch)...)
	if err := c.files.Check(ctx); err != nil {
		return nil, err
	}
	c.equip()
	return c.run(ctx)
}

// readable lists the folders outside the workspace that a skill's agents may read.
func readable(s *skill.Skill, scratch string) []tool.Folder {
	places := []skill.Location{s.File.Dir()}
	if plugin, ok := s.Plugin(); ok {
		places = append(places, plugin)
	}
	var folders []tool.Folder
	for _, place := range places {
		folders = append(folders, tool.Folder{Path: place.Path(), FS: place.Embedded()})
	}
	if scratch != "" {
		folders = append(folders, tool.Folder{Path: scratch})
	}
	return folders
}

// warn says a thing once a run, however many agents meet it.
func (r *Runner) warn(job *engine.Job, message string) {
	if _, said := r.warned.LoadOrStore(message, true); !said {
		job.Emit(engine.Event{Kind: engine.Warned, Message: message})
	}
}
