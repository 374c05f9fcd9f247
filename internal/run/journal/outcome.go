package journal

import (
	"encoding/json"

	"skillrun/engine"
	"skillrun/internal/run/store"
)

// An outcome is what an entry holds. One that is all empty says that nothing was done.
type outcome struct {
	Done    bool   `json:"done,omitempty"`
	Value   Exact  `json:"value,omitzero"`
	Error   Exact  `json:"error,omitzero"`
	Skipped bool   `json:"skipped,omitempty"`
	Turn    string `json:"turn,omitempty"`
	// Notes are what an act taught its agent besides its value.
	Notes json.RawMessage `json:"notes,omitempty"`
	// Shortfall is why a task that is done fell short.
	Shortfall string `json:"shortfall,omitempty"`
}

// result is what the work gave, if it is done.
func (o outcome) result() (any, error) {
	if o.Shortfall != "" {
		return nil, &engine.Shortfall{Value: o.Value.Value, Reason: o.Shortfall}
	}
	return o.Value.Value, nil
}

func (o outcome) encode() json.RawMessage {
	value := o.Value.Value
	if value == nil {
		return encode(o)
	}
	o.Value = Exact{}
	return WithValue(o, value)
}

// stateOf counts a command's exit code other than 0 as a failure. Only its step knows whether it is one.
func stateOf(value any) store.State {
	if status, _ := value.(map[string]any); status["code"] != nil && status["code"] != 0 {
		return store.Failed
	}
	return store.Done
}
