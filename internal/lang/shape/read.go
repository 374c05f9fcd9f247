package shape

import (
	"maps"
	"reflect"
)

// Read checks a value that a person or a program gives, and reads text as [Type.Parse] does.
// It accepts what it has returned, although an optional field that was filled in may not fit its own type.
func (t *Type) Read(given any) (any, error) {
	value, err := Normalize(given)
	if err != nil {
		return nil, err
	}
	if text, ok := value.(string); ok {
		return t.Parse(text)
	}
	return t.Conform(t.withoutEmpty(value))
}

// withoutEmpty returns a value without the optional fields that are empty.
func (t *Type) withoutEmpty(value any) any {
	if list, ok := value.([]any); ok && t.Kind == KindList {
		items := make([]any, len(list))
		for i, item := range list {
			items[i] = t.Elem.withoutEmpty(item)
		}
		return items
	}
	object, ok := value.(map[string]any)
	if !ok {
		return value
	}
	object = maps.Clone(object)
	for _, f := range t.Fields {
		if field, has := object[f.Name]; f.Optional && f.Type.IsEmpty(field) {
			delete(object, f.Name)
		} else if has {
			object[f.Name] = f.Type.withoutEmpty(field)
		}
	}
	return object
}

// IsEmpty reports whether a value is the type's [Type.Empty].
func (t *Type) IsEmpty(value any) bool { return reflect.DeepEqual(value, t.Empty()) }

// Scalar reports whether the values are text, numbers or booleans.
func (t *Type) Scalar() bool { return t.Kind == KindString || t.Kind == KindBool || t.Numeric() }

// Columns lists the fields of an object, or of the objects in a list.
func (t *Type) Columns() []string {
	if t.Kind == KindList {
		t = t.Elem
	}
	return t.FieldNames()
}
