package shape

// maxParts limits the fields, list levels and choices of a type.
// Types share their parts, so one that doubles at each step would soon take forever to walk.
const maxParts = 1000

// TooLarge reports whether the type has more than 1,000 parts, written out.
func (t *Type) TooLarge() bool { return t.partsLeft(maxParts) < 0 }

func (t *Type) partsLeft(remaining int) int {
	if remaining -= len(t.Choices) + len(t.Fields); remaining >= 0 && t.Elem != nil {
		remaining = t.Elem.partsLeft(remaining - 1)
	}
	for i := 0; remaining >= 0 && i < len(t.Fields); i++ {
		remaining = t.Fields[i].Type.partsLeft(remaining)
	}
	return remaining
}

// Bounded is the type itself, or Any if it is TooLarge. Only the run then checks its values.
func (t *Type) Bounded() *Type {
	if t.TooLarge() {
		return Any
	}
	return t
}

// Size counts the parts and the literals of a type that is not TooLarge. The time
// that it takes to combine or compare types grows with it.
func (t *Type) Size() int {
	size := len(t.Choices) + len(t.Literals) + len(t.Fields)
	if t.Elem != nil {
		size += 1 + t.Elem.Size()
	}
	for _, f := range t.Fields {
		size += f.Type.Size()
	}
	return size
}
