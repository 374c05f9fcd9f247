package cli

import (
	"context"
	"fmt"
	"os"

	"skillrun/engine"
	"skillrun/internal/view/live"
	"skillrun/planner"
)

// hasView reports whether progress is shown in the live view, and not as plain lines.
func (inv *invocation) hasView() bool {
	return !inv.flags.Bool("quiet") && live.Possible(inv.in, inv.err)
}

// openView leads stderr and the person's answers through the live view, if there is to be one.
// A signal closes it at once, so that a second one finds the terminal restored.
func (s *sitting) openView(ctx context.Context) (closeView func()) {
	if s.person.view != nil || !s.hasView() {
		return func() {}
	}
	view := live.New(s.in.(*os.File), s.err.(*os.File))
	s.err, s.person.err, s.person.view = view, view, view
	context.AfterFunc(ctx, view.Close)
	return view.Close
}

// watch shows a plan in the live view, where Ctrl-C ends the context that it returns. End returns the steps that ran.
func (s *sitting) watch(ctx context.Context, plan *planner.Plan) (_ context.Context, show func(engine.Event), end func() (steps string)) {
	if s.person.view == nil {
		return ctx, func(engine.Event) {}, func() string { return "" }
	}
	return s.person.view.Watch(ctx, live.Run{Plan: plan, Mail: s.mail, Abort: func() {
		if s.stored != nil {
			fmt.Fprintln(s.err, "To go on: "+s.resumeLine())
		}
		os.Exit(exitCodes[engine.Interrupted])
	}})
}
