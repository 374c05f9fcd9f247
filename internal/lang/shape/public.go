package shape

import "encoding/json"

// Public is a Type as other programs see it, under the name engine.Shape. Its methods are a promise to them.
type Public struct{ t *Type }

// Publish wraps a type, unless that is nil.
func Publish(t *Type) *Public {
	if t == nil {
		return nil
	}
	return &Public{t}
}

// Unwrap is the inverse of Publish.
func Unwrap(p *Public) *Type {
	if p == nil {
		return nil
	}
	return p.t
}

// String is the shape as a skill writes it.
func (p *Public) String() string { return p.t.String() }

// Schema is its JSON Schema.
func (p *Public) Schema() json.RawMessage { return p.t.Schema() }

// IsBool reports whether a value is true or false.
func (p *Public) IsBool() bool { return p.t.Kind == KindBool }

// Choices lists all that a string may be, or is nil.
func (p *Public) Choices() []string { return p.t.Choices }

// Parse reads a value as a person types it.
func (p *Public) Parse(text string) (any, error) { return p.t.Parse(text) }

// Conform checks a value, and fills in its optional fields.
func (p *Public) Conform(value any) (any, error) { return p.t.Conform(value) }

// MarshalJSON lets a task be stored or sent to a worker. What it writes is only for UnmarshalJSON.
func (p *Public) MarshalJSON() ([]byte, error) { return json.Marshal(p.t) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Public) UnmarshalJSON(data []byte) error { return json.Unmarshal(data, &p.t) }
