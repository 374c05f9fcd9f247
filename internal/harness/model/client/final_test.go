package client

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"skillrun/internal/harness/model"
)

func TestAFinalRequestKeepsItsTools(t *testing.T) {
	type sent struct {
		Tools  json.RawMessage
		Choice json.RawMessage `json:"tool_choice"`
	}
	for _, tt := range []struct{ api, answerTool, final, insisting string }{
		{"anthropic", "", "", `{"type":"none"}`},
		{"anthropic", "answer", "", ""},
		{"chat", "", `"none"`, `"none"`},
		{"chat", "answer", "", `{"type":"function","function":{"name":"answer"}}`},
		{"responses", "", `"none"`, `"none"`},
		{"responses", "answer", "", `{"type":"function","name":"answer"}`},
		{"ollama", "", "", ""},
		{"ollama", "answer", "", ""},
	} {
		responses := []response{refuse(http.StatusUnauthorized, "no")}
		if tt.api == "ollama" { // it is first asked for its model and its version
			responses = append([]response{{body: "{}"}, {body: "{}"}}, responses...)
		}
		c, f := fakeClient(model.Endpoint{BaseURL: "http://127.0.0.1", Model: "m", API: tt.api, Context: 32000}, responses...)
		send := func(final, insist bool) sent {
			tools := []model.Tool{{Name: "Read"}, {Name: "answer"}}
			_, _ = c.Complete(t.Context(), model.Request{Messages: question.Messages, Tools: tools, AnswerTool: tt.answerTool, Final: final, Insist: insist}, nil)
			return decode[sent](t, f.bodies[len(f.bodies)-1])
		}
		first, final, insisting := send(false, false), send(true, false), send(true, true)
		if tools := string(first.Tools); !strings.Contains(tools, "Read") || string(final.Tools) != tools || string(insisting.Tools) != tools {
			t.Errorf("%+v: the tools are %s, %s and %s", tt, tools, final.Tools, insisting.Tools)
		}
		equal(t, []string{string(first.Choice), string(final.Choice), string(insisting.Choice)}, []string{"", tt.final, tt.insisting})
	}
}

func TestARefusedChoiceOfTheAnswerToolIsLeftOut(t *testing.T) {
	c, f := fakeClient(testEndpoint, refuse(http.StatusBadRequest, "Invalid tool_choice type: 'object'"), hello)
	complete(t, c, model.Request{Messages: question.Messages, Tools: []model.Tool{{Name: "answer"}}, AnswerTool: "answer", Final: true, Insist: true})
	equal(t, strings.Contains(f.bodies[1], "tool_choice"), false)
}
