package agents

import (
	"errors"
	"fmt"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/text/term"
)

// errUnread holds back a request that lacks a letter.
var errUnread = errors.New("a message is waiting")

// readMail adds the letters that are due to the conversation, or with all every unread one.
func (c *conversation) readMail(all bool) {
	for _, letter := range c.inbox.Take(c.replies, all) {
		c.messages = append(c.messages, user(letter.Text))
		c.steered = true
		c.job.Emit(engine.Event{Kind: engine.Steered, Message: letter.Text})
	}
}

// closeMail tells the person of each letter that the agent ended without.
func (c *conversation) closeMail() {
	for _, letter := range c.inbox.Close() {
		c.job.Emit(engine.Event{Kind: engine.Warned, Message: fmt.Sprintf(
			"the agent stopped before it got the message %q; a retry or a resume delivers it", term.Shorten(term.Line(letter.Text), longestTitle))})
	}
}

// alternating joins the user messages that follow each other, which some chat templates refuse.
func alternating(messages []model.Message) []model.Message {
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
