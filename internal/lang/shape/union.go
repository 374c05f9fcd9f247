package shape

import "slices"

// Union is the narrowest type that has the values of all these. It looks at each
// different type once, so give it all of them rather than two at a time.
func Union(types ...*Type) *Type {
	seen := map[*Type]bool{}
	types = slices.DeleteFunc(slices.Clone(types), func(t *Type) bool {
		repeated := seen[t]
		seen[t] = true
		return repeated || t.Kind == KindNil
	})
	all := func(kinds ...Kind) bool {
		return !slices.ContainsFunc(types, func(t *Type) bool { return !slices.Contains(kinds, t.Kind) })
	}
	switch {
	case len(types) == 0:
		return Nil
	case len(types) == 1 || all(KindInt) || all(KindBool):
		return types[0]
	case all(KindInt, KindNumber):
		return Number
	case all(KindString):
		return unionOfStrings(types)
	case all(KindObject):
		return unionOfObjects(types).Bounded()
	case all(KindList):
		return ListOf(ValuesOf(types...))
	case all(KindMap, KindObject):
		return MapOf(ValuesOf(types...))
	}
	return Any
}

// maxLiterals is the number of strings past which a union only says that it is text.
const maxLiterals = 100

func unionOfStrings(types []*Type) *Type {
	var all []string
	seen, isChoice := map[string]bool{}, false
	for _, t := range types {
		if t.Strings() == nil {
			return String
		}
		isChoice = isChoice || t.Choices != nil
		for _, s := range t.Strings() {
			if !seen[s] {
				all, seen[s] = append(all, s), true
			}
		}
	}
	switch {
	case isChoice && len(all) <= maxParts:
		return ChoiceOf(all...)
	case len(all) <= maxLiterals:
		return &Type{Kind: KindString, Literals: all}
	}
	return String
}

// unionOfObjects has the fields of all the objects. One that some of them lack is optional.
func unionOfObjects(objects []*Type) *Type {
	width := len(objects[0].Fields)
	union := &Type{Kind: KindObject, Name: objects[0].Name, Fields: slices.Grow([]Field(nil), width)}
	indexes := make(map[string]int, width)
	required := make([]int, 0, width) // for each field, by how many objects
	others := map[int][]*Type{}       // for a field, the types that differ from its first
	for _, object := range objects {
		if object.Name != union.Name {
			union.Name = ""
		}
		for _, f := range object.Fields {
			i, seen := indexes[f.Name]
			if !seen {
				if i = len(indexes); i == maxParts {
					return Any
				}
				indexes[f.Name], union.Fields, required = i, append(union.Fields, f), append(required, 0)
			}
			if f.Type != union.Fields[i].Type {
				others[i] = append(others[i], f.Type)
			}
			if !f.Optional {
				required[i]++
			}
		}
	}
	for i := range union.Fields {
		f := &union.Fields[i]
		f.Optional = required[i] < len(objects)
		if others[i] != nil {
			f.Type = Union(slices.Insert(others[i], 0, f.Type)...)
		}
	}
	return union
}

// Values is the type of whatever a list, a map or an object holds.
func (t *Type) Values() *Type { return ValuesOf(t) }

// ValuesOf is the type of whatever any of these lists, maps and objects holds.
func ValuesOf(containers ...*Type) *Type {
	var values []*Type
	for _, t := range containers {
		switch t.Kind {
		case KindList, KindMap:
			values = append(values, t.Elem)
		case KindObject:
			for _, f := range t.Fields {
				values = append(values, f.Type)
			}
		case KindNil: // not known yet, so it adds nothing
		default:
			return Any
		}
	}
	return Union(values...)
}
