package steering

import (
	"slices"

	"skillrun/engine"
)

// An Inbox holds the messages of one conversation. Its mailbox's mutex guards it.
//
// Each message is stored with its position in the conversation, so a replay builds the same requests and finds their replies.
// A message can move to an earlier position, never to a later one: no request goes to a model, and no agent finishes, while one is unread.
type Inbox struct {
	Recipient
	mailbox *Mailbox
	order   []int
	attempt int

	messages []Message // all that were sent to its path, to other attempts too
	read     int       // how many of them the conversation holds
	next     int       // the place of a message that comes now
}

// Open makes the agent of a job a recipient, until its inbox is closed.
func (m *Mailbox) Open(job *engine.Job, agent string) *Inbox {
	m.mu.Lock()
	defer m.mu.Unlock()
	in := &Inbox{Recipient: Recipient{job.Path, agent}, mailbox: m, order: job.Order, attempt: job.Attempt, messages: m.store.Messages(job.Path)}
	m.open[job.Path] = in
	return in
}

// Take returns the messages that are due after a number of replies, or every unread one if all is set.
// They keep the order in which they were sent, and those to an earlier attempt are due at once.
func (in *Inbox) Take(replies int, all bool) []Message {
	in.mailbox.mu.Lock()
	defer in.mailbox.mu.Unlock()
	early := func(m Message) bool { return m.Attempt > in.attempt || m.Attempt == in.attempt && m.After > replies }
	due := in.messages[in.read:]
	for !all && len(due) > 0 && early(due[len(due)-1]) {
		due = due[:len(due)-1]
	}
	in.read += len(due)
	in.next = replies + 1
	if slices.ContainsFunc(due, early) {
		for i, message := range due {
			if early(message) {
				due[i] = Message{message.Text, in.attempt, replies}
			}
		}
		_ = in.mailbox.store.SaveMessages(map[string][]Message{in.Path: in.messages}) // they are kept already, and a replay can move them again
	}
	return due
}

// HasUnread reports whether a message is waiting.
func (in *Inbox) HasUnread() bool {
	in.mailbox.mu.Lock()
	defer in.mailbox.mu.Unlock()
	return in.read < len(in.messages)
}

// CloseIfRead closes the inbox unless a message is waiting, and reports whether it did.
func (in *Inbox) CloseIfRead() bool {
	in.mailbox.mu.Lock()
	defer in.mailbox.mu.Unlock()
	if in.read < len(in.messages) {
		return false
	}
	delete(in.mailbox.open, in.Path)
	return true
}

// Close closes the inbox, and returns the unread messages.
func (in *Inbox) Close() []Message {
	in.mailbox.mu.Lock()
	defer in.mailbox.mu.Unlock()
	delete(in.mailbox.open, in.Path)
	return in.messages[in.read:]
}
