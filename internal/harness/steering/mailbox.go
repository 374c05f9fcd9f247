// Package steering takes the person's messages to the agents that are running.
//
// A message that Send accepts is stored, and reaches each of its recipients exactly once in a
// conversation: before its next model call, and at the same place when the conversation is replayed.
package steering

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"skillrun/internal/lang/ir"
)

// A Mailbox has the inboxes of one run. It is safe for concurrent use.
type Mailbox struct {
	mu    sync.Mutex
	store Store
	open  map[string]*Inbox // by path
}

// NewMailbox returns the mailbox of a run. Store is nil if the run is not stored.
func NewMailbox(store Store) *Mailbox {
	if store == nil {
		store = memoryStore{}
	}
	return &Mailbox{store: store, open: map[string]*Inbox{}}
}

// A Recipient is a running agent.
type Recipient struct {
	Path  string `json:"path"`
	Agent string `json:"agent"` // its id, or "" for a step that names no agent
}

// A Message is what the person has sent to an agent, with its place in the agent's conversation.
type Message struct {
	Text    string `json:"text"`
	Attempt int    `json:"attempt"`
	After   int    `json:"after"` // how many of the model's replies come before it
}

// A Store keeps a run's messages through a resume.
type Store interface {
	// Messages returns those that were kept for the agent at a path.
	Messages(path string) []Message
	// SaveMessages replaces the messages of some paths.
	SaveMessages(messages map[string][]Message) error
}

// ErrNobody is wrapped by the error of a message that no running agent was there to get.
var ErrNobody = errors.New("no agent is running")

// Running lists the agents that a message can reach, from the top of the skill down.
func (m *Mailbox) Running() []Recipient {
	m.mu.Lock()
	defer m.mu.Unlock()
	var running []Recipient
	for _, in := range m.inOrder() {
		running = append(running, in.Recipient)
	}
	return running
}

// Send gives a message to the running agents at or under any of the paths, and returns their
// paths. Each gets it before its next model call, and does not finish without it.
func (m *Mailbox) Send(paths []string, text string) (reached []string, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the message is empty")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	messages := map[string][]Message{}
	for _, in := range m.inOrder() {
		if slices.ContainsFunc(paths, func(path string) bool { return ir.Under(in.Path, path) }) {
			reached = append(reached, in.Path)
			messages[in.Path] = append(slices.Clip(in.messages), Message{text, in.attempt, in.next})
		}
	}
	if reached == nil {
		return nil, fmt.Errorf("%w at %s", ErrNobody, strings.Join(paths, ", "))
	}
	if err := m.store.SaveMessages(messages); err != nil {
		return nil, fmt.Errorf("the message cannot be stored: %w", err)
	}
	for path, all := range messages {
		m.open[path].messages = all
	}
	return reached, nil
}

func (m *Mailbox) inOrder() []*Inbox {
	return slices.SortedFunc(maps.Values(m.open), func(x, y *Inbox) int { return slices.Compare(x.order, y.order) })
}

// A memoryStore keeps messages for the retries of a run that is not stored. The mailbox's mutex guards it.
type memoryStore map[string][]Message

func (s memoryStore) Messages(path string) []Message { return s[path] }

func (s memoryStore) SaveMessages(messages map[string][]Message) error {
	maps.Copy(s, messages)
	return nil
}
