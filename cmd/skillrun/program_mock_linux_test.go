package main

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/scripted"
)

// A part is a message, a block, an item or a tool in a request to either maker's API. A bare string is its Text.
type part struct {
	Type, Role, Text, Name string
	Content, Output, Tools parts
	Schema                 json.RawMessage `json:"input_schema"`
	Parameters             json.RawMessage
}

type parts []part

func (p *parts) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*p = parts{{Type: "text"}}
		return json.Unmarshal(data, &(*p)[0].Text)
	}
	return json.Unmarshal(data, (*[]part)(p))
}

func (p parts) text() string {
	var texts []string
	for _, each := range p {
		if each.Text != "" {
			texts = append(texts, each.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// makerAPIs serves an endpoint's answers through the Messages and Responses APIs. Play also gives the folder for its states.
// The model of a request is logged as MODEL:EFFORT.
func makerAPIs(t testing.TB, play func() (*endpoint, string)) http.Handler {
	mux := http.NewServeMux()
	for path, write := range map[string]func(http.ResponseWriter, scripted.Answer){"messages": writeMessage, "responses": writeResponse} {
		mux.HandleFunc("POST /v1/"+path, func(w http.ResponseWriter, r *http.Request) {
			request, err := readMakerRequest(r)
			var answer scripted.Answer
			if e, dir := play(); err == nil {
				answer, err = e.answer(r.Context(), request, dir)
			}
			if err != nil && r.Context().Err() == nil {
				t.Error(err)
				answer = scripted.Answer{Status: http.StatusUnauthorized, Error: "the script is at fault"}
			}
			if answer.Error != "" {
				writeError(w, answer)
			} else {
				w.Header().Set("Content-Type", "text/event-stream")
				write(w, answer)
			}
		})
	}
	return mux
}

func readMakerRequest(r *http.Request) (scripted.Request, error) {
	var body struct {
		Model                                        string
		System, Instructions, Messages, Input, Tools parts
		Reasoning                                    struct{ Effort string }
		OutputConfig                                 struct{ Effort string } `json:"output_config"`
	}
	data, _ := io.ReadAll(r.Body)
	if err := json.Unmarshal(data, &body); err != nil {
		return scripted.Request{}, err
	}
	request := scripted.Request{Model: body.Model + ":" + body.Reasoning.Effort + body.OutputConfig.Effort, Header: r.Header}
	request.Messages = []model.Message{{Role: model.RoleSystem, Content: body.System.text() + body.Instructions.text()}}
	var offer func(parts)
	offer = func(tools parts) {
		for _, t := range tools {
			if offer(t.Tools); t.Type != "namespace" {
				name := strings.TrimPrefix(cmp.Or(t.Name, t.Type), "mcp__skillrun__")
				request.Tools = append(request.Tools, model.Tool{Name: name, Parameters: append(t.Schema, t.Parameters...)})
			}
		}
	}
	offer(body.Tools)
	add := func(role, text string) {
		if role != model.RoleAssistant || request.Last().Role != role {
			request.Messages = append(request.Messages, model.Message{Role: role})
		}
		request.Messages[len(request.Messages)-1].Content += text
	}
	for _, m := range append(body.Messages, body.Input...) {
		offer(m.Tools)
		for _, block := range m.Content {
			if block.Type == "tool_result" {
				add(model.RoleTool, block.Content.text())
			}
		}
		switch text := m.Content.text(); {
		case m.Type == "function_call_output":
			add(model.RoleTool, m.Output.text())
		case m.Type == "function_call" || m.Role == model.RoleAssistant:
			add(model.RoleAssistant, text)
		case m.Role == model.RoleUser && text != "":
			add(m.Role, text)
		case text != "":
			request.Messages[0].Content += "\n" + text
		}
	}
	return request, nil
}

func writeError(w http.ResponseWriter, a scripted.Answer) {
	detail := jsonObject{"type": "invalid_request_error", "message": a.Error}
	switch reset := time.Now().Add(2 * time.Hour).Unix(); {
	case a.Error == "usage limit":
		a.Status, detail["type"], detail["resets_at"] = http.StatusTooManyRequests, "usage_limit_reached", reset
		w.Header().Set("anthropic-ratelimit-unified-status", "rejected")
		w.Header().Set("anthropic-ratelimit-unified-representative-claim", "five_hour")
		w.Header().Set("anthropic-ratelimit-unified-reset", strconv.FormatInt(reset, 10))
	case strings.Contains(a.Error, "too long"):
		detail["code"] = "context_length_exceeded"
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(cmp.Or(a.Status, http.StatusBadRequest))
	_ = json.NewEncoder(w).Encode(jsonObject{"type": "error", "error": detail})
}

func writeEvent(w io.Writer, kind string, event jsonObject) {
	event["type"] = kind
	data, _ := json.Marshal(event)
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
}

// Each reply counts 100 tokens of input, of which 30 are cached, and 10 of output.
func writeMessage(w http.ResponseWriter, a scripted.Answer) {
	writeEvent(w, "message_start", jsonObject{"message": jsonObject{
		"id": "msg_" + rand.Text(), "role": "assistant", "model": "mock", "content": []part{}, "usage": jsonObject{"input_tokens": 70, "cache_read_input_tokens": 30},
	}})
	index, reason := 0, "end_turn"
	block := func(start, delta jsonObject) {
		writeEvent(w, "content_block_start", jsonObject{"index": index, "content_block": start})
		writeEvent(w, "content_block_delta", jsonObject{"index": index, "delta": delta})
		writeEvent(w, "content_block_stop", jsonObject{"index": index})
		index++
	}
	if a.Text != "" {
		block(jsonObject{"type": "text", "text": ""}, jsonObject{"type": "text_delta", "text": a.Text})
	}
	for _, call := range a.Calls {
		reason = "tool_use"
		block(jsonObject{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": "mcp__skillrun__" + call.Name, "input": jsonObject{}},
			jsonObject{"type": "input_json_delta", "partial_json": call.Arguments})
	}
	if a.Finish == "length" {
		reason = "max_tokens"
	}
	if a.Finish != "broken" {
		writeEvent(w, "message_delta", jsonObject{"delta": jsonObject{"stop_reason": reason}, "usage": jsonObject{"output_tokens": 10}})
		writeEvent(w, "message_stop", jsonObject{})
	}
}

func writeResponse(w http.ResponseWriter, a scripted.Answer) {
	response := jsonObject{"id": "resp_" + rand.Text()}
	writeEvent(w, "response.created", jsonObject{"response": response})
	if a.Text != "" {
		writeEvent(w, "response.output_item.done", jsonObject{"item": jsonObject{
			"type": "message", "role": "assistant", "content": []jsonObject{{"type": "output_text", "text": a.Text}},
		}})
	}
	for _, call := range a.Calls {
		writeEvent(w, "response.output_item.done", jsonObject{"item": jsonObject{
			"type": "function_call", "call_id": "call_" + rand.Text(), "name": call.Name, "arguments": call.Arguments,
		}})
	}
	response["usage"] = jsonObject{"input_tokens": 100, "input_tokens_details": jsonObject{"cached_tokens": 30}, "output_tokens": 10, "total_tokens": 110}
	switch a.Finish {
	case "broken":
	case "length":
		response["incomplete_details"] = jsonObject{"reason": "max_output_tokens"}
		writeEvent(w, "response.incomplete", jsonObject{"response": response})
	default:
		writeEvent(w, "response.completed", jsonObject{"response": response})
	}
}
