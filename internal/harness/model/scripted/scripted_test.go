package scripted_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/client"
	"skillrun/internal/harness/model/scripted"
)

func start(t *testing.T, answer func(context.Context, scripted.Request) scripted.Answer) *client.Client {
	t.Helper()
	server, err := scripted.Start(answer)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return client.New(model.Endpoint{BaseURL: server.URL, Model: "m", APIKey: "key"})
}

var question = model.Request{Messages: []model.Message{{Role: model.RoleUser, Content: "hi"}}}

func TestConversation(t *testing.T) {
	requests := make(chan scripted.Request, 2)
	client := start(t, func(_ context.Context, r scripted.Request) scripted.Answer {
		requests <- r
		if r.Turn() == 0 && r.Offers("Read") && !r.Offers("Write") {
			return scripted.Call("Read", `{"path":"naïve.txt"}`)
		}
		return scripted.Answer{Text: strings.Join([]string{r.Model, r.Header.Get("Authorization"), r.System(), r.User(), r.Last().Content}, "|")}
	})
	req := model.Request{
		Messages: []model.Message{{Role: model.RoleSystem, Content: "rules"}, {Role: model.RoleUser, Content: "task"}},
		Tools:    []model.Tool{{Name: "Read", Description: "reads", Parameters: json.RawMessage(`{"type":"object"}`)}},
	}
	reply, err := client.Complete(t.Context(), req, nil)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]model.Call{{ID: "call_0_0", Name: "Read", Arguments: `{"path":"naïve.txt"}`}}, reply.Message.Calls); diff != "" {
		t.Fatal(diff)
	}

	req.Messages = append(req.Messages, reply.Message, model.Message{Role: model.RoleTool, CallID: "call_0_0", Content: "日本語"})
	reply, err = client.Complete(t.Context(), req, nil)
	if err != nil || reply.Message.Content != "m|Bearer key|rules|task|日本語" || reply.Usage.InputTokens == 0 || reply.Usage.OutputTokens == 0 {
		t.Errorf("got %+v, %v", reply, err)
	}
	<-requests
	seen := <-requests
	if diff := cmp.Diff(req, model.Request{Messages: seen.Messages, Tools: seen.Tools}); diff != "" {
		t.Error(diff)
	}
}

func TestFailures(t *testing.T) {
	for want, answer := range map[string]scripted.Answer{
		"HTTP 401: Unauthorized": {Status: 401},
		"HTTP 400: no good":      {Error: "no good"},
		"length limit":           {Text: "half", Finish: "length"},
	} {
		client := start(t, func(context.Context, scripted.Request) scripted.Answer { return answer })
		if _, err := client.Complete(t.Context(), question, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
}

func TestBlockedAnswerLearnsThatTheClientLeft(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	noticed := make(chan struct{})
	client := start(t, func(ctx context.Context, _ scripted.Request) scripted.Answer {
		leave()
		<-ctx.Done()
		close(noticed)
		return scripted.Answer{}
	})
	if _, err := client.Complete(ctx, question, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
	<-noticed
}
