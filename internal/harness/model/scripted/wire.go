package scripted

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/sashabaranov/go-openai"

	"skillrun/internal/harness/model"
)

// read decodes a request, without the reasoning that its messages echo.
func read(r *http.Request) (Request, error) {
	// The server notices a client leaving only once the body is read to its end.
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return Request{}, err
	}
	var body struct {
		Model    string
		Messages []openai.ChatCompletionMessage
		Tools    []struct{ Function model.Tool }
		Effort   string `json:"reasoning_effort"`
		Choice   string `json:"tool_choice"`
	}
	if err := json.Unmarshal(data, &body); err != nil {
		return Request{}, err
	}
	if len(body.Messages) == 0 {
		return Request{}, errors.New("the request has no messages")
	}
	request := Request{Model: body.Model, Effort: body.Effort, Header: r.Header}
	for _, m := range body.Messages {
		message := model.Message{Role: m.Role, Content: m.Content, CallID: m.ToolCallID}
		for _, c := range m.ToolCalls {
			message.Calls = append(message.Calls, model.Call{ID: c.ID, Name: c.Function.Name, Arguments: c.Function.Arguments})
		}
		request.Messages = append(request.Messages, message)
	}
	if body.Choice == "none" { // the model cannot call them
		return request, nil
	}
	for _, t := range body.Tools {
		request.Tools = append(request.Tools, t.Function)
	}
	return request, nil
}

func refuse(w http.ResponseWriter, a Answer) {
	status := cmp.Or(a.Status, http.StatusBadRequest)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(openai.ErrorResponse{
		Error: &openai.APIError{Type: "scripted", Message: cmp.Or(a.Error, http.StatusText(status))},
	})
}

type (
	choice = openai.ChatCompletionStreamChoice
	delta  = openai.ChatCompletionStreamChoiceDelta
)

// stream sends an answer in pieces, as a real server does. It ignores write errors: they mean that the client has left.
func stream(w http.ResponseWriter, r Request, a Answer) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(usage *openai.Usage, choices ...choice) {
		data, _ := json.Marshal(openai.ChatCompletionStreamResponse{Object: "chat.completion.chunk", Model: r.Model, Choices: append([]choice{}, choices...), Usage: usage})
		fmt.Fprintf(w, "data: %s\n\n", data)
		_ = http.NewResponseController(w).Flush()
	}

	send(nil, choice{Delta: delta{Role: model.RoleAssistant, ReasoningContent: a.Reasoning}})
	for _, piece := range pieces(a.Text) {
		send(nil, choice{Delta: delta{Content: piece}})
	}
	finish := "stop"
	for i, c := range a.Calls {
		finish = "tool_calls"
		id := cmp.Or(c.ID, fmt.Sprintf("call_%d_%d", r.Turn(), i))
		call := openai.ToolCall{Index: &i, ID: id, Type: openai.ToolTypeFunction, Function: openai.FunctionCall{Name: c.Name}}
		send(nil, choice{Delta: delta{ToolCalls: []openai.ToolCall{call}}})
		for _, piece := range pieces(c.Arguments) {
			call.ID, call.Function = "", openai.FunctionCall{Arguments: piece}
			send(nil, choice{Delta: delta{ToolCalls: []openai.ToolCall{call}}})
		}
	}
	send(nil, choice{FinishReason: openai.FinishReason(cmp.Or(a.Finish, finish))})

	input, output := tokens(r.Messages...), tokens(model.Message{Content: a.Text, Calls: a.Calls})
	send(&openai.Usage{PromptTokens: input, CompletionTokens: output, TotalTokens: input + output})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// pieces cuts text into at most four parts, between characters.
func pieces(text string) []string {
	var parts []string
	runes := []rune(text)
	for part := range slices.Chunk(runes, len(runes)/4+1) {
		parts = append(parts, string(part))
	}
	return parts
}

// tokens counts one for each message and one for every four bytes of its text.
func tokens(messages ...model.Message) int {
	size := 0
	for _, m := range messages {
		size += len(m.Content)
		for _, c := range m.Calls {
			size += len(c.Name) + len(c.Arguments)
		}
	}
	return len(messages) + size/4
}
