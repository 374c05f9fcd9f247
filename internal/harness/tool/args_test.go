package tool_test

import (
	"testing"

	"skillrun/internal/harness/tool"
)

func TestASchemaKeepsTheOrderOfFieldsAndForbidsNothing(t *testing.T) {
	type option struct {
		Label string `json:"label" jsonschema:"Its name."`
		Best  bool   `json:"best,omitempty"`
	}
	type question struct {
		Options []option `json:"options,omitempty"`
	}
	got := tool.Schema[struct {
		Questions []question `json:"questions"`
	}]()
	const want = `{"type":"object","properties":{"questions":{"type":"array","items":{"type":"object","properties":{"options":{"type":"array",` +
		`"items":{"type":"object","properties":{"label":{"type":"string","description":"Its name."},"best":{"type":"boolean"}},` +
		`"required":["label"]}}}}}},"required":["questions"]}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}
