package timeline

import (
	"slices"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
)

// PersonRole marks a user's message that the person sent while the agent worked.
const PersonRole = "person"

// An Attempt is one try at a step. For a prompt it holds the conversation.
type Attempt struct {
	Agent    string           `json:"agent,omitempty"`
	Model    string           `json:"model,omitempty"`
	Effort   string           `json:"effort,omitempty"`
	Tools    []string         `json:"tools,omitempty"`
	Messages []engine.Message `json:"messages,omitempty"`
	Error    string           `json:"error,omitempty"`

	ended bool
}

// ModelAndEffort names the model, with the effort that was asked of it.
func (a *Attempt) ModelAndEffort() string {
	if a.Effort == "" {
		return a.Model
	}
	return a.Model + " (effort " + a.Effort + ")"
}

// attempt returns the attempt under way, and begins one if there is none.
func (s *Step) attempt() *Attempt {
	if n := len(s.Attempts); n == 0 || s.Attempts[n-1].ended {
		s.Attempts = append(s.Attempts, &Attempt{})
	}
	return s.Attempts[len(s.Attempts)-1]
}

func (s *Step) endAttempt(problem string) {
	a := s.attempt()
	a.Error, a.ended = problem, true
}

func (s *Step) addMessages(e engine.Event) {
	a := s.attempt()
	if e.Kind == engine.Prompted && e.Count == 1 {
		if a.Messages != nil { // another worker has taken over the task
			a.ended = true
			a = s.attempt()
		}
		a.Agent, a.Model, a.Effort, a.Tools = e.Agent, e.Model, e.Effort, e.Tools
	}
	a.Messages = append(a.Messages, e.Messages...)
}

// mergeAttempts drops each attempt that a later one only continued after a resume, and marks the person's messages.
func (s *Step) mergeAttempts() {
	var kept []*Attempt
	for _, a := range s.Attempts {
		if n := len(kept); n > 0 && a.continues(kept[n-1]) {
			kept = kept[:n-1]
		} else if n > 0 && a.Error == "" && a.Messages == nil && s.Kind == ir.Prompt {
			continue // it never left the queue
		}
		kept = append(kept, a)
	}
	s.Attempts = kept
	for _, a := range s.Attempts {
		prompt := slices.IndexFunc(a.Messages, func(m engine.Message) bool { return m.Role == "user" })
		for i, m := range a.Messages {
			if i > prompt && m.Role == "user" && slices.Contains(s.steered, m.Text) {
				a.Messages[i].Role = PersonRole
			}
		}
	}
}

// continues reports whether an attempt replays all of an earlier one that did not fail.
func (a *Attempt) continues(earlier *Attempt) bool {
	n := len(earlier.Messages)
	return earlier.Error == "" && n <= len(a.Messages) && slices.EqualFunc(earlier.Messages, a.Messages[:n], func(x, y engine.Message) bool {
		return x.Role == y.Role && x.Text == y.Text && slices.Equal(x.Calls, y.Calls)
	})
}
