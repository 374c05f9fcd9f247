package shape

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// A BadItem is an item of a list that does not fit its type.
type BadItem struct {
	Path  string // such as findings[2]
	Value any
}

// Prune returns a value without the bad items of its lists, and those items. An item that is
// bad only for an item of its own loses just that. What is left may still not conform.
func (t *Type) Prune(v any) (kept any, dropped []BadItem) {
	root, err := resolve(t.Schema())
	if err != nil {
		return v, nil
	}
	p := pruner{root: root.Schema(), parts: map[string]*jsonschema.Resolved{}}
	return p.prune(p.root, "#", v, "")
}

type pruner struct {
	root  *jsonschema.Schema
	parts map[string]*jsonschema.Resolved // by their references
}

var escapePointer = strings.NewReplacer("~", "~0", "/", "~1")

// prune works on the value at a path. Its schema is the part of the root that ref names.
func (p pruner) prune(s *jsonschema.Schema, ref string, v any, path string) (_ any, dropped []BadItem) {
	if s != nil && s.Ref != "" {
		s, ref = referredTo(p.root, s.Ref), s.Ref
	}
	if s == nil {
		return v, nil
	}
	switch given := v.(type) {
	case []any:
		if s.Items == nil || s.PrefixItems != nil { // the places in a tuple have a meaning
			break
		}
		list := []any{}
		for i, item := range given {
			place := fmt.Sprintf("%s[%d]", path, i)
			if kept, inside := p.prune(s.Items, ref+"/items", item, place); p.fits(ref+"/items", kept) {
				list, dropped = append(list, kept), append(dropped, inside...)
			} else {
				dropped = append(dropped, BadItem{strings.TrimPrefix(place, "."), item})
			}
		}
		return list, dropped
	case map[string]any:
		object := maps.Clone(given)
		for _, name := range slices.Sorted(maps.Keys(given)) {
			part := "/additionalProperties"
			if s.Properties[name] != nil {
				part = "/properties/" + url.PathEscape(escapePointer.Replace(name))
			}
			kept, inside := p.prune(cmp.Or(s.Properties[name], s.AdditionalProperties), ref+part, given[name], path+"."+name)
			object[name], dropped = kept, append(dropped, inside...)
		}
		return object, dropped
	}
	return v, nil
}

// fits validates a value against a part of the root, whose own references still hold.
func (p pruner) fits(ref string, v any) bool {
	if p.parts[ref] == nil {
		part := &jsonschema.Schema{Schema: p.root.Schema, Ref: "skillrun:///output" + ref}
		resolved, err := part.Resolve(&jsonschema.ResolveOptions{Loader: func(*url.URL) (*jsonschema.Schema, error) { return p.root, nil }})
		if err != nil {
			return true // nothing is dropped unchecked
		}
		p.parts[ref] = resolved
	}
	return p.parts[ref].Validate(v) == nil
}
