package tool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"skillrun/internal/text/suggest"
)

// enumSchemas are the types of parameters that take one of a few words.
var enumSchemas = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[outputMode](): {Type: "string", Enum: []any{string(showFiles), string(showContent), string(showCount)}},
	reflect.TypeFor[todoStatus](): {Type: "string", Enum: []any{"pending", "in_progress", "completed"}},
}

// Schema returns the JSON Schema of the parameters that are the fields of A, for a tool that is defined elsewhere.
// It does not forbid other parameters.
func Schema[A any]() json.RawMessage {
	_, text := schemaOf[A](false)
	return text
}

// schemaOf returns the schema of A and its JSON text. A strict schema forbids parameters that it does not list.
func schemaOf[A any](strict bool) (*jsonschema.Schema, json.RawMessage) {
	schema, err := jsonschema.For[A](&jsonschema.ForOptions{TypeSchemas: enumSchemas})
	if err != nil {
		panic(err) // A is one of our own types
	}
	simplify(schema, strict)
	text, err := json.Marshal(schema)
	if err != nil {
		panic(err)
	}
	return schema, text
}

func simplify(schema *jsonschema.Schema, strict bool) {
	if !strict {
		schema.AdditionalProperties = nil
	}
	if schema.Items != nil {
		schema.Type, schema.Types = "array", nil // some servers refuse a choice of types
		simplify(schema.Items, strict)
	}
	for _, property := range schema.Properties {
		simplify(property, strict)
	}
}

// decode reads a model's arguments into a struct. Models often quote numbers and booleans, and send null
// or "" for what they mean to leave out.
func decode(raw json.RawMessage, schema *jsonschema.Schema, args any) error {
	known := strings.Join(schema.PropertyOrder, ", ")
	var given map[string]any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber() // a number that stands for text keeps its spelling
	if len(bytes.TrimSpace(raw)) > 0 && (!json.Valid(raw) || decoder.Decode(&given) != nil) {
		return fmt.Errorf("the arguments must be one JSON object; its parameters are %s", known)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		property := schema.Properties[name]
		switch {
		case given[name] == nil:
			delete(given, name)
		case property == nil:
			return fmt.Errorf("there is no parameter %q%s", name, suggest.Cure(name, schema.PropertyOrder))
		case given[name] == "" && (property.Type != "string" || property.Enum != nil):
			delete(given, name)
		default:
			value, want := convert(given[name], property)
			if want != "" {
				return fmt.Errorf("%s must be %s", name, want)
			}
			given[name] = value
		}
	}
	for _, name := range schema.Required {
		if given[name] == nil {
			return fmt.Errorf("%s is required; the parameters are %s", name, known)
		}
	}
	text, err := json.Marshal(given)
	if err != nil {
		return err
	}
	err = json.Unmarshal(text, args)
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be a JSON %s; follow the tool's schema", e.Field, e.Value)
	}
	return err
}

// convert returns a value in the type of its property, or else says what is wanted.
func convert(value any, property *jsonschema.Schema) (converted any, want string) {
	text := fmt.Sprint(value)
	switch property.Type {
	case "integer":
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || n < 0 || n != math.Trunc(n) {
			return nil, "a whole number, 0 or more"
		}
		return int(min(n, 1e9)), ""
	case "boolean":
		b, err := strconv.ParseBool(strings.TrimSpace(text))
		if err != nil {
			return nil, "true or false"
		}
		return b, ""
	case "string":
		if property.Enum != nil && !slices.Contains(property.Enum, any(text)) {
			return nil, fmt.Sprintf("one of %q", property.Enum)
		}
		switch value.(type) {
		case []any, map[string]any:
			return nil, "one string"
		}
		return text, ""
	}
	return value, ""
}
