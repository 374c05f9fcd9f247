package client

import (
	"strings"
	"testing"

	"skillrun/internal/harness/model"
)

func TestContentInParts(t *testing.T) {
	const thinking = `{"type":"thinking","thinking":[{"type":"text","text":"Hm."}]}`
	c, _ := fakeClient(testEndpoint, response{body: sse(
		delta(`"content":null`), delta(`"content":[`+thinking+`]`), delta(`"content":[`+thinking+`,{"type":"text","text":"Gre"}]`),
		delta(`"content":"en\n"`), delta(`"content":[{"type":"reference","reference_ids":[1]},{"type":"text","text":"tea"}]`), finish("stop"),
	)})
	equal(t, complete(t, c, question).Message.Content, "Green\ntea")
}

func TestOnlyTheFinalPhaseIsTheAnswer(t *testing.T) {
	say := func(phase, text string) string {
		return `{"type":"message","role":"assistant","phase":` + phase + `,"content":[{"type":"output_text","text":"` + text + `"}]}`
	}
	aside := say(`"commentary"`, "Let me see.")
	for items, want := range map[string]string{
		aside + "," + say(`"final_answer"`, "Four."): "Four.",
		say(`"final_answer"`, "Four.") + "," + aside: "Four.",
		say("null", "Four."):                         "Four.",
		aside:                                        "",
	} {
		e := testEndpoint
		e.API = "responses"
		c, server := fakeClient(e, response{body: `{"status":"completed","output":[` + items + `]}`})
		reply := complete(t, c, question).Message
		equal(t, reply.Content, want)

		complete(t, c, model.Request{Messages: []model.Message{stored(t, reply)}})
		equal(t, decode[struct{ Input any }](t, server.bodies[1]).Input, decode[any](t, "["+items+"]"))
	}
}

func TestEveryAssistantMessageGetsReasoningWhereThatIsNeeded(t *testing.T) {
	history := model.Request{Tools: []model.Tool{{Name: "Read"}}, Messages: []model.Message{
		{Role: model.RoleUser, Content: "An earlier step"},
		{Role: model.RoleAssistant, Content: "Its result"},
		{Role: model.RoleUser, Content: "This step"},
		{Role: model.RoleAssistant, Calls: []model.Call{{ID: "a", Name: "Read"}}, Echo: []byte(`{"reasoning_content":"Look first."}`)},
		{Role: model.RoleTool, CallID: "a", Content: "text"},
	}}
	reasoningIn := func(body string) (all []any) {
		for _, m := range decode[struct{ Messages []map[string]any }](t, body).Messages {
			all = append(all, m["reasoning_content"])
		}
		return all
	}
	plain, filled := []any{nil, nil, nil, "Look first.", nil}, []any{nil, "", nil, "Look first.", nil}

	c, server := fakeClient(model.Endpoint{BaseURL: "http://127.0.0.1/v1", KeyVariable: "DEEPSEEK_API_KEY"}, hello)
	complete(t, c, history)
	equal(t, reasoningIn(server.bodies[0]), filled)

	// Other servers may refuse the field, so they get it only once they have asked for it.
	c, server = fakeClient(testEndpoint, refuse(400, "The `reasoning_content` in the thinking mode must be passed back to the API."), hello)
	complete(t, c, history)
	complete(t, c, history)
	equal(t, [][]any{reasoningIn(server.bodies[0]), reasoningIn(server.bodies[1]), reasoningIn(server.bodies[2])}, [][]any{plain, filled, filled})
	equal(t, strings.Contains(server.bodies[2], "include_usage"), true)

	c, server = fakeClient(testEndpoint, refuse(400, "Missing reasoning_content"))
	_, err := c.Complete(t.Context(), history, nil)
	wantError(t, err, "Missing reasoning_content")
	equal(t, len(server.bodies), 2)
}
