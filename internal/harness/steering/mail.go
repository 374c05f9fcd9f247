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
)

// A Box has the inboxes of one run. It is safe for concurrent use.
type Box struct {
	mu   sync.Mutex
	post Post
	open map[string]*Inbox // by path
}

// NewBox returns the box of a run. Post is nil if the run is not stored.
func NewBox(post Post) *Box {
	if post == nil {
		post = localPost{}
	}
	return &Box{post: post, open: map[string]*Inbox{}}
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

// A Post keeps a run's letters through a resume.
type Post interface {
	// Letters returns those that were kept for the agent at a path.
	Letters(path string) []Letter
	// Keep replaces the letters of some paths.
	Keep(letters map[string][]Letter) error
}

// ErrNobody is wrapped by the error of a message that no running agent was there to get.
var ErrNobody = errors.New("no agent is running")

// Running lists the agents that a message can reach, from the top of the skill down.
func (b *Box) Running() []Recipient {
	b.mu.Lock()
	defer b.mu.Unlock()
	var running []Recipient
	for _, in := range b.inOrder() {
		running = append(running, in.Recipient)
	}
	return running
}

// Send gives a message to the running agents at or under any of the paths, and returns their
// paths. Each gets it before its next model call, and does not finish without it.
func (b *Box) Send(paths []string, text string) (reached []string, err error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("the message is empty")
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	letters := map[string][]Letter{}
	for _, in := range b.inOrder() {
		if slices.ContainsFunc(paths, func(path string) bool { return Under(in.Path, path) }) {
			reached = append(reached, in.Path)
			letters[in.Path] = append(slices.Clip(in.letters), Letter{text, in.attempt, in.next})
		}
	}
	if reached == nil {
		return nil, fmt.Errorf("%w at %s", ErrNobody, strings.Join(paths, ", "))
	}
	if err := b.post.Keep(letters); err != nil {
		return nil, fmt.Errorf("the message cannot be stored: %w", err)
	}
	for path, all := range letters {
		b.open[path].letters = all
	}
	return reached, nil
}

func (b *Box) inOrder() []*Inbox {
	return slices.SortedFunc(maps.Values(b.open), func(x, y *Inbox) int { return slices.Compare(x.order, y.order) })
}

// Under reports whether a path is that of a step, or of one of its items, rounds, steps or delegates.
func Under(path, step string) bool {
	rest, ok := strings.CutPrefix(path, step)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], ".[#/"))
}

// A localPost keeps letters for the retries of a run that is not stored. The box's mutex guards it.
type localPost map[string][]Letter

func (p localPost) Letters(path string) []Letter { return p[path] }

func (p localPost) Keep(letters map[string][]Letter) error {
	maps.Copy(p, letters)
	return nil
}
