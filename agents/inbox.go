package agents

import (
	"errors"
	"fmt"
	"slices"

	"skillrun/engine"
	"skillrun/internal/model"
	"skillrun/internal/term"
)

// An inbox holds the letters of one conversation. Its mailbox's mutex guards it.
//
// A letter's place is kept with it, so a replay builds the same requests and finds their replies.
// It only ever moves up: no request goes to a model, and no agent finishes, while one is unread.
type inbox struct {
	Recipient
	mailbox *Mailbox
	order   []int
	attempt int

	letters []Letter // all that were sent to its path, to other attempts too
	read    int      // how many of them the conversation holds
	next    int      // the place of a letter that comes now
}

// errUnread holds back a request that lacks a letter.
var errUnread = errors.New("a message is waiting")

func (m *Mailbox) openInbox(job *engine.Job, agent string) *inbox {
	m.mu.Lock()
	defer m.mu.Unlock()
	in := &inbox{Recipient: Recipient{job.Path, agent}, mailbox: m, order: job.Order, attempt: job.Attempt, letters: m.post.Letters(job.Path)}
	m.open[job.Path] = in
	return in
}

// take returns the letters that are due after so many replies, or with all every unread one.
// They keep the order in which they were sent, and those to an earlier attempt are due at once.
func (in *inbox) take(replies int, all bool) []Letter {
	in.mailbox.mu.Lock()
	defer in.mailbox.mu.Unlock()
	early := func(l Letter) bool { return l.Attempt > in.attempt || l.Attempt == in.attempt && l.After > replies }
	due := in.letters[in.read:]
	for !all && len(due) > 0 && early(due[len(due)-1]) {
		due = due[:len(due)-1]
	}
	in.read, in.next = in.read+len(due), replies+1
	if slices.ContainsFunc(due, early) {
		for i, letter := range due {
			if early(letter) {
				due[i] = Letter{letter.Text, in.attempt, replies}
			}
		}
		_ = in.mailbox.post.Keep(map[string][]Letter{in.Path: in.letters}) // they are kept already, and a replay can move them again
	}
	return due
}

func (in *inbox) hasUnread() bool {
	in.mailbox.mu.Lock()
	defer in.mailbox.mu.Unlock()
	return in.read < len(in.letters)
}

// closeIfRead takes no more letters, unless one is waiting.
func (in *inbox) closeIfRead() bool {
	in.mailbox.mu.Lock()
	defer in.mailbox.mu.Unlock()
	if in.read < len(in.letters) {
		return false
	}
	delete(in.mailbox.open, in.Path)
	return true
}

// close takes no more letters, and returns those that are unread.
func (in *inbox) close() []Letter {
	in.mailbox.mu.Lock()
	defer in.mailbox.mu.Unlock()
	delete(in.mailbox.open, in.Path)
	return in.letters[in.read:]
}

// readMail adds the letters that are due to the conversation, or with all every unread one.
func (c *conversation) readMail(all bool) {
	for _, letter := range c.inbox.take(c.replies, all) {
		c.messages, c.steered = append(c.messages, user(letter.Text)), true
		c.job.Emit(engine.Event{Kind: engine.Steered, Message: letter.Text})
	}
}

// closeMail tells the person of each letter that the agent ended without.
func (c *conversation) closeMail() {
	for _, letter := range c.inbox.close() {
		c.warn(fmt.Sprintf("%s stopped before it got the message %q; it gets it if it is retried or resumed",
			c.job.Path, term.Shorten(term.Line(letter.Text), longestTitle)))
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
