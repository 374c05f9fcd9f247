package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/term"
	"skillrun/internal/view/live"
	"skillrun/internal/view/report"
)

// turn has the agent answer a message.
func (c *chat) turn(ctx context.Context, text string) error {
	c.turns++
	s := &userSession{app: c.app, Session: c.Turn(c.plan, text, c.histories[c.agent.Address()])}
	path := ir.Root(c.plan).Steps[0].ID
	var writes []string // the turn's calls that may have changed something
	progress := report.NewProgress(c.prompter, term.StyleFor(c.err), true)
	progress.PathPrefix, progress.HideWaits = path, c.opts.quiet || c.prompter.view != nil
	ctx, show, end := s.watch(ctx)
	result, err := s.Run(ctx, func(e engine.Event) {
		show(e)
		progress.Observe(e)
		if e.Kind == engine.ToolCalled && slices.ContainsFunc(append(toolname.Resolve(e.Title), e.Title), toolname.Writes) {
			writes = append(writes, "\n- "+e.Title+" "+live.Subject(e.Message))
		}
		switch {
		case e.Kind == engine.ModelCalled, e.Kind == engine.Refused:
			c.total.Observe(e)
		case e.Kind == engine.Steered && e.Path != path:
			c.notice("» " + e.Path + " got your message")
		case e.Path != path:
		case e.Kind == engine.ToolCalled:
			c.notice("· " + e.Title + " " + live.Subject(e.Message))
		case e.Kind == engine.Steered:
			text += "\n\n" + e.Message
		}
	})
	end()
	if err != nil {
		return err
	}
	progress.Close(result.Result)
	remember := func(answer any) { c.remember(engine.Exchange{Step: path, Turn: true, Text: text, Result: answer}) }
	writesNote := ""
	if writes != nil {
		writesNote = "\n[It had begun these calls, which may have taken effect:]" + strings.Join(writes, "")
	}
	switch result.Status {
	case engine.OK, engine.Partial:
		remember(result.Value)
		if err := c.printAnswer(shape.Text(result.Value)); err != nil || result.Status == engine.OK {
			return err
		}
	case engine.Interrupted: // its tools may have changed something by now
		remember("[The person stopped this turn before its end.]" + writesNote)
		c.notice("Stopped.")
	default:
		if writesNote != "" {
			remember("[This turn did not come to its end.]" + writesNote)
		}
	}
	return exitError{code: exitCodes[result.Status]}
}

func (c *chat) remember(e engine.Exchange) {
	c.histories[c.agent.Address()] = append(c.histories[c.agent.Address()], e)
}

func (c *chat) printAnswer(text string) error {
	text = strings.TrimRight(term.Clean(text), "\n")
	if style := term.StyleFor(c.out); style.Width > 0 {
		text = "\n" + style.Wrap(text, "")
	}
	if _, err := fmt.Fprintln(c.out, text); err != nil {
		return failure(fmt.Errorf("cannot write the answer: %w", err))
	}
	return nil
}
