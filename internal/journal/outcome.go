package journal

import (
	"bytes"
	"encoding/json"
	"slices"

	"skillrun/internal/store"
)

// An outcome is what an entry holds. One that is all empty says that nothing was done.
type outcome struct {
	Done    bool   `json:"done,omitempty"`
	Value   Exact  `json:"value,omitzero"`
	Error   Exact  `json:"error,omitzero"`
	Skipped bool   `json:"skipped,omitempty"`
	Turn    string `json:"turn,omitempty"`
}

// encode writes an outcome into a buffer of just its size.
func (o outcome) encode() json.RawMessage {
	value := o.Value.Value
	if value == nil {
		return encode(o)
	}
	o.Value = Exact{}
	head := append(bytes.TrimSuffix(encode(o), []byte("}")), `,"value":`...)
	var size length
	writeExact(&size, value)
	b := bytes.NewBuffer(slices.Grow(head, int(size)+1))
	writeExact(b, value)
	return append(b.Bytes(), '}')
}

// stateOf counts a command's exit code other than 0 as a failure. Only its step knows whether it is one.
func stateOf(value any) store.State {
	if status, _ := value.(map[string]any); status["code"] != nil && status["code"] != 0 {
		return store.Failed
	}
	return store.Done
}
