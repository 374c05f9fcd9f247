package model

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// responsesAPI is OpenAI's Responses API. Nothing is stored at the provider, so each
// request carries the items of earlier answers, their encrypted reasoning included.
type responsesAPI struct{}

// outputItems is the [Message.Echo] of this API.
type outputItems struct {
	Output []json.RawMessage `json:"output"`
}

func (responsesAPI) encode(model string, r Request, plain bool) ([]byte, error) {
	type tool struct {
		Type string `json:"type"`
		Tool
		Strict bool `json:"strict"` // left out, it would make optional parameters required
	}
	body := struct {
		Model   string                   `json:"model"`
		Stream  bool                     `json:"stream"`
		Store   bool                     `json:"store"`
		Include []openai.ResponseInclude `json:"include,omitempty"`
		Tools   []tool                   `json:"tools,omitempty"`
		Input   []item                   `json:"input"`
	}{Model: model, Stream: true}
	if !plain {
		body.Include = []openai.ResponseInclude{openai.ResponseIncludeReasoningEncryptedContent}
	}
	for _, t := range r.Tools {
		t.Parameters = t.parameters()
		body.Tools = append(body.Tools, tool{Type: "function", Tool: t})
	}
	for _, m := range r.Messages {
		items, err := inputItems(m)
		if err != nil {
			return nil, err
		}
		body.Input = append(body.Input, items...)
	}
	return json.Marshal(body)
}

// An item is an element of a request's input. It keeps fields that we do not know.
type item map[string]json.RawMessage

func (i item) with(key, value string) item {
	i[key], _ = json.Marshal(value) // a string always encodes
	return i
}

func (i item) withCall(c Call) item {
	return i.with("type", "function_call").with("call_id", c.ID).with("name", c.Name).with("arguments", c.arguments())
}

func inputItems(m Message) ([]item, error) {
	if m.Role == RoleTool {
		return []item{item{}.with("type", "function_call_output").with("call_id", m.CallID).with("output", m.content())}, nil
	}
	var echo struct{ Output []item }
	if present(m.Echo) {
		if err := json.Unmarshal(m.Echo, &echo); err != nil {
			return nil, err
		}
	}
	var items []item
	if len(echo.Output) == 0 && (m.Content != "" || len(m.Calls) == 0) {
		items = append(items, item{}.with("role", m.Role).with("content", m.Content))
	}
	// The message's calls overrule the echoed ones, whose ids and arguments may be unfit.
	calls := m.Calls
	for _, echoed := range echo.Output {
		switch {
		case string(echoed["type"]) != `"function_call"`:
			items = append(items, echoed)
		case len(calls) > 0:
			items, calls = append(items, echoed.withCall(calls[0])), calls[1:]
		}
	}
	for _, call := range calls {
		items = append(items, item{}.withCall(call))
	}
	return items, nil
}

func (responsesAPI) optional() []string { return []string{"encrypted content is not supported"} }

func (responsesAPI) open(ctx context.Context, client *openai.Client) (io.Closer, answer, error) {
	s, err := client.CreateResponseStream(ctx, openai.CreateResponseRequest{}) // the exchange supplies the body
	return s, &responsesAnswer{}, err
}

type response struct {
	outputItems
	Status     openai.ResponseStatus            `json:"status"`
	Error      json.RawMessage                  `json:"error"`
	Incomplete openai.ResponseIncompleteDetails `json:"incomplete_details"`
	Usage      openai.ResponseUsage             `json:"usage"`
}

// A responsesAnswer ignores deltas: the API repeats each item when it is whole.
type responsesAnswer struct {
	items []json.RawMessage
	size  int
	final *response
}

func (a *responsesAnswer) add(data []byte) error {
	var event struct {
		Type     openai.ResponseStreamEventType `json:"type"`
		Item     json.RawMessage                `json:"item"`
		Response *response                      `json:"response"`
		Error    json.RawMessage                `json:"error"`
	}
	if err := decodeEvent(data, &event); err != nil {
		return err
	}
	if event.Type == openai.ResponseStreamEventError || present(event.Error) {
		return streamFailure(data)
	}
	switch event.Type {
	case "": // the server did not stream
		if err := json.Unmarshal(data, &event.Response); err != nil {
			return err
		}
		a.final = event.Response
	case openai.ResponseStreamEventCompleted, openai.ResponseStreamEventIncomplete, openai.ResponseStreamEventFailed:
		a.final = event.Response
	case openai.ResponseStreamEventOutputItemDone:
		a.items = append(a.items, event.Item)
		a.size += len(event.Item)
		if a.size > maxEvent { // the last event repeats them all
			return tooLarge("an answer", maxAnswer)
		}
	}
	return nil
}

func (a *responsesAnswer) finished() bool { return a.final != nil && a.final.Status != "" }

func (a *responsesAnswer) reply() (Reply, error) {
	r := a.final
	reply := Reply{Usage: Usage{InputTokens: r.Usage.InputTokens, OutputTokens: r.Usage.OutputTokens}}
	if details := r.Usage.InputTokensDetails; details != nil {
		reply.Usage.CachedTokens = details.CachedTokens
	}
	if present(r.Error) {
		return reply, streamFailure(r.Error)
	}
	if r.Status != openai.ResponseStatusCompleted {
		return reply, finishFailure(cmp.Or(r.Incomplete.Reason, string(r.Status)))
	}

	if len(r.Output) == 0 { // some gateways do not repeat the items at the end
		r.Output = a.items
	}
	var err error
	reply.Message, err = r.message()
	return reply, err
}

// message gathers the text and the calls of the items, and keeps all of them as its echo.
func (o outputItems) message() (m Message, err error) {
	var content strings.Builder
	size := 0 // of all but the text
	for _, raw := range o.Output {
		var item openai.ResponseOutputItem
		if err := json.Unmarshal(raw, &item); err != nil {
			return m, broken(err)
		}
		switch item.Type {
		case "function_call":
			m.Calls = append(m.Calls, Call{ID: item.CallID, Name: item.Name, Arguments: item.Arguments})
			size += len(item.CallID) + len(item.Name) + len(item.Arguments)
		case "message":
			if content.Len() > 0 {
				content.WriteString("\n\n")
			}
			for _, part := range item.Content {
				if part.Refusal != "" {
					return m, declined(part.Refusal)
				}
				content.WriteString(part.Text)
			}
		default:
			size += len(raw)
		}
	}
	m.Content = content.String()
	m.Echo, _ = json.Marshal(o) // every item has been parsed as JSON
	return m, checkSize(size+len(m.Content), len(m.Calls))
}
