package ollama

import (
	"testing"

	"skillrun/internal/harness/model"
)

func TestDescriptionsKeepWhatOllamaDrops(t *testing.T) {
	got := newTool(model.Tool{Name: "t", Description: "Does it.", Parameters: []byte(`{
		"type": "object", "additionalProperties": false, "required": ["why"], "$defs": {"id": {"type": "string"}},
		"properties": {
			"why": {"type": "string", "description": "The reason.", "enum": ["a", "b"]},
			"line": {"type": "integer", "description": "From 1.", "minimum": 1},
			"found": {"type": "array", "items": {"properties": {"z": {}, "a": {}}}},
			"id": {"$ref": "#/$defs/id"},
			"extra": true
		}}`)}).Function
	if want := `Does it. Schema: {"$defs":{"id":{"type":"string"}}}`; got.Description != want {
		t.Errorf("the description is %s, want %s", got.Description, want)
	}
	want := `{"additionalProperties":false,"required":["why"],"$defs":{"id":{"type":"string"}},"type":"object","properties":{` +
		`"why":{"type":"string","enum":["a","b"],"description":"The reason."},` +
		`"line":{"type":"integer","minimum":1,"description":"From 1. Schema: {\"minimum\":1}"},` +
		`"found":{"type":"array","items":{"properties":{"z":{},"a":{}}},"description":"Schema: {\"items\":{\"properties\":{\"z\":{},\"a\":{}}}}"},` +
		`"id":{"$ref":"#/$defs/id","description":"Schema: {\"$ref\":\"#/$defs/id\"}"},` +
		`"extra":{}}}`
	if string(got.Parameters) != want {
		t.Errorf("the schema is\n%s, want\n%s", got.Parameters, want)
	}
}
