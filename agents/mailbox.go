package agents

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A Mailbox takes the person's messages to the agents that are running. Its zero value is
// ready for use, and it is safe for concurrent use.
type Mailbox struct {
	mu   sync.Mutex
	post Post              // of the run
	open map[string]*inbox // by path
}

// A Recipient is a running agent.
type Recipient struct {
	Path  string `json:"path"`
	Agent string `json:"agent"` // its id, or "" for a step that names no agent
}

// A Letter is a message to an agent, with its place in the agent's conversation.
type Letter struct {
	Text    string `json:"text"`
	Attempt int    `json:"attempt"`
	After   int    `json:"after"` // so many of the model's replies come before it
}

// A Post keeps a run's letters. A Memory that is also a Post makes them last through a resume.
type Post interface {
	// Letters returns those that were kept for the agent at a path.
	Letters(path string) []Letter
	// Keep replaces the letters of some paths.
	Keep(letters map[string][]Letter) error
	// Serve lets other processes use the mailbox, until stop is called.
	Serve(*Mailbox) (stop func())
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
	letters := map[string][]Letter{}
	for _, in := range m.inOrder() {
		if slices.ContainsFunc(paths, func(path string) bool { return Under(in.Path, path) }) {
			reached = append(reached, in.Path)
			letters[in.Path] = append(slices.Clip(in.letters), Letter{text, in.attempt, in.next})
		}
	}
	if reached == nil {
		return nil, fmt.Errorf("%w at %s", ErrNobody, strings.Join(paths, ", "))
	}
	if err := m.post.Keep(letters); err != nil {
		return nil, fmt.Errorf("the message cannot be stored: %w", err)
	}
	for path, all := range letters {
		m.open[path].letters = all
	}
	return reached, nil
}

func (m *Mailbox) inOrder() []*inbox {
	return slices.SortedFunc(maps.Values(m.open), func(a, b *inbox) int { return slices.Compare(a.order, b.order) })
}

// Under reports whether a path is that of a step, or of one of its items, rounds, steps or delegates.
func Under(path, step string) bool {
	rest, ok := strings.CutPrefix(path, step)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], ".[#/"))
}

// serve makes the mailbox that of a run.
func (m *Mailbox) serve(memory Memory) (stop func()) {
	post, ok := memory.(Post)
	if !ok {
		post = localPost{}
	}
	m.mu.Lock()
	m.post, m.open = post, map[string]*inbox{}
	m.mu.Unlock()
	return post.Serve(m)
}

// A localPost keeps letters for the retries of a run that is not stored. The mailbox's mutex guards it.
type localPost map[string][]Letter

func (p localPost) Letters(path string) []Letter { return p[path] }

func (p localPost) Keep(letters map[string][]Letter) error {
	maps.Copy(p, letters)
	return nil
}

func (localPost) Serve(*Mailbox) func() { return func() {} }
