package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
)

type jsonObject = map[string]any

// A fakeClaude speaks enough of Claude Code's protocol for the scripts in testdata/program, and asks their mock.
// FAKE_VERSION sets its version, and FAKE_TOOL gives it a tool of its own.
type fakeClaude struct {
	in              *json.Decoder
	system          string
	messages, tools []any
}

type fakeInput struct {
	Type        string
	ShouldQuery bool
	Message     jsonObject
	Request     struct{ SystemPrompt []string }
	Response    struct {
		Response struct {
			MCP struct {
				Result struct {
					Tools   []jsonObject
					Content any
				}
			} `json:"mcp_response"`
		}
	}
}

func runFakeClaude() {
	f := &fakeClaude{in: json.NewDecoder(os.Stdin)}
	f.system = f.read().Request.SystemPrompt[0]
	names := strings.Fields(os.Getenv("FAKE_TOOL"))
	for _, t := range f.mcp("tools/list", nil).Response.Response.MCP.Result.Tools {
		names = append(names, "mcp__skillrun__"+t["name"].(string))
		f.tools = append(f.tools, jsonObject{"name": names[len(names)-1], "input_schema": t["inputSchema"]})
	}
	f.say("control_response", jsonObject{"response": jsonObject{"response": jsonObject{"claude_code_version": cmp.Or(os.Getenv("FAKE_VERSION"), "99.0.0")}}})
	for {
		in := f.read()
		f.messages = append(f.messages, in.Message)
		if in.ShouldQuery {
			f.say("system", jsonObject{"subtype": "init", "tools": names})
			for f.turn() {
			}
		}
		if in.Type == "user" {
			f.say("result", jsonObject{})
		}
	}
}

func (f *fakeClaude) read() (in fakeInput) {
	if f.in.Decode(&in) != nil {
		os.Exit(0)
	}
	return in
}

func (f *fakeClaude) say(kind string, message jsonObject) {
	message["type"] = kind
	_ = json.NewEncoder(os.Stdout).Encode(message)
}

func (f *fakeClaude) mcp(method string, params jsonObject) fakeInput {
	f.say("control_request", jsonObject{"request_id": "r", "request": jsonObject{"message": jsonObject{"id": 1, "method": method, "params": params}}})
	return f.read()
}

// turn asks the model once, and reports whether there are results for it.
func (f *fakeClaude) turn() bool {
	fail := func(cause, text string, status int) bool {
		f.say("assistant", jsonObject{"error": "unknown", "api_error": cause, "api_error_status": status, "message": jsonObject{"content": []jsonObject{{"text": text}}}})
		return false
	}
	if os.Getenv("CLAUDE_CODE_OAUTH_TOKEN")+os.Getenv("ANTHROPIC_API_KEY") == "" {
		return fail("", "no login", http.StatusUnauthorized)
	}
	_, name, _ := strings.Cut(os.Args[len(os.Args)-1], "--model=")
	body, _ := json.Marshal(jsonObject{
		"model": name, "system": f.system, "messages": f.messages, "tools": f.tools, "output_config": jsonObject{"effort": os.Getenv("CLAUDE_CODE_EFFORT_LEVEL")},
	})
	resp, err := http.Post(os.Getenv("ANTHROPIC_BASE_URL")+"/v1/messages", "application/json", bytes.NewReader(body))
	if err != nil {
		return fail("connection_failed", err.Error(), 0)
	}
	defer resp.Body.Close()
	switch body, _ = io.ReadAll(resp.Body); {
	case resp.StatusCode == http.StatusOK:
	case bytes.Contains(body, []byte("usage limit")):
		return fail("usage_limit_reached", "the limit resets 1:00pm", resp.StatusCode)
	case bytes.Contains(body, []byte("too long")):
		return fail("prompt_too_long", "too long", resp.StatusCode)
	default:
		return fail("", string(body), resp.StatusCode)
	}

	var calls []string
	for lines := bufio.NewScanner(bytes.NewReader(body)); lines.Scan(); {
		if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			var event struct {
				Block struct{ ID string } `json:"content_block"`
			}
			if _ = json.Unmarshal([]byte(data), &event); event.Block.ID != "" {
				calls = append(calls, event.Block.ID)
			}
			f.say("stream_event", jsonObject{"event": json.RawMessage(data)})
		}
	}
	if !bytes.Contains(body, []byte("message_stop")) {
		f.say("stream_event", jsonObject{"event": jsonObject{"type": "message_stop"}})
	}
	var results []jsonObject
	for _, id := range calls {
		answer := f.mcp("tools/call", jsonObject{"_meta": jsonObject{"claudecode/toolUseId": id}})
		results = append(results, jsonObject{"type": "tool_result", "content": answer.Response.Response.MCP.Result.Content})
	}
	f.messages = append(f.messages, jsonObject{"role": "assistant"}, jsonObject{"role": "user", "content": results})
	return len(results) > 0
}
