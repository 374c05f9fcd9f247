// Package shape holds the types of the step language and the values that have them.
//
// A value is what JSON can hold: nil, a string, a bool, an int, a float64 that is not
// whole, a []any or a map[string]any. A whole number too large for an int is a float64 if that keeps
// its digits, and else a json.Number. Values and types are shared freely and never changed.
package shape

import (
	"encoding/json"
	"slices"
	"strings"
)

// Kind is the sort of a Type.
type Kind string

// The kinds.
const (
	KindAny    Kind = "any"
	KindNil    Kind = "nil" // also the element of [], and a type that is not known yet
	KindString Kind = "string"
	KindInt    Kind = "int"
	KindNumber Kind = "number"
	KindBool   Kind = "bool"
	KindList   Kind = "list"
	KindMap    Kind = "map" // any keys, and values of one type
	KindObject Kind = "object"
)

// A Type describes a set of values. It is plain data.
type Type struct {
	Kind     Kind            `json:"kind"`
	Name     string          `json:"name,omitempty"`     // of the Go struct that it stands for
	Choices  []string        `json:"choices,omitempty"`  // all that a string may hold
	Literals []string        `json:"literals,omitempty"` // all that a string happens to hold
	Unset    int             `json:"unset,omitempty"`    // an int's empty value
	Elem     *Type           `json:"elem,omitempty"`
	Fields   []Field         `json:"fields,omitempty"`
	Source   json.RawMessage `json:"source,omitempty"` // the JSON Schema that it was read from
}

// A Field is a member of an object.
type Field struct {
	Name     string `json:"name"`
	Type     *Type  `json:"type"`
	Optional bool   `json:"optional,omitempty"`
	Doc      string `json:"doc,omitempty"`
}

// The types without parts.
var (
	Any    = &Type{Kind: KindAny}
	Nil    = &Type{Kind: KindNil}
	String = &Type{Kind: KindString}
	Int    = &Type{Kind: KindInt}
	Number = &Type{Kind: KindNumber}
	Bool   = &Type{Kind: KindBool}
)

// ListOf returns the type of lists of elem.
func ListOf(elem *Type) *Type { return &Type{Kind: KindList, Elem: elem} }

// MapOf returns the type of maps to elem.
func MapOf(elem *Type) *Type { return &Type{Kind: KindMap, Elem: elem} }

// ObjectOf returns the type of objects with these fields.
func ObjectOf(fields ...Field) *Type { return &Type{Kind: KindObject, Fields: fields} }

// ChoiceOf returns the type of strings that are one of the choices.
func ChoiceOf(choices ...string) *Type { return &Type{Kind: KindString, Choices: choices} }

// Field finds a member of an object.
func (t *Type) Field(name string) (Field, bool) {
	if i := slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == name }); i >= 0 {
		return t.Fields[i], true
	}
	return Field{}, false
}

// FieldNames lists the members of an object.
func (t *Type) FieldNames() []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// Unknown reports whether nothing can be said about the values before the run.
func (t *Type) Unknown() bool { return t.Kind == KindAny || t.Kind == KindNil }

// Numeric reports whether the values are numbers.
func (t *Type) Numeric() bool { return t.Kind == KindInt || t.Kind == KindNumber }

// Strings returns every string that a value can be, or nil when that is not known.
func (t *Type) Strings() []string { return append(slices.Clip(t.Choices), t.Literals...) }

// Empty is the value of a skipped step or a missing field.
func (t *Type) Empty() any {
	switch t.Kind {
	case KindString:
		return ""
	case KindInt, KindNumber:
		return t.Unset
	case KindBool:
		return false
	case KindList:
		return []any{}
	case KindMap, KindObject:
		object := make(map[string]any, len(t.Fields))
		for _, f := range t.Fields {
			object[f.Name] = f.Type.Empty()
		}
		return object
	}
	return nil
}

// String writes the type as a shape, without the insides of an object's fields.
func (t *Type) String() string {
	switch {
	case t.Choices != nil:
		return strings.Join(t.Choices, " | ")
	case t.Kind == KindList && t.Elem.Kind == KindNil:
		return "[]"
	case t.Kind == KindList:
		return "[" + t.Elem.String() + "]"
	case t.Kind == KindObject:
		return "{" + strings.Join(t.FieldNames(), ", ") + "}"
	}
	return string(t.Kind)
}
