package client

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"skillrun/internal/harness/model"
)

func TestChatAnswers(t *testing.T) {
	hi := sse(delta(`"content":"hi"`), finish("stop"))
	for name, tt := range map[string]struct {
		sends response
		want  string
		usage model.Usage
	}{
		"pieces and usage": {
			response{body: sse(delta(`"role":"assistant","content":null`), delta(`"content":"h"`), delta(`"content":"é"`), finish("stop"),
				`{"choices":[],"usage":{"prompt_tokens":9,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}}}`) + done},
			"hé",
			model.Usage{InputTokens: 9, OutputTokens: 2, CachedTokens: 4},
		},
		"thinking that only the total counts": {
			response{body: hi + sse(`{"usage":{"prompt_tokens":9,"completion_tokens":2,"total_tokens":31}}`)}, "hi", model.Usage{InputTokens: 9, OutputTokens: 22},
		},
		"a chunk without choices":        {sends: response{body: sse(`{"prompt_filter_results":[{}]}`) + hi + done}, want: "hi"},
		"a null error":                   {sends: response{body: sse(`{"error":null,"choices":[{"delta":{"content":"o"}}]}`) + hi}, want: "ohi"},
		"a thousand keep-alive comments": {sends: response{body: strings.Repeat(": ping\n\n", 1000) + hi + done}, want: "hi"},
		"CRLF, event names, no space":    {sends: response{body: "event: x\r\ndata:" + delta(`"content":"hi"`) + "\r\n\r\ndata:\r\ndata:" + finish("stop")}, want: "hi"},
		"a byte order mark":              {sends: response{body: "\uFEFF" + hi}, want: "hi"},
		"a reset after the finish":       {sends: response{body: hi + `data: {"cho`, end: io.ErrUnexpectedEOF}, want: "hi"},
		"silence after the finish":       {sends: response{body: hi, hang: true}, want: "hi"},
		"a body left open after DONE":    {sends: response{body: hi + done, hang: true}, want: "hi"},
		"a leading thought":              {sends: response{body: sse(delta(`"content":"\n<thi"`), delta(`"content":"nk>{\"a\":1}</think>\n\nhi"`), finish("stop"))}, want: "hi"},
		"a thought that never ends":      {sends: response{body: sse(delta(`"content":"<think>{}"`), finish("stop"))}},
		"a think tag in the text":        {sends: response{body: sse(delta(`"content":"use <think>x</think>"`), finish("stop"))}, want: "use <think>x</think>"},
		"one JSON body": {
			response{body: "\n{\n \"choices\": [{\"message\": {\"content\": \"hi\"}}],\n \"usage\": {\"prompt_tokens\": 3, \"completion_tokens\": 1}\n}"},
			"hi",
			model.Usage{InputTokens: 3, OutputTokens: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c, server := fakeClient(testEndpoint, tt.sends)
				equal(t, complete(t, c, question), model.Reply{Message: model.Message{Role: model.RoleAssistant, Content: tt.want}, Usage: tt.usage, PromptTokens: tt.usage.InputTokens})
				equal(t, len(server.bodies), 1)
			})
		})
	}
}

func TestChatCalls(t *testing.T) {
	const read, grep = `"function":{"name":"Read","arguments":"{\"a\":1}"}`, `"function":{"name":"Grep","arguments":"{}"}`
	readCall := func(id string) model.Call { return model.Call{ID: id, Name: "Read", Arguments: `{"a":1}`} }
	grepCall := func(id string) model.Call { return model.Call{ID: id, Name: "Grep", Arguments: `{}`} }
	for name, tt := range map[string]struct {
		pieces []string
		want   []model.Call
	}{
		"interleaved": {[]string{
			`{"index":0,"id":"a","function":{"name":"Read","arguments":"{\"a\""}}`, `{"index":1,"id":"b","function":{"name":"Grep"}}`,
			`{"index":0,"function":{"arguments":":1}"}}`, `{"index":1,"function":{"arguments":"{}"}}`,
		}, []model.Call{readCall("a"), grepCall("b")}},
		"all at index 0": {[]string{`{"index":0,"id":"a",` + read + `}`, `{"index":0,"id":"b",` + read + `}`}, []model.Call{readCall("a"), readCall("b")}},
		"no index": {
			[]string{`{"id":"a",` + grep + `}`, `{"id":"b","function":{"name":"Read"}}`, `{"function":{"arguments":"{\"a\":1}"}}`},
			[]model.Call{grepCall("a"), readCall("b")},
		},
		"no index and no id":    {[]string{`{` + read + `},{` + read + `},{` + grep + `}`}, []model.Call{readCall("call00002"), readCall("call00003"), grepCall("call00004")}},
		"duplicate ids":         {[]string{`{"index":0,"id":"a",` + read + `}`, `{"index":1,"id":"a",` + grep + `}`}, []model.Call{readCall("a"), grepCall("call00003")}},
		"an earlier turn's id":  {[]string{`{"id":"old",` + read + `}`}, []model.Call{readCall("call00002")}},
		"no arguments":          {[]string{`{"id":"a","function":{"name":"Grep","arguments":null}}`}, []model.Call{grepCall("a")}},
		"arguments as object":   {[]string{`{"id":"a","function":{"name":"Read","arguments":{"a":1}}}`}, []model.Call{readCall("a")}},
		"broken arguments stay": {[]string{`{"id":"a","function":{"name":"Read","arguments":"{\"a"}}`}, []model.Call{{ID: "a", Name: "Read", Arguments: `{"a`}}},
		"a space after whole arguments": {
			[]string{`{` + read + `}`, `{"function":{"name":"Read","arguments":" "}}`, `{` + read + `}`},
			[]model.Call{readCall("call00002"), readCall("call00003")},
		},
		"id and name in every piece": {[]string{
			`{"id":"a","function":{"name":"Read","arguments":"{\"a\""}}`, `{"id":"a","function":{"name":"Read","arguments":":1}"}}`,
			`{"id":"a","function":{"name":"Read","arguments":""}}`,
		}, []model.Call{readCall("a")}},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, piece := range tt.pieces {
				events = append(events, calls(piece))
			}
			// Gemini finishes its calls with "stop".
			c, _ := fakeClient(testEndpoint, response{body: sse(events...) + sse(finish("stop")) + done})
			history := model.Request{Messages: []model.Message{{Role: model.RoleAssistant, Calls: []model.Call{grepCall("old")}}}}
			equal(t, complete(t, c, history).Message.Calls, tt.want)
		})
	}

	t.Run("one JSON body", func(t *testing.T) {
		c, _ := fakeClient(testEndpoint, response{body: `{"choices":[{"finish_reason":"tool_calls","message":{"content":null,
			"tool_calls":[{"id":"a","function":{"name":"Grep"}},{"id":"a","function":{"name":"Grep"}}]}}]}`})
		equal(t, complete(t, c, question).Message.Calls, []model.Call{grepCall("a"), grepCall("call00002")})
	})
}

func TestChatRequest(t *testing.T) {
	e := testEndpoint
	e.BaseURL += "?api-version=2"
	e.Model = "text-davinci-003" // a name that go-openai refuses for chat
	e.Headers = map[string]string{"x-team": "tools"}
	c, server := fakeClient(e, hello)
	complete(t, c, model.Request{
		Tools: []model.Tool{{Name: "Read", Description: "reads", Parameters: json.RawMessage(`{"type":"object"}`)}, {Name: "Now"}},
		Messages: []model.Message{
			{Role: model.RoleSystem, Content: "be brief"},
			{Role: model.RoleAssistant, Calls: []model.Call{
				{ID: "a", Name: "Read", Arguments: `{"p":1}`}, {ID: "b", Name: "Read", Arguments: `{"p`}, {ID: "c", Name: "Now"}, {ID: "d", Name: "Now", Arguments: "[]"},
			}},
			{Role: model.RoleTool, CallID: "a"},
		},
	})
	equal(t, server.last.URL.String(), "http://127.0.0.1/v1/chat/completions?api-version=2")
	equal(t, server.last.Header.Get("Authorization"), "Bearer sk-test-secret")
	equal(t, server.last.Header.Get("X-Team"), "tools")
	equalJSON(t, server.bodies[0], `{
		"model": "text-davinci-003", "stream": true, "stream_options": {"include_usage": true},
		"tools": [
			{"type": "function", "function": {"name": "Read", "description": "reads", "parameters": {"type": "object"}}},
			{"type": "function", "function": {"name": "Now", "parameters": {"type": "object", "properties": {}}}}],
		"messages": [
			{"role": "system", "content": "be brief"},
			{"role": "assistant", "content": "", "tool_calls": [
				{"id": "a", "type": "function", "function": {"name": "Read", "arguments": "{\"p\":1}"}},
				{"id": "b", "type": "function", "function": {"name": "Read", "arguments": "{}"}},
				{"id": "c", "type": "function", "function": {"name": "Now", "arguments": "{}"}},
				{"id": "d", "type": "function", "function": {"name": "Now", "arguments": "{}"}}]},
			{"role": "tool", "tool_call_id": "a", "content": "(no output)"}]}`)
}

func TestChatEchoes(t *testing.T) {
	for name, tt := range map[string]struct {
		deltas []string
		want   string
	}{
		"reasoning_content":       {[]string{`"reasoning_content":"a\""`, `"reasoning_content":"b"`, `"reasoning_content":null`}, `"reasoning_content":"a\"b"`},
		"empty reasoning_content": {[]string{`"reasoning_content":""`}, `"reasoning_content":""`},
		"reasoning":               {[]string{`"reasoning":"a"`, `"reasoning":"b"`}, `"reasoning":"ab"`},
		"extra_content":           {[]string{`"extra_content":{"google":{"s":"x"}}`}, `"extra_content":{"google":{"s":"x"}}`},
		"a call's extra_content": {
			[]string{`"tool_calls":[{"id":"a","function":{"name":"F"},"extra_content":{"google":{"s":"x"}}}]`},
			`"tool_calls":[{"id":"a","type":"function","function":{"name":"F","arguments":"{}"},"extra_content":{"google":{"s":"x"}}}]`,
		},
		"reasoning_details": {[]string{
			`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"a","signature":""}]`,
			`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"b","signature":"s"}]`,
			`"reasoning_details":[{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}]`,
		}, `"reasoning_details":[{"type":"reasoning.text","index":0,"text":"ab","signature":"s"},
			{"type":"reasoning.encrypted","data":"x"},{"type":"reasoning.encrypted","data":"y"}]`},
	} {
		t.Run(name, func(t *testing.T) {
			var events []string
			for _, fields := range tt.deltas {
				events = append(events, delta(fields))
			}
			c, server := fakeClient(testEndpoint, response{body: sse(events...) + sse(finish("stop"))})
			complete(t, c, model.Request{Messages: []model.Message{stored(t, complete(t, c, question).Message)}})
			sent := decode[struct{ Messages []json.RawMessage }](t, server.bodies[1])
			equalJSON(t, string(sent.Messages[0]), `{"role":"assistant","content":"",`+tt.want+`}`)
		})
	}
}

func TestRefusedStreamOptionsAreLeftOut(t *testing.T) {
	c, server := fakeClient(testEndpoint, response{status: 422, body: `{"detail":[{"type":"extra_forbidden","loc":["body","stream_options"]}]}`}, hello)
	complete(t, c, question)
	complete(t, c, question)
	var sent []bool
	for _, body := range server.bodies {
		sent = append(sent, strings.Contains(body, "stream_options"))
	}
	equal(t, sent, []bool{true, false, false})
}
