package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/harness/replay"
	"skillrun/internal/harness/steering"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/term"
	"skillrun/internal/view/live"
	"skillrun/internal/view/report"
	"skillrun/planner"
	"skillrun/skill"
)

func (c *chat) planFor(agent *skill.Agent) *planner.Plan {
	return planner.CompileAgent(agent, nil, c.workspace.library, nil)
}

// turn has the agent answer a message.
func (c *chat) turn(ctx context.Context, text string) error {
	c.turns++
	c.mail = steering.NewMailbox(nil) // so that a message to one turn does not reach the next
	plan := c.planFor(c.agent)
	path, said := ir.Root(plan).Steps[0].ID, text
	var writes []string // the turn's calls that may have changed something
	progress := report.NewProgress(c.person, term.StyleFor(c.err), true)
	progress.LeaveOutPath(path)
	ctx, show, end := c.watch(ctx, plan)
	result, err := engine.Run(ctx, plan, engine.Options{
		Arguments: text, Concurrency: c.request.Concurrency, Scratch: c.scratch, Journal: replay.Unstored{Mailbox: c.mail},
		Runner: remembering{c.runner, path, c.histories[c.agent.Address()]},
		Observe: func(e engine.Event) {
			show(e)
			progress.Observe(e)
			if e.Kind == engine.ToolCalled && slices.ContainsFunc(append(toolname.Resolve(e.Title), e.Title), toolname.Writes) {
				writes = append(writes, "\n- "+e.Title+" "+live.Subject(e.Message))
			}
			switch {
			case e.Kind == engine.ModelCalled, e.Kind == engine.Refused:
				c.total.Observe(e)
			case e.Kind == engine.Steered && e.Path != path:
				c.remark("» " + e.Path + " got your message")
			case e.Path != path:
			case e.Kind == engine.ToolCalled:
				c.remark("· " + e.Title + " " + live.Subject(e.Message))
			case e.Kind == engine.Steered:
				said += "\n\n" + e.Message
			}
		},
	})
	end()
	if err != nil {
		return err
	}
	progress.Close(result)
	began := ""
	if writes != nil {
		began = "\n[It had begun these calls, which may have taken effect:]" + strings.Join(writes, "")
	}
	switch result.Status {
	case engine.OK, engine.Partial:
		c.remember(engine.Exchange{Step: path, Turn: true, Text: said, Result: result.Value})
		if err := c.answer(shape.Text(result.Value)); err != nil || result.Status == engine.OK {
			return err
		}
	case engine.Interrupted: // its tools may have changed something by now
		c.remember(engine.Exchange{Step: path, Turn: true, Text: said, Result: "[The person stopped this turn before its end.]" + began})
		c.remark("Stopped.")
	default:
		if began != "" {
			c.remember(engine.Exchange{Step: path, Turn: true, Text: said, Result: "[This turn did not come to its end.]" + began})
		}
	}
	return exitError{code: exitCodes[result.Status]}
}

func (c *chat) remember(e engine.Exchange) {
	c.histories[c.agent.Address()] = append(c.histories[c.agent.Address()], e)
}

func (c *chat) answer(text string) error {
	text = strings.TrimRight(term.Clean(text), "\n")
	if style := term.StyleFor(c.out); style.Width > 0 {
		text = "\n" + style.Wrap(text, "")
	}
	if _, err := fmt.Fprintln(c.out, text); err != nil {
		return failure(fmt.Errorf("cannot write the answer: %w", err))
	}
	return nil
}

// remembering gives the prompt at a path the conversation so far.
type remembering struct {
	engine.Runner
	path    string
	history []engine.Exchange
}

func (r remembering) Run(ctx context.Context, job *engine.Job) (any, error) {
	if job.Path == r.path {
		job.Prompt.History = r.history
	}
	return r.Runner.Run(ctx, job)
}
