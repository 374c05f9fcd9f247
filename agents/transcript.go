package agents

import (
	"errors"
	"fmt"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/client"
	"skillrun/internal/text/plaintext"
)

// recordRequest adds to the transcript the messages that the last request did not hold. Every message passes here
// on its way to the model, so this is also where bytes that JSON cannot carry are replaced with escapes.
func (s *session) recordRequest(added []model.Message, tools []model.Tool) {
	for i := range added {
		added[i].Content = plaintext.Escape(added[i].Content)
	}
	s.requests++
	event := engine.Event{Kind: engine.Prompted, Count: s.requests, Messages: transcribe(added...)}
	if s.requests == 1 {
		event.Agent, event.Model, event.Effort = s.agent.ID, s.choice.Endpoint.Model, s.choice.Effort
		for _, tool := range tools {
			event.Tools = append(event.Tools, tool.Name)
		}
	}
	s.job.Emit(event)
}

// recordReply adds a model call to the transcript, with its usage. A call that failed counts if it was paid for.
func (s *session) recordReply(reply model.Reply, err error) {
	counted := reply.Usage != (model.Usage{})
	if err != nil && !counted && !errors.Is(err, model.ErrUnusable) {
		return
	}
	event := engine.Event{Kind: engine.ModelCalled, Usage: engine.Usage{
		Calls: 1, InputTokens: reply.Usage.InputTokens, OutputTokens: reply.Usage.OutputTokens,
		CachedTokens: reply.Usage.CachedTokens, CacheWriteTokens: reply.Usage.CacheWriteTokens,
	}}
	if b := s.config.Budget; !counted && (b.Tokens > 0 || b.Cost > 0) {
		s.warn(fmt.Sprintf("the model %s reports no tokens, so --max-tokens and --max-cost cannot hold it back; use --max-calls", s.choice.Endpoint))
	} else if counted && s.choice.Price.Known {
		event.Usage.PricedCalls, event.Usage.Cost = 1, s.choice.Price.Of(reply.Usage)
	}
	if err == nil {
		event.Messages = transcribe(reply.Message)
	}
	s.job.Emit(event)
}

// recordWait says what holds the agent's request up.
func (s *session) recordWait(w client.Wait) {
	s.job.Emit(engine.Event{Kind: engine.Waiting, Title: w.Summary, Message: w.Detail})
}

func transcribe(messages ...model.Message) []engine.Message {
	transcript := make([]engine.Message, len(messages))
	for i, m := range messages {
		transcript[i] = engine.Message{Role: m.Role, Text: m.Content, CallID: m.CallID}
		for _, call := range m.Calls {
			transcript[i].Calls = append(transcript[i].Calls, engine.ToolCall{ID: call.ID, Tool: call.Name, Arguments: call.Arguments})
		}
	}
	return transcript
}
