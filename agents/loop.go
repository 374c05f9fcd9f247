package agents

import (
	"context"
	"slices"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/client"
)

// A conversation is our own backend. It keeps the messages of one session, and asks an endpoint for each reply.
type conversation struct {
	session  *session
	client   *client.Client
	messages []model.Message

	recorded    int  // how many of the messages are in the transcript
	inputTokens int  // of the last request, or 0
	interjected bool // a user message was added out of turn, so two may follow each other
}

func (c *conversation) run(ctx context.Context, s *session, opening []model.Message) error {
	c.session, c.messages = s, opening
	for !s.accepted {
		reply, err := c.next(ctx, s.offeredTools())
		if err != nil {
			return err
		}
		submissions := s.spec.submissions(reply)
		calls := slices.DeleteFunc(slices.Clone(reply.Calls), s.spec.isSubmission)
		results, err := s.callTools(ctx, calls)
		if err != nil {
			return err
		}
		c.messages = append(c.messages, results...)

		conclude := s.submit
		if len(calls) > 0 && len(submissions) == 0 {
			conclude = s.endTurn
		}
		feedback, err := conclude(reply)
		if err != nil {
			return err
		}
		if feedback != "" && len(submissions) == 0 {
			c.messages = append(c.messages, userMessage(feedback))
		}
		c.messages = append(c.messages, toolResults(submissions, feedback)...)
	}
	return nil
}

// joinUserMessages joins the user messages that follow each other, which some chat templates refuse.
func joinUserMessages(messages []model.Message) []model.Message {
	var joined []model.Message
	for _, m := range messages {
		if last := len(joined) - 1; last >= 0 && m.Role == model.RoleUser && joined[last].Role == model.RoleUser {
			joined[last].Content = paragraphs(joined[last].Content, m.Content)
		} else {
			joined = append(joined, m)
		}
	}
	return joined
}

const droppedOutput = "[This output was dropped to make room. Ask again for just the part that you still need.]"

// dropOldOutput blanks the older half of the tool output, and reports whether there was any.
func dropOldOutput(messages []model.Message) bool {
	droppable := func(m model.Message) bool { return m.Role == model.RoleTool && len(m.Content) > len(droppedOutput) }
	total := 0
	for _, m := range messages {
		if droppable(m) {
			total += len(m.Content)
		}
	}
	for i, freed := 0, 0; freed*2 < total; i++ {
		if droppable(messages[i]) {
			freed += len(messages[i].Content)
			messages[i].Content = droppedOutput
		}
	}
	return total > 0
}
