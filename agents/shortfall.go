package agents

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/permission"
	"skillrun/internal/harness/replay"
	"skillrun/internal/lang/toolname"
	"skillrun/internal/text/lazy"
)

// failedCall starts what a model is told of a call that failed or was refused.
const failedCall = "Error: "

// blockedWrite matches the output of a command that failed as the system kept it from writing.
var blockedWrite = lazy.Regexp(`(?is)permission denied.*\(Exit code [1-9]\d*\.\)$`)

// A tally holds what an agent's tool calls mean for its answer. It is safe for concurrent use.
type tally struct {
	mu        sync.Mutex
	edited    bool                // an edit of its own, or of a delegate's, took effect
	ungranted *permission.Refusal // its first edit that lacked a grant
	delegate  int                 // the number of its first call whose delegate fell short
	reason    string              // why that one did
}

func (t *tally) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

func (t *tally) delegateFellShort(number int, reason string) {
	t.update(func() {
		if t.delegate == 0 || number < t.delegate {
			t.delegate, t.reason = number, reason
		}
	})
}

// tell counts what came of a call, and words a refusal for the model and for the person.
func (c *conversation) tell(call model.Call, output string, err error) (string, error) {
	edits := c.job.Writes && c.edits(call)
	refusal, refused := errors.AsType[*permission.Refusal](err)
	if !refused {
		failed := strings.HasPrefix(strings.TrimPrefix(output, replay.DoneBefore), failedCall) // a resume knows no more of a call
		if edits && err == nil && !failed {
			for w := c.worker; w != nil; w = w.caller {
				w.tally.update(func() { w.tally.edited = true })
			}
		}
		if c.isolated && c.job.Writes && blockedWrite().MatchString(output) {
			held := permission.Hold(permission.Request{Tool: call.Name}, whyIsolated)
			c.tally.update(func() { c.tally.ungranted = cmp.Or(c.tally.ungranted, held) })
		}
		return output, err
	}
	if edits && refusal.Grantable() {
		c.tally.update(func() { c.tally.ungranted = cmp.Or(c.tally.ungranted, refusal) })
	}
	c.warn(refusal.Notice())
	c.job.Emit(engine.Event{Kind: engine.Refused, Message: refusal.Notice(), Usage: engine.Usage{RefusedCalls: 1}})
	return failedCall + err.Error(), nil
}

// edits reports whether a call plainly means to change a file of the workspace.
func (c *conversation) edits(call model.Call) bool {
	bash, _ := parameters[struct{ Command string }]([]byte(call.Arguments)) // one that cannot be read is not run
	return slices.ContainsFunc(append([]string{call.Name}, toolname.Resolve(call.Name)...), func(name string) bool {
		return c.gate.Edits(permission.Request{Tool: name, Subject: bash.Command, Env: c.environment()}, c.scope)
	})
}

// conclude returns the agent's answer, as an engine.Shortfall if it is not all that was asked for.
func (c *conversation) conclude(value any, lastTurn, lostItems bool) (any, error) {
	who, reason := "the agent", c.tally.reason
	if c.caller != nil && c.agent.ID != "" { // its caller passes the reason on
		who += " " + c.agent.ID
	}
	switch turns := c.turns(); {
	case lastTurn && turns > 1 && len(c.tools) > 0: // otherwise its last turn took nothing from it
		c.Memory.Invalidate(c.job)
		reason = fmt.Sprintf("%s ran out of turns, and had to answer with what it had after %d; "+
			"raise the step's `max_turns` or the agent's `maxTurns`, or give it less to do", who, turns)
	case lostItems:
		c.Memory.Invalidate(c.job)
		reason = who + " dropped some of its answer when that was sent back for repair; " +
			"`skillrun show` has the earlier one, so try again, or use a model that keeps to the step's `output`"
	case c.tally.ungranted != nil && !c.tally.edited:
		// Its replies stay stored, so that a resume with the grant goes on from the refused call.
		reason = who + " made none of its edits: " + c.tally.ungranted.Notice()
	}
	if reason != "" {
		return nil, &engine.Shortfall{Value: value, Reason: reason}
	}
	return value, nil
}
