package shape

// maxParts limits the fields, list levels and choices of a type.
// Types share their parts, so one that doubles at each step would soon take forever to walk.
const maxParts = 1000

// TooLarge reports whether the type has more than 1,000 parts, written out.
func (t *Type) TooLarge() bool { return t.roomLeft(maxParts) < 0 }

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
