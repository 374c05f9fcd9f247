package run

import (
	"context"
	"errors"
	"os"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/planner"
)

// A Chat is a series of turns, each a session with one agent. The turns share a scratch folder and
// one runner, and with it the budget and the grants. They are not stored, and so never cached.
type Chat struct {
	request Request
	runner  *agents.Runner
	scratch string
}

// NewChat returns a chat with the model, limits and rules of a request. It must be closed.
func NewChat(r Request, o Options) (c *Chat, err error) {
	c = &Chat{request: r}
	if c.runner, err = newUncheckedRunner(r, o); err != nil {
		return nil, err
	}
	c.scratch, err = temporaryScratch()
	return c, err
}

// Check refuses an agent that could not answer, as for lack of a model.
func (c *Chat) Check(agent *planner.Plan) error {
	return c.request.explain(c.runner.Check(agent, nil), "a chat")
}

// Turn returns the session in which an agent answers a text, after the conversation so far.
// It has a mailbox of its own, so that a message to one turn does not reach the next.
func (c *Chat) Turn(agent *planner.Plan, text string, history []engine.Exchange) *Session {
	r := c.request
	r.Target, r.Arguments, r.Inputs = &Target{Workspace: r.Target.Workspace, Plan: agent}, text, nil
	runner := turnRunner{c.runner, ir.Root(agent).Steps[0].ID, history}
	return &Session{Request: r, Options: Options{Executor: &local{runner: runner, scratch: c.scratch}}}
}

// Close ends what the turns have started, and removes their scratch folder.
func (c *Chat) Close() error { return errors.Join(c.runner.Close(), os.RemoveAll(c.scratch)) }

// A turnRunner gives the prompt at a path the conversation so far.
type turnRunner struct {
	engine.Runner
	path    string
	history []engine.Exchange
}

func (r turnRunner) Run(ctx context.Context, job *engine.Job) (any, error) {
	if job.Path == r.path {
		job.Prompt.History = r.history
	}
	return r.Runner.Run(ctx, job)
}

// Close leaves the chat's runner open for the next turn.
func (turnRunner) Close() error { return nil }
