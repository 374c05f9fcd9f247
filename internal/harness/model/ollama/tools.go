package ollama

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"skillrun/internal/harness/model"
)

// Ollama reads a tool's schema into a struct with only a few of JSON Schema's keywords, and sorts the fields of a list's
// items by name. Some models are then shown no more of a parameter than its type, choices and description.
// So all else that a schema says is repeated in a description, which every model sees.

type tool struct {
	Type     string     `json:"type"`
	Function model.Tool `json:"function"`
}

// A member is one name and value of a JSON object.
type member struct {
	name  string
	value json.RawMessage
}

// An object keeps its members in order, since a model writes a result's fields in the order of its schema.
type object []member

func newTool(t model.Tool) tool {
	schema := parseObject(t.Parameters)
	properties := parseObject(schema.get("properties"))
	for i, p := range properties {
		property := parseObject(p.value) // Ollama refuses the schema `true`, which becomes the same as {}
		var description string
		_ = json.Unmarshal(property.get("description"), &description) // it may have none
		if description = describe(description, property.without("type", "enum", "description", "title")); description != "" {
			text, _ := json.Marshal(description) // a string always encodes
			property = append(property.without("description"), member{"description", text})
		}
		properties[i].value = property.encode()
	}
	t.Description = describe(t.Description, schema.without("type", "properties", "required", "additionalProperties", "title", "$schema"))
	t.Parameters = append(schema.without("type", "properties"), member{"type", []byte(`"object"`)}, member{"properties", properties.encode()}).encode()
	return tool{"function", t}
}

// describe adds the rest of a schema to its description.
func describe(description string, rest object) string {
	if len(rest) == 0 {
		return description
	}
	return strings.TrimSpace(description + " Schema: " + string(rest.encode()))
}

// parseObject returns no members for any other JSON value.
func parseObject(data json.RawMessage) (o object) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return nil
	}
	for decoder.More() {
		key, _ := decoder.Token()
		name, _ := key.(string)
		m := member{name: name}
		if decoder.Decode(&m.value) != nil {
			return nil
		}
		o = append(o, m)
	}
	return o
}

func (o object) get(name string) json.RawMessage {
	if i := slices.IndexFunc(o, func(m member) bool { return m.name == name }); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o object) without(names ...string) object {
	return slices.DeleteFunc(slices.Clone(o), func(m member) bool { return slices.Contains(names, m.name) })
}

func (o object) encode() json.RawMessage {
	out := bytes.NewBufferString("{")
	for i, m := range o {
		if i > 0 {
			out.WriteByte(',')
		}
		name, _ := json.Marshal(m.name) // a string always encodes
		out.Write(append(name, ':'))
		_ = json.Compact(out, m.value) // it has been parsed as JSON
	}
	return append(out.Bytes(), '}')
}
