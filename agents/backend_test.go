package agents

import (
	"context"
	"slices"
	"strings"
	"testing"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/lang/shape"
)

// A program is a backend that uses nothing of our loop. It makes fixed calls, and keeps what it is told.
type program struct {
	calls []model.Call
	told  []string
}

func (p *program) run(ctx context.Context, s *session, opening []model.Message) error {
	s.recordRequest(opening, s.offeredTools())
	for _, call := range p.calls {
		release, err := s.newSlot()(ctx)
		if err != nil {
			return err
		}
		reply := model.Message{Role: model.RoleAssistant, Calls: []model.Call{call}}
		release(false, model.Usage{})
		s.recordReply(model.Reply{Message: reply}, nil)

		conclude := s.submit
		if call.Name != submitResult {
			results, err := s.callTools(ctx, reply.Calls)
			if err != nil {
				return err
			}
			p.told, conclude = append(p.told, results[0].Content), s.endTurn
		}
		if feedback, err := conclude(reply); err != nil {
			return err
		} else if feedback != "" {
			p.told = append(p.told, feedback)
		}
	}
	return nil
}

func TestAnotherBackendIsHeldToTheSameRules(t *testing.T) {
	calls := []model.Call{
		{Name: "Write", Arguments: `{"file_path": "a", "content": "seven"}`},
		{Name: "Read", Arguments: `{"file_path": "a"}`},
		{Name: submitResult, Arguments: `{"count": "seven"}`},
		{Name: submitResult, Arguments: `{"count": 7}`},
	}
	granted := []string{"Edit(a)"}
	for name, tt := range map[string]struct {
		config Config
		calls  int
		status engine.Status
		told   []string
	}{
		"with a grant":      {Config{Allow: granted}, 4, engine.OK, []string{"a", "seven", "That was not accepted"}},
		"without a grant":   {Config{}, 4, engine.Partial, []string{"Write(a) is not permitted", "Error: ", "That was not accepted"}},
		"over the budget":   {Config{Allow: granted, Budget: Budget{Calls: 2}}, 4, engine.Paused, []string{"a", "seven"}},
		"without an answer": {Config{Allow: granted}, 3, engine.Failed, []string{"a", "seven", "That was not accepted"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := &program{calls: calls[:tt.calls]}
			tt.config.Model = "scripted"
			result := run(t, step("tools: [Read, Write]\noutput: {count: int}"), tt.config, nil, done, func(r *Runner) {
				r.backendFor = func(model.Endpoint) backend { return p }
			})
			if result.Status != tt.status || !slices.EqualFunc(p.told, tt.told, strings.Contains) {
				t.Fatalf("the run is %s with %v, and the backend was told %q", result.Status, result.Err, p.told)
			}
			answered := tt.status == engine.OK || tt.status == engine.Partial
			if got := shape.Text(result.Value); answered && (got != `{"count":7}` || result.Usage.Calls != 4) {
				t.Errorf("the result is %s, after %d calls", got, result.Usage.Calls)
			}
		})
	}
}
