package shape

import (
	"fmt"
	"slices"

	"skillrun/internal/suggest"
)

// MaxParts is the most fields, list levels and choices that a type is followed through.
// Types share their parts, so one that doubles at each step would soon take forever to walk.
const MaxParts = 1000

// TooLarge reports whether the type has more than MaxParts, written out.
func (t *Type) TooLarge() bool { return t.roomLeft(MaxParts) < 0 }

func (t *Type) roomLeft(room int) int {
	if room -= len(t.Choices) + len(t.Fields); room >= 0 && t.Elem != nil {
		room = t.Elem.roomLeft(room - 1)
	}
	for i := 0; room >= 0 && i < len(t.Fields); i++ {
		room = t.Fields[i].Type.roomLeft(room)
	}
	return room
}

// Bounded is the type itself, or Any if it is TooLarge. Only the run then checks its values.
func (t *Type) Bounded() *Type {
	if t.TooLarge() {
		return Any
	}
	return t
}

// mostLiterals is the number of strings past which a union only says that it is text.
const mostLiterals = 100

// Union is the narrowest type that has the values of both.
func Union(a, b *Type) *Type {
	switch {
	case a == b || b.Kind == KindNil:
		return a
	case a.Kind == KindNil:
		return b
	case a.Numeric() && b.Numeric() && a.Kind != b.Kind:
		return Number
	case a.Kind == KindMap && b.Kind == KindObject:
		return MapOf(Union(a.Elem, b.Values()))
	case a.Kind == KindObject && b.Kind == KindMap:
		return Union(b, a)
	case a.Kind != b.Kind:
		return Any
	case a.Kind == KindList || a.Kind == KindMap:
		return &Type{Kind: a.Kind, Elem: Union(a.Elem, b.Elem)}
	case a.Kind == KindObject:
		return unionOfObjects(a, b).Bounded()
	case a.Kind != KindString:
		return a
	case a.Strings() == nil || b.Strings() == nil:
		return String
	case a.Choices != nil && slices.Equal(a.Choices, b.Choices):
		return a
	case len(a.Choices) > mostLiterals || len(b.Choices) > mostLiterals:
		return String
	}
	all := a.Strings()
	for _, s := range b.Strings() {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	if a.Choices != nil || b.Choices != nil {
		return ChoiceOf(all...)
	}
	if len(all) > mostLiterals {
		return String
	}
	return &Type{Kind: KindString, Literals: all}
}

func unionOfObjects(a, b *Type) *Type {
	union := ObjectOf()
	if a.Name == b.Name {
		union.Name = a.Name
	}
	rest := make(map[string]Field, len(b.Fields))
	for _, f := range b.Fields {
		rest[f.Name] = f
	}
	for _, f := range a.Fields {
		other, shared := rest[f.Name]
		delete(rest, f.Name)
		if shared {
			f.Type = Union(f.Type, other.Type)
		}
		f.Optional = f.Optional || other.Optional || !shared
		union.Fields = append(union.Fields, f)
	}
	for _, f := range b.Fields {
		if _, left := rest[f.Name]; left {
			f.Optional = true
			union.Fields = append(union.Fields, f)
		}
	}
	return union
}

// Values is the type of whatever a list, a map or an object holds.
func (t *Type) Values() *Type {
	switch t.Kind {
	case KindList, KindMap:
		return t.Elem
	case KindObject:
		values := Nil
		for _, f := range t.Fields {
			values = Union(values, f.Type)
		}
		return values
	case KindNil:
		return Nil
	}
	return Any
}

// Accepts says why a value of the other type can never stand where t is wanted. What
// only the run can tell, such as whether a string is one of the choices, is accepted.
func (t *Type) Accepts(other *Type) error {
	switch {
	case t.Unknown() || other.Unknown() || t.Numeric() && other.Numeric():
	case t.Kind == KindObject && other.Kind == KindMap:
	case t.Kind == KindMap && other.Kind == KindObject, t.Kind == other.Kind && t.Elem != nil:
		if err := t.Elem.Accepts(other.Values()); err != nil {
			return fmt.Errorf("its items: %w", err)
		}
	case t.Kind != other.Kind:
		return fmt.Errorf("expected %s, got %s", t, other)
	case t.Choices != nil:
		for _, s := range other.Literals {
			if err := t.Allows(s); err != nil && s != "" {
				return err
			}
		}
	default:
		for _, want := range t.Fields {
			if have, ok := other.Field(want.Name); ok {
				if err := want.Type.Accepts(have.Type); err != nil {
					return fmt.Errorf("field %s: %w", want.Name, err)
				}
			} else if !want.Optional {
				return fmt.Errorf("%s has no field %q", other, want.Name)
			}
		}
	}
	return nil
}

// Allows says why a string is none of the type's choices.
func (t *Type) Allows(s string) error {
	if t.Choices == nil || slices.Contains(t.Choices, s) {
		return nil
	}
	if nearest := suggest.Nearest(s, t.Choices); nearest != "" {
		return fmt.Errorf("%q is not one of %s; did you mean %q?", s, t, nearest)
	}
	return fmt.Errorf("%.80q is not one of %s", s, t)
}
