package chat

import (
	"strings"

	quickjson "github.com/segmentio/encoding/json"

	"skillrun/internal/harness/model/wire"
)

// content is the text of a message. Mistral's reasoning models send it as a list of parts, of which those that hold thinking are no text.
type content string

// UnmarshalJSON implements [json.Unmarshaler].
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return quickjson.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	if err := wire.DecodeEvent(data, &parts); err != nil {
		return err
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return nil
}
