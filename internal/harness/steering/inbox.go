package steering

import (
	"slices"

	"skillrun/engine"
)

// An Inbox holds the letters of one conversation. Its box's mutex guards it.
//
// A letter's place is kept with it, so a replay builds the same requests and finds their replies.
// It only ever moves up: no request goes to a model, and no agent finishes, while one is unread.
type Inbox struct {
	Recipient
	box     *Box
	order   []int
	attempt int

	letters []Letter // all that were sent to its path, to other attempts too
	read    int      // how many of them the conversation holds
	next    int      // the place of a letter that comes now
}

// Open makes the agent of a job a recipient, until its inbox is closed.
func (b *Box) Open(job *engine.Job, agent string) *Inbox {
	b.mu.Lock()
	defer b.mu.Unlock()
	in := &Inbox{Recipient: Recipient{job.Path, agent}, box: b, order: job.Order, attempt: job.Attempt, letters: b.post.Letters(job.Path)}
	b.open[job.Path] = in
	return in
}

// Take returns the letters that are due after so many replies, or with all every unread one.
// They keep the order in which they were sent, and those to an earlier attempt are due at once.
func (in *Inbox) Take(replies int, all bool) []Letter {
	in.box.mu.Lock()
	defer in.box.mu.Unlock()
	early := func(l Letter) bool { return l.Attempt > in.attempt || l.Attempt == in.attempt && l.After > replies }
	due := in.letters[in.read:]
	for !all && len(due) > 0 && early(due[len(due)-1]) {
		due = due[:len(due)-1]
	}
	in.read += len(due)
	in.next = replies + 1
	if slices.ContainsFunc(due, early) {
		for i, letter := range due {
			if early(letter) {
				due[i] = Letter{letter.Text, in.attempt, replies}
			}
		}
		_ = in.box.post.Keep(map[string][]Letter{in.Path: in.letters}) // they are kept already, and a replay can move them again
	}
	return due
}

// HasUnread reports whether a letter is waiting.
func (in *Inbox) HasUnread() bool {
	in.box.mu.Lock()
	defer in.box.mu.Unlock()
	return in.read < len(in.letters)
}

// CloseIfRead takes no more letters, unless one is waiting.
func (in *Inbox) CloseIfRead() bool {
	in.box.mu.Lock()
	defer in.box.mu.Unlock()
	if in.read < len(in.letters) {
		return false
	}
	delete(in.box.open, in.Path)
	return true
}

// Close takes no more letters, and returns those that are unread.
func (in *Inbox) Close() []Letter {
	in.box.mu.Lock()
	defer in.box.mu.Unlock()
	delete(in.box.open, in.Path)
	return in.letters[in.read:]
}
