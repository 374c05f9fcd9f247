// Package anthropictest is a Messages endpoint on loopback for tests. It gives scripted answers, refuses what
// Anthropic's documents say that its newest models refuse, and bills by the published rules of the prompt cache.
//
// It follows those documents alone, and shares no type of the protocol with the client that it tests or with the SDK.
package anthropictest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"skillrun/internal/harness/model/scripted"
)

// A Server is a running endpoint.
type Server struct {
	URL string // the base URL, ending in /v1

	http   *httptest.Server
	answer func(context.Context, scripted.Request) scripted.Answer
	broken func(error)

	mu    sync.Mutex
	cache map[string]time.Time // when each entry expires
	bill  Bill
}

// Start serves answer as [scripted.Start] does, and calls broken for each request that breaks a rule.
//
// Each answer begins with a signed thinking block. In a request, a message that brought its block back has an Echo.
// An answer with an Error and the Status 200 is an overload in the middle of a stream.
func Start(answer func(context.Context, scripted.Request) scripted.Answer, broken func(error)) *Server {
	s := &Server{answer: answer, broken: broken, cache: map[string]time.Time{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/messages", s.serve)
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/v1"
	return s
}

// Close stops the server and drops its connections.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client has left
	}
	req, err := read(r.Header, body)
	if err != nil {
		s.broken(err)
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	bill, entries := s.lookUp(req)
	a := s.answer(r.Context(), req.scripted(r.Header))
	if a.Status >= http.StatusBadRequest || a.Status == 0 && a.Error != "" {
		refuse(w, cmp.Or(a.Status, http.StatusBadRequest), a.Error)
		return
	}
	s.charge(bill, entries) // only now, as the response begins, can others read what this request wrote
	stream(w, req, a, bill)
}

// An object is JSON that the server sends.
type object map[string]any

func failure(status int, message string) object {
	types := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
		404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}
	return object{"type": "error", "error": object{"type": cmp.Or(types[status], "api_error"), "message": message}}
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(failure(status, message))
}

// stream sends an answer's events. It ignores write errors: they mean that the client has left.
func stream(w http.ResponseWriter, r *request, a scripted.Answer, bill Bill) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(name string, event object) {
		event["type"] = name
		data, _ := json.Marshal(event)
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
		_ = http.NewResponseController(w).Flush()
	}
	index, size := 0, 0
	sendBlock := func(start object, deltaType, field, text string, more ...object) {
		send("content_block_start", object{"index": index, "content_block": start})
		runes := []rune(text)
		for piece := range slices.Chunk(runes, len(runes)/3+1) {
			send("content_block_delta", object{"index": index, "delta": object{"type": deltaType, field: string(piece)}})
		}
		for _, delta := range more {
			send("content_block_delta", object{"index": index, "delta": delta})
		}
		send("content_block_stop", object{"index": index})
		index, size = index+1, size+len(text)
	}

	send("message_start", object{"message": object{
		"id": "msg_1", "type": "message", "role": "assistant", "model": r.Model, "content": []object{}, "stop_reason": nil,
		"usage": object{"input_tokens": bill.Uncached, "cache_creation_input_tokens": bill.Written, "cache_read_input_tokens": bill.Read, "output_tokens": 1},
	}})
	send("ping", object{})
	sendBlock(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", a.Reasoning,
		object{"type": "signature_delta", "signature": r.sign(a.Reasoning)})
	if a.Text != "" {
		sendBlock(object{"type": "text", "text": ""}, "text_delta", "text", a.Text)
	}
	if a.Error != "" {
		send("error", failure(529, a.Error))
		return
	}
	reason := "end_turn"
	for i, call := range a.Calls {
		if r.ToolChoice.Type == "none" {
			break
		}
		reason = "tool_use"
		id := cmp.Or(call.ID, fmt.Sprintf("toolu_%d_%d", len(r.Messages), i))
		sendBlock(object{"type": "tool_use", "id": id, "name": call.Name, "input": object{}}, "input_json_delta", "partial_json", call.Arguments)
	}
	send("message_delta", object{"delta": object{"stop_reason": cmp.Or(a.Finish, reason), "stop_sequence": nil}, "usage": object{"output_tokens": tokens(size)}})
	send("message_stop", object{})
}
