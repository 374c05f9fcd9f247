package engine

import (
	"context"
	"errors"
	"time"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
)

// A Task is one piece of work that the scheduler cannot do itself. It is plain data,
// and exactly one of Prompt, Command, Question, Action and Isolation is set.
type Task struct {
	// Path names the step's run, as in reviews[2].followed[0].analysis. A round is
	// written fix#2, an inline command notes!1, and a step that a job called prompt/1.explore.
	Path     string `json:"path"`
	Order    []int  `json:"order"`   // its place, top to bottom
	Attempt  int    `json:"attempt"` // counts from 1, through the retries of the steps around it too
	Skill    string `json:"skill"`   // the address of its skill
	Readonly bool   `json:"readonly,omitempty"`
	Writes   bool   `json:"writes,omitempty"` // it can change the workspace
	Scratch  string `json:"scratch,omitempty"`
	// Within has the addresses of the skills whose steps called its skill, the outermost first.
	Within []string `json:"within,omitempty"`
	// Callers has the attempts of the jobs that called its plan, from the outermost that was retried.
	// Without it, a second attempt under a first could not be told from a first under a second.
	Callers []int `json:"callers,omitempty"`
	// Timeouts are those of the step and of the steps around it.
	Timeouts []*Timeout `json:"timeouts,omitempty"`
	// Shared is the length of the start of a Prompt's Text that other prompts are likely to have too, for a provider's cache.
	Shared int `json:"shared,omitempty"`
	// Splittable says that the task may end with [ErrTooLarge].
	Splittable bool `json:"splittable,omitempty"`
	// Worktree is where it works, or nil for the workspace itself.
	Worktree *Worktree `json:"worktree,omitempty"`

	Prompt    *Prompt    `json:"prompt,omitempty"`
	Command   *Command   `json:"command,omitempty"`
	Question  *Question  `json:"question,omitempty"`
	Action    *Action    `json:"action,omitempty"`
	Isolation *Isolation `json:"isolation,omitempty"`

	item *Item // as in a scope
}

// A Prompt is work for an agent. Its result is text, or a value of the Output shape.
type Prompt struct {
	Agent string `json:"agent,omitempty"` // its address
	Fork  bool   `json:"fork,omitempty"`
	// Attachments may name files, which then come with the text.
	Attachments []string   `json:"attachments,omitempty"`
	System      string     `json:"system,omitempty"`
	History     []Exchange `json:"history,omitempty"`
	Text        string     `json:"text"`
	Tools       []string   `json:"tools,omitempty"`
	Model       string     `json:"model,omitempty"`
	Effort      string     `json:"effort,omitempty"` // how hard the model should think, such as "low"
	MaxTurns    int        `json:"max_turns,omitempty"`
	At          string     `json:"at,omitempty"`
	Output      *Shape     `json:"output,omitempty"`
}

// A Shape is the type of a result or of an input. It has these methods:
//
//	String() string                  // as a skill writes it
//	Schema() json.RawMessage         // as a JSON Schema
//	IsBool() bool
//	Choices() []string               // all that a string may be, or nil
//	Parse(text string) (any, error)  // reads a value as a person types it
//	Conform(value any) (any, error)  // checks a value, and fills in its optional fields
type Shape = shape.Public

// An Exchange is what a step above adds to a conversation.
type Exchange struct {
	Step   string `json:"step"`
	Turn   bool   `json:"turn,omitempty"` // it was a turn of this conversation, with this Text
	Text   string `json:"text,omitempty"`
	Result any    `json:"result,omitempty"`
	Error  string `json:"error,omitempty"`
}

// A Command is a shell script. Its result is an object of code, stdout and stderr.
type Command struct {
	Source string   `json:"source"` // for people
	Script string   `json:"script"`
	Values []string `json:"values,omitempty"`
	// Dir is where it runs, from the workspace, and Env has the NAME=VALUE that it gets besides the usual ones.
	Dir string   `json:"dir,omitempty"`
	Env []string `json:"env,omitempty"`
	// Inline marks a command in a prompt's text, which needs a grant as a model's would.
	Inline bool `json:"inline,omitempty"`
}

// A Question is for the person. Its result is a value of the Output shape.
type Question struct {
	Text   string `json:"text"`
	Output *Shape `json:"output"`
}

// An Action is a call of a registered Go function.
type Action struct {
	Name string `json:"name"`
	With any    `json:"with"`

	code *ir.Action
}

// A Timeout bounds one attempt of a step. The tasks inside the step share it.
type Timeout struct {
	Path     string        `json:"path"`
	Duration time.Duration `json:"duration"`

	watch *stopwatch // the driver's
}

// A Runner does the prompts, commands, questions and isolations of a run, many at once. It returns soon after ctx ends.
type Runner interface {
	Run(ctx context.Context, job *Job) (any, error)
}

// An ActionRunner is a Runner that also has something to give to actions, such as the run's permissions.
type ActionRunner interface {
	Runner
	// ActionContext returns the context in which the job's action runs.
	ActionContext(ctx context.Context, job *Job) context.Context
}

// A Journal stands between a run and its tasks, so that it can keep their outcomes and replay them.
type Journal interface {
	// Admit is told of each task as it is handed out. Those of one plan come in order.
	Admit(task *Task)
	// Do returns the outcome of an admitted task, which do brings about.
	Do(ctx context.Context, job *Job, do func() (any, error)) (any, error)
}

// ErrPaused is wrapped by the error of a task that cannot go on without the person.
// Nothing more is started, and what is under way may finish.
var ErrPaused = errors.New("paused")

// ErrSkipped is the error of a task that was left undone on purpose. Its step counts as
// skipped, unless it is only an inline command.
var ErrSkipped = errors.New("skipped")

// A Shortfall is the error of a task that has an answer, but did not do all of its work. Its step is OK and
// has the Value, so later steps go on. The run is Partial, and failures(ID) lists the step, or the item around it.
// A Journal that keeps one gives it back whole, or else has the task done again.
type Shortfall struct {
	Value  any
	Reason string // for the person, with the cure
}

func (s *Shortfall) Error() string { return s.Reason }

// ErrTimeout is wrapped by the cause that ends the tasks of a step whose time is up.
var ErrTimeout = errors.New("timed out")

// Halts reports whether an error is Fatal or a pause, and so says nothing about its own task.
func Halts(err error) bool {
	_, fatal := errors.AsType[fatalError](err)
	return fatal || errors.Is(err, ErrPaused)
}

// Fatal marks an error that would fail every step alike. It ends the run at once,
// whatever on_error and retry say.
func Fatal(err error) error { return fatalError{err} }

type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

// A StepError is the failure of one step.
type StepError struct {
	Path string
	Err  error
}

func (e *StepError) Error() string {
	if e.Path == "" {
		return e.Err.Error()
	}
	return e.Path + ": " + e.Err.Error()
}

func (e *StepError) Unwrap() error { return e.Err }
