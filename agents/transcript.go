package agents

import (
	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/text/plaintext"
)

// announce tells the run what the next request holds that the last one did not. Every message passes
// here on its way to the model, so this is where bytes that JSON cannot carry become escapes.
func (c *conversation) announce(tools []model.Tool) {
	for i := c.announced; i < len(c.messages); i++ {
		c.messages[i].Content = plaintext.Escape(c.messages[i].Content)
	}
	c.requests++
	event := engine.Event{Kind: engine.Prompted, Count: c.requests, Messages: transcribe(c.messages[c.announced:]...)}
	if c.requests == 1 {
		event.Agent, event.Model = c.agent.ID, c.choice.Endpoint.Model
		for _, tool := range tools {
			event.Tools = append(event.Tools, tool.Name)
		}
	}
	c.announced = len(c.messages)
	c.job.Emit(event)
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
