package program

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"skillrun/internal/harness/model"
)

func TestMain(m *testing.M) {
	if turn, fake := os.LookupEnv("CODEX_FAKE_TURN"); fake {
		fakeCodex(turn)
		return
	}
	m.Run()
}

// fakeCodex answers the requests that come before a turn, and then prints the turn's lines.
func fakeCodex(turn string) {
	if os.Args[1] == "debug" {
		fmt.Println(`{"models": [{"slug": "m"}]}`)
		return
	}
	for in := json.NewDecoder(os.Stdin); ; {
		var request struct{ ID, Method string }
		switch {
		case in.Decode(&request) != nil:
			return
		case request.Method == "turn/start":
			fmt.Println("A banner.\n" + said("an echo of the history", "") + `{"method": "turn/started"}` + "\n" + turn)
		case request.ID != "":
			fmt.Printf(`{"id": %q, "result": {"userAgent": "skillrun/%s (Linux)"}}`+"\n", request.ID, cmp.Or(os.Getenv("CODEX_FAKE_VERSION"), "9.0.0"))
		}
	}
}

func event(method, params string) string {
	return fmt.Sprintf(`{"method": %q, "params": %s}`+"\n", method, params)
}

func item(fields string) string { return event("rawResponseItem/completed", `{"item": {`+fields+`}}`) }

func said(text, phase string) string {
	return item(fmt.Sprintf(`"type": "message", "role": "assistant", "phase": %q, "content": [{"text": %q}]`, phase, text))
}

func TestWhatCodexSaysInATurn(t *testing.T) {
	defer func(d time.Duration) { callPatience = d }(callPatience)
	callPatience = 10 * time.Millisecond
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	call := item(`"type": "function_call", "call_id": "c", "name": "ext__notes__add", "arguments": "{}"`)
	completed := event("turn/completed", `{"turn": {"status": "completed"}}`)
	failed := func(info string) string {
		return event("error", `{"error": {"message": "Sorry.", "codexErrorInfo": `+info+`}}`)
	}
	for name, tt := range map[string]struct {
		turn, version string
		want          string // a part of the reply or of the error
		sentinel      error
	}{
		"an answer":            {turn: said("Hello.", "") + completed, want: "{assistant Hello. []"},
		"commentary before it": {turn: said("Let me see.", "commentary") + said("Hello.", "final_answer") + completed, want: "{assistant Hello. []"},
		"a call, then silence": {turn: call, want: "[{c mcp__notes__add {}"},
		"an old version":       {version: "0.99.0", want: "too old (0.99.0)", sentinel: model.ErrFatal},
		"a tool of its own": {
			turn: item(`"type": "additional_tools", "tools": [{"type": "namespace", "tools": [{"name": "ext__notes__add"}, {"name": "exec"}]}]`),
			want: "keeps a tool of its own", sentinel: model.ErrFatal,
		},
		"a command":        {turn: event("item/started", `{"item": {"type": "commandExecution"}}`), want: "(commandExecution)", sentinel: model.ErrFatal},
		"an MCP server":    {turn: event("mcpServer/startupStatus/updated", `{"name": "own"}`), want: "the MCP server own", sentinel: model.ErrFatal},
		"a compaction":     {turn: event("item/started", `{"item": {"type": "contextCompaction"}}`), want: "context", sentinel: model.ErrContextFull},
		"a usage limit":    {turn: failed(`"usageLimitExceeded"`), want: "(Sorry.)", sentinel: model.ErrUsageLimit},
		"no connection":    {turn: failed(`{"httpConnectionFailed": {"httpStatusCode": null}}`), want: "cannot reach", sentinel: model.ErrFatal},
		"an unknown model": {turn: failed(`"modelNotFound"`), want: "cannot use the model m", sentinel: model.ErrFatal},
		"broken streams":   {turn: said("Half", "") + event("error", `{"willRetry": true}`), want: "keeps breaking off", sentinel: model.ErrNoAnswer},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("CODEX_FAKE_TURN", tt.turn)
			t.Setenv("CODEX_FAKE_VERSION", tt.version)
			c := New(model.Endpoint{API: "codex", Model: "m", Command: self}, nil)
			defer c.Close()
			conversation := c.Open(func(warning string) { t.Error(warning) })
			defer conversation.Close()
			request := model.Request{Messages: []model.Message{{Role: model.RoleUser, Content: "Hi."}}, Tools: []model.Tool{{Name: "mcp__notes__add"}}}
			reply, err := conversation.Complete(t.Context(), request, func(context.Context) (func(bool, model.Usage), error) { return func(bool, model.Usage) {}, nil })
			if got := fmt.Sprint(reply.Message, err); !errors.Is(err, tt.sentinel) || !strings.Contains(got, tt.want) {
				t.Errorf("got %s", got)
			}
		})
	}
}
