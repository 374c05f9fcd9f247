package shape

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

var schemaTypes = map[Kind]string{
	KindString: "string", KindInt: "integer", KindNumber: "number", KindBool: "boolean",
	KindList: "array", KindMap: "object", KindObject: "object",
}

// Schema writes the type as a JSON Schema, with fields in their declared order:
// a model reasons in the order in which it writes.
func (t *Type) Schema() json.RawMessage {
	if t.Source != nil {
		return t.Source
	}
	schema, _ := json.Marshal(t.schema()) // fails only for a contradictory schema
	return schema
}

func (t *Type) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: schemaTypes[t.Kind]}
	for _, choice := range t.Choices {
		s.Enum = append(s.Enum, choice)
	}
	switch {
	case t.Source != nil:
		// A wrapped schema still finds its definitions, which wrapping moves to the top.
		_ = json.Unmarshal(t.Source, s) // FromSchema has read it before
	case t.Unknown():
		s.Description = "any JSON value" // an empty schema is written as true, which some servers refuse
	case t.Kind == KindList:
		s.Items = t.Elem.schema()
	case t.Kind == KindMap:
		s.AdditionalProperties = t.Elem.schema()
	case t.Kind == KindObject:
		s.Properties, s.PropertyOrder = map[string]*jsonschema.Schema{}, t.FieldNames()
		for _, f := range t.Fields {
			property := f.Type.schema()
			if f.Doc != "" {
				property.Description = f.Doc
			}
			if f.Type.Source != nil {
				s.Defs, s.Definitions = property.Defs, property.Definitions
				property.Defs, property.Definitions, property.Schema = nil, nil, ""
			}
			s.Properties[f.Name] = property
			if !f.Optional {
				s.Required = append(s.Required, f.Name)
			}
		}
	}
	return s
}

// FromSchema reads a JSON Schema. What has no counterpart among the types is Any
// to expressions, but Conform still validates a value against the whole schema.
func FromSchema(source string) (*Type, error) {
	resolved, err := resolve([]byte(source))
	if err != nil {
		return nil, err
	}
	reader := schemaReader{root: resolved.Schema(), types: map[*jsonschema.Schema]*Type{}}
	t := *reader.read(reader.root)
	t.Source = json.RawMessage(source)
	return &t, nil
}

func resolve(source []byte) (*jsonschema.Resolved, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(source, &schema); err != nil {
		return nil, err
	}
	if strings.Contains(schema.Schema, "draft-0") {
		schema.Schema = "http://json-schema.org/draft-07/schema#"
	} else {
		schema.Schema = ""
	}
	return schema.Resolve(nil)
}

func validate(source []byte, v any) error {
	resolved, err := resolve(source)
	if err != nil {
		return err
	}
	if err := resolved.Validate(v); err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "validating root: "))
	}
	return nil
}

type schemaReader struct {
	root  *jsonschema.Schema
	types map[*jsonschema.Schema]*Type
}

func (r schemaReader) read(s *jsonschema.Schema) *Type {
	if s == nil {
		return Any
	}
	if r.types[s] == nil {
		r.types[s] = Any // for a schema that holds itself
		r.types[s] = r.convert(s).Bounded()
	}
	return r.types[s]
}

func (r schemaReader) convert(s *jsonschema.Schema) *Type {
	if target := referredTo(r.root, s.Ref); target != nil {
		return r.read(target)
	}
	var choices []string
	for _, v := range s.Enum {
		if choice, ok := v.(string); ok {
			choices = append(choices, choice)
		}
	}
	kind := s.Type
	if kinds := slices.DeleteFunc(slices.Clone(s.Types), func(k string) bool { return k == "null" }); len(kinds) == 1 {
		kind = kinds[0]
	}
	switch {
	case choices != nil && len(choices) == len(s.Enum):
		return ChoiceOf(choices...)
	case kind == "array":
		return ListOf(r.read(s.Items))
	case (kind == "object" || kind == "") && s.Properties != nil && s.AllOf == nil && s.AnyOf == nil && s.OneOf == nil:
		object := ObjectOf()
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			object.Fields = append(object.Fields, Field{Name: name, Type: r.read(s.Properties[name]), Optional: !slices.Contains(s.Required, name)})
		}
		return object
	case kind == "object":
		return MapOf(Any)
	}
	for _, t := range []*Type{String, Int, Number, Bool} {
		if schemaTypes[t.Kind] == kind {
			return t
		}
	}
	return Any
}
