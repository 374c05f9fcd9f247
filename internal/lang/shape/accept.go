package shape

import (
	"fmt"
	"slices"

	"skillrun/internal/text/suggest"
)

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
