package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/wire"
)

// lines is text of a size, which JSON's escapes make longer.
func lines(size int) string { return strings.Repeat("a line, \"1\"\n", size/12+1)[:size] }

func quote(text string) string {
	data, _ := json.Marshal(text)
	return string(data)
}

// TestLimits sends an answer that is exactly at a limit, and one that is just past it.
func TestLimits(t *testing.T) {
	const call = `{"type":"function_call","name":"F","function":{"name":"F","arguments":"{}"}}`
	manyCalls := func(n int) string { return strings.TrimSuffix(strings.Repeat(call+",", n), ",") }
	for name, tt := range map[string]struct {
		api   string
		limit int
		body  func(n int) string
		want  string
	}{
		"text in pieces": {"chat", wire.MaxAnswer, func(n int) string {
			piece := sse(delta(`"reasoning_content":null,"content":"` + strings.Repeat("x", 1<<16) + `"`))
			return strings.Repeat(piece, n>>16) + sse(delta(`"content":`+quote(lines(n%(1<<16)))), finish("stop"))
		}, "an answer past the limit of 8 MiB"},
		"text in a response": {"responses", wire.MaxAnswer, func(n int) string {
			return completed(`{"type":"message","content":[{"text":` + quote(lines(n)) + `}]}`).body
		}, "an answer past the limit of 8 MiB"},
		"calls": {"chat", wire.MaxCalls, func(n int) string {
			return sse(calls(manyCalls(n)), finish("tool_calls"))
		}, "1000 tool calls"},
		"calls in a response": {"responses", wire.MaxCalls, func(n int) string { return completed(manyCalls(n)).body }, "1000 tool calls"},
	} {
		t.Run(name, func(t *testing.T) {
			ask := func(n int) (model.Reply, error) {
				url, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, tt.body(n)) })
				return New(model.Endpoint{BaseURL: url, API: tt.api}).Complete(t.Context(), question, nil)
			}
			reply, err := ask(tt.limit)
			if got := len(reply.Message.Content) + len(reply.Message.Calls); err != nil || got != tt.limit {
				t.Errorf("at the limit: %d, %v", got, err)
			}
			_, err = ask(tt.limit + 1)
			wantError(t, err, tt.want)
			equal(t, errors.Is(err, model.ErrUnusable), true)
		})
	}
}

func TestAnEndlessStreamEnds(t *testing.T) {
	comment := []byte(":" + strings.Repeat("x", 1<<20) + "\n")
	url, _ := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		for {
			if _, err := w.Write(comment); err != nil {
				return
			}
		}
	})
	_, err := New(model.Endpoint{BaseURL: url}).Complete(t.Context(), question, nil)
	wantError(t, err, "a stream past the limit of 128 MiB")
}

// TestArgumentsFullOfBraces would take minutes if the arguments were parsed again for each piece.
func TestArgumentsFullOfBraces(t *testing.T) {
	piece := func(arguments string) string {
		return sse(calls(`{"id":"a","function":{"name":"Write","arguments":` + quote(arguments) + `}}`))
	}
	const pieces = 20_000
	code := strings.Repeat("x", 199) + "}"
	c, _ := fakeClient(testEndpoint, response{body: piece(`{"a":"`) + strings.Repeat(piece(code), pieces) + piece(`"}`) + sse(finish("stop"))})
	equal(t, len(complete(t, c, question).Message.Calls[0].Arguments), pieces*len(code)+len(`{"a":""}`))
}
