package agents

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"skillrun/internal/harness/model"
	"skillrun/internal/lang/shape"
)

const (
	defaultTurns = 50
	mostRepairs  = 3
)

func (c *conversation) turns() int { return cmp.Or(c.prompt.MaxTurns, defaultTurns) }

// run is the agent loop. A repair is no turn, so an answer on the last turn can still be mended.
// Nor is an answer that crossed with a message from the person: the agent does not end with one unread.
func (c *conversation) run(ctx context.Context) (any, error) {
	turns, form := c.turns(), formOf(shape.Behind(c.prompt.Output))
	var rejected []model.Message
	var said aside
	for turn := 1; ; {
		offered := form.tools()
		if turn < turns {
			offered = append(c.offers(), offered...)
		}
		reply, err := c.next(ctx, offered)
		if err != nil {
			return nil, err
		}

		work := slices.DeleteFunc(slices.Clone(reply.Calls), form.submits)
		answered := len(work) < len(reply.Calls) || len(work) == 0
		if turn == turns && !answered && c.inbox.CloseIfRead() {
			return nil, unusable{fmt.Errorf("the agent still had no answer after %d turns; raise `max_turns`, or give it less to do", turns)}
		}
		if turn == turns {
			c.refuse(work, "No turns are left for tools.")
		} else if results, err := c.callTools(ctx, work); err != nil {
			return nil, err
		} else {
			c.messages = append(c.messages, results...)
		}

		if !answered {
			said.note(reply)
			turn = min(turn+1, turns)
			if turn == turns {
				c.messages = append(c.messages, user(form.lastCall()))
			}
			continue
		}
		value, problem := form.read(reply, c.toolNames())
		text, _ := value.(string)
		if form.output == nil && !said.mayHoldAnswer() && pointer().MatchString(text) {
			problem = errPointer
		}
		switch isText := form.output == nil && problem == nil; {
		case isText && !said.asked && said.outweighs(text):
			said.asked = true
			c.sendBack(reply, form, wholeAnswer)
		case problem == nil && c.inbox.CloseIfRead():
			if isText {
				value = said.settle(text)
			}
			return c.conclude(value, turn == turns, form.lostItems(rejected, value, c.toolNames()))
		case problem == nil:
			rejected, said = nil, aside{} // the person may ask for less
			c.sendBack(reply, form, form.again())
		case len(rejected) >= mostRepairs && c.inbox.CloseIfRead():
			return nil, unusable{fmt.Errorf("the agent's answer was still unusable after %d repairs: %w", mostRepairs, problem)}
		default:
			rejected = append(rejected, reply)
			c.sendBack(reply, form, form.repair(problem))
		}
	}
}

func (c *conversation) toolNames() (names []string) {
	for _, t := range c.tools {
		names = append(names, t.Name)
	}
	return names
}

// sendBack tells the agent why its answer was not taken.
func (c *conversation) sendBack(answer model.Message, form form, reason string) {
	if len(answer.Calls) == 0 {
		c.messages = append(c.messages, user(reason))
	}
	c.refuse(form.submissions(answer), reason)
}

func (c *conversation) refuse(calls []model.Call, reason string) {
	for _, call := range calls {
		c.messages = append(c.messages, model.Message{Role: model.RoleTool, CallID: call.ID, Content: reason})
	}
}
