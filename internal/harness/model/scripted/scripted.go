// Package scripted is a Chat Completions endpoint on loopback that gives scripted
// answers. No model is involved: a function of the caller's decides each answer.
package scripted

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"slices"

	"skillrun/internal/harness/model"
)

// A Request is what a client sent.
type Request struct {
	Model    string
	Effort   string
	Messages []model.Message
	Tools    []model.Tool
	Header   http.Header
}

// System returns the text of the first system message, or "".
func (r Request) System() string { return r.first(model.RoleSystem) }

// User returns the text of the first user message, or "".
func (r Request) User() string { return r.first(model.RoleUser) }

func (r Request) first(role string) string {
	for _, m := range r.Messages {
		if m.Role == role {
			return m.Content
		}
	}
	return ""
}

// Last returns the newest message. A request always has one.
func (r Request) Last() model.Message { return r.Messages[len(r.Messages)-1] }

// Turn counts the assistant's messages so far: it is 0 in a first request.
func (r Request) Turn() int {
	turn := 0
	for _, m := range r.Messages {
		if m.Role == model.RoleAssistant {
			turn++
		}
	}
	return turn
}

// Offers reports whether the request offers the tool.
func (r Request) Offers(tool string) bool {
	return slices.ContainsFunc(r.Tools, func(t model.Tool) bool { return t.Name == tool })
}

// An Answer is what the endpoint sends back.
type Answer struct {
	Text      string
	Reasoning string       // sent as reasoning_content
	Calls     []model.Call // one without an ID gets call_TURN_INDEX
	Status    int          // an HTTP error to send instead; 400 if only Error is set
	Error     string       // that error's message
	Finish    string       // the finish reason; by default "stop" or "tool_calls"
}

// Call returns an answer that calls one tool.
func Call(name, arguments string) Answer {
	return Answer{Calls: []model.Call{{Name: name, Arguments: arguments}}}
}

// A Server is a running endpoint.
type Server struct {
	URL string // the base URL, ending in /v1

	http *http.Server
}

// Start serves answer on a free port of 127.0.0.1. Answer is called concurrently
// and may block; its context ends when the client leaves or the server closes.
func Start(answer func(ctx context.Context, r Request) Answer) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the scripted endpoint: %w", err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) {
		request, err := read(r)
		if err != nil {
			refuse(w, Answer{Error: err.Error()})
		} else if a := answer(r.Context(), request); a.Status >= http.StatusBadRequest || a.Error != "" {
			refuse(w, a)
		} else {
			stream(w, request, a)
		}
	})
	s := &Server{URL: "http://" + listener.Addr().String() + "/v1", http: &http.Server{Handler: mux}}
	go func() { _ = s.http.Serve(listener) }() // returns on Close
	return s, nil
}

// Close stops the server and drops its connections.
func (s *Server) Close() { _ = s.http.Close() }
