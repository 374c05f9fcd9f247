package anthropictest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strconv"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/scripted"
)

type request struct {
	Model        string
	MaxTokens    int `json:"max_tokens"`
	Stream       bool
	System       content
	Tools        []block
	Messages     []turn
	ToolChoice   struct{ Type, Name string } `json:"tool_choice"`
	OutputConfig struct{ Effort string }     `json:"output_config"`
	Mark         *mark                       `json:"cache_control"`
}

type turn struct {
	Role    string
	Content content
}

type mark struct{ Type string }

// A block is a tool's definition, or a piece of the system prompt or of a message.
type block struct {
	Type, Text, ID, Name, Description, Signature string

	Thinking  *string
	Input     json.RawMessage
	Schema    json.RawMessage `json:"input_schema"`
	ToolUseID string          `json:"tool_use_id"`
	Content   content
	Mark      *mark `json:"cache_control"`

	role string // of its message, or else "tools" or "system"
}

// content is a list of blocks, for which a string may stand.
type content []block

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return decodeStrictly(data, (*[]block)(c))
}

func (c content) text() (text string) {
	for _, b := range c {
		text += b.Text
	}
	return text
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// read decodes a request, and checks it.
func read(header http.Header, body []byte) (*request, error) {
	r := &request{}
	if err := decodeStrictly(body, r); err != nil {
		return nil, err
	}
	return r, r.check(header)
}

// prompt returns all blocks in the order in which the model reads them.
func (r *request) prompt() (blocks []block) {
	for _, t := range append([]turn{{"tools", r.Tools}, {"system", r.System}}, r.Messages...) {
		for _, b := range t.Content {
			b.role = t.Role
			blocks = append(blocks, b)
		}
	}
	return blocks
}

// scripted returns the request as a script sees it.
func (r *request) scripted(header http.Header) scripted.Request {
	out := scripted.Request{Model: r.Model, Effort: r.OutputConfig.Effort, Header: header}
	for _, b := range r.prompt() {
		switch {
		case b.role == "tools":
			out.Tools = append(out.Tools, model.Tool{Name: b.Name, Description: b.Description, Parameters: b.Schema})
			continue
		case b.Type == "tool_result":
			out.Messages = append(out.Messages, model.Message{Role: model.RoleTool, CallID: b.ToolUseID, Content: b.Content.text()})
			continue
		case len(out.Messages) == 0 || out.Last().Role != b.role:
			out.Messages = append(out.Messages, model.Message{Role: b.role})
		}
		m := &out.Messages[len(out.Messages)-1]
		switch m.Content += b.Text; b.Type {
		case "thinking":
			m.Echo = json.RawMessage(strconv.Quote(b.Signature))
		case "tool_use":
			m.Calls = append(m.Calls, model.Call{ID: b.ID, Name: b.Name, Arguments: string(b.Input)})
		}
	}
	return out
}
