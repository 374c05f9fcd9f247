package client

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"

	"skillrun/internal/harness/model"
)

const (
	thoughtItem = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"opaque"}`
	textItem    = `{"type":"message","id":"msg_1","role":"assistant","phase":"final_answer","content":[{"type":"output_text","text":"hello"}]}`
)

func responsesClient(responses ...response) (*Client, *fake) {
	e := testEndpoint
	e.API = "responses"
	return fakeClient(e, responses...)
}

func completed(items string) response {
	return response{body: "event: response.created\n" + sse(
		`{"type":"response.created","response":{"status":"in_progress","error":null,"usage":null,"output":[]}}`,
		`{"type":"response.output_text.delta","delta":"hello"}`,
		`{"type":"response.completed","response":{"status":"completed","error":null,"incomplete_details":null,"output":[`+items+`],`+
			`"usage":{"input_tokens":9,"output_tokens":5,"input_tokens_details":{"cached_tokens":2}}}}`,
	)}
}

func TestResponsesConversation(t *testing.T) {
	c, server := responsesClient(completed(thoughtItem + "," + textItem +
		`,{"type":"function_call","id":"fc_1","call_id":"a","name":"Read","arguments":"{\"p\":1}"}` +
		`,{"type":"function_call","id":"fc_2","call_id":"a","name":"Read","arguments":"{\"p"}`))
	req := model.Request{
		Tools: []model.Tool{{Name: "Read", Description: "reads"}},
		Messages: []model.Message{
			{Role: model.RoleSystem, Content: "be brief"},
			{Role: model.RoleAssistant, Calls: []model.Call{{ID: "old", Name: "Read"}}, Echo: []byte(`{"reasoning_content":"another API's"}`)},
			{Role: model.RoleTool, CallID: "old"},
		},
	}
	reply := complete(t, c, req)
	equal(t, reply.Usage, model.Usage{InputTokens: 9, OutputTokens: 5, CachedTokens: 2})
	equal(t, reply.Message.Content, "hello")
	equal(t, reply.Message.Calls, []model.Call{{ID: "a", Name: "Read", Arguments: `{"p":1}`}, {ID: "call00003", Name: "Read", Arguments: `{"p`}})

	req.Messages = append(req.Messages, stored(t, reply.Message), model.Message{Role: model.RoleTool, CallID: "a", Content: "text"})
	complete(t, c, req)
	equal(t, server.last.URL.Path, "/v1/responses")
	equalJSON(t, server.bodies[1], `{
		"model": "m", "stream": true, "store": false, "include": ["reasoning.encrypted_content"],
		"tools": [{"type": "function", "name": "Read", "description": "reads", "strict": false, "parameters": {"type": "object", "properties": {}}}],
		"input": [
			{"role": "system", "content": "be brief"},
			{"type": "function_call", "call_id": "old", "name": "Read", "arguments": "{}"},
			{"type": "function_call_output", "call_id": "old", "output": "(no output)"},
			`+thoughtItem+`, `+textItem+`,
			{"type": "function_call", "id": "fc_1", "call_id": "a", "name": "Read", "arguments": "{\"p\":1}"},
			{"type": "function_call", "id": "fc_2", "call_id": "call00003", "name": "Read", "arguments": "{}"},
			{"type": "function_call_output", "call_id": "a", "output": "text"}]}`)
}

func TestResponsesAnswers(t *testing.T) {
	itemDone := sse(`{"type":"response.output_item.done","item":` + textItem + `}`)
	for name, responses := range map[string][]response{
		"one JSON body":              {{body: `{"object":"response","status":"completed","error":null,"output":[` + textItem + `]}`}},
		"items not repeated":         {{body: itemDone + completed("").body}},
		"a stream cut after an item": {{body: strings.ReplaceAll(itemDone, "hello", "half")}, completed(textItem)},
		"a rate limit in the stream": {{body: sse(`{"type":"error","code":"rate_limit_exceeded","message":"slow down"}`)}, completed(textItem)},
		"a model without reasoning":  {refuse(400, "Encrypted content is not supported with this model."), completed(textItem)},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, server := responsesClient(responses...)
				equal(t, complete(t, c, question).Message.Content, "hello")
				equal(t, len(server.bodies), len(responses))
			})
		})
	}
}

func TestResponsesFailures(t *testing.T) {
	incomplete := func(reason string) response {
		return response{body: sse(`{"type":"response.incomplete","response":{"status":"incomplete","incomplete_details":{"reason":"` + reason + `"},"output":[` + textItem + `]}}`)}
	}
	for want, tt := range map[string]struct {
		sends       response
		fatal, full bool
	}{
		"length limit":   {sends: incomplete("max_output_tokens")},
		"content filter": {sends: incomplete("content_filter")},
		"I will not":     {sends: completed(`{"type":"message","content":[{"type":"refusal","refusal":"I will not"}]}`)},
		"too long":       {sends: response{body: sse(`{"type":"response.failed","response":{"status":"failed","error":{"code":"context_length_exceeded","message":"too long"}}}`)}, full: true},
		"billing":        {sends: response{body: sse(`{"type":"error","error":{"type":"insufficient_quota","message":"pay"}}`)}, fatal: true},
	} {
		c, server := responsesClient(tt.sends)
		reply, err := c.Complete(t.Context(), question, nil)
		wantError(t, err, want)
		equal(t, reply.Message, model.Message{})
		equal(t, []bool{errors.Is(err, model.ErrFatal), errors.Is(err, model.ErrContextFull)}, []bool{tt.fatal, tt.full})
		equal(t, len(server.bodies), 1)
	}
}
