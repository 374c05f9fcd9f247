package agentedit

import (
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/plaintext"
)

// A jsonFormat is one of the two kinds of JSON file. Their text is valid, as the reader has accepted it.
type jsonFormat struct {
	keys  map[Field]string // with a dot for a key in a nested object
	agent func(root *hujson.Value) *hujson.Value
}

var aggRoot = jsonFormat{
	keys: map[Field]string{Name: "name", Description: "description", Tools: "tools", Model: "model", MaxTurns: "loop.max_iterations", Prompt: "identity"},
	agent: func(root *hujson.Value) *hujson.Value {
		if agent := member(root, "agent"); isObject(agent) {
			return agent
		}
		return root
	},
}

func snow(index int) jsonFormat {
	return jsonFormat{
		keys:  map[Field]string{Name: "name", Description: "description", Tools: "tools", Profile: "configProfile", Prompt: "role"},
		agent: func(root *hujson.Value) *hujson.Value { return &snowEntries(root).Elements[index] },
	}
}

func snowEntries(root *hujson.Value) *hujson.Array {
	return member(root, "agents").Value.(*hujson.Array)
}

func (j jsonFormat) values(text string, a *definition.Agent) Values {
	root, _ := hujson.Parse([]byte(text))
	values := valuesOf(a)
	maps.DeleteFunc(values, func(field Field, _ string) bool { return j.keys[field] == "" })
	for _, field := range []Field{Name, Prompt} { // the reader fills these in
		values[field] = textOf(member(j.agent(&root), j.keys[field]))
	}
	return values
}

// textOf returns a text, or a list of texts as lines.
func textOf(value *hujson.Value) string {
	if value == nil {
		return ""
	}
	var lines []string
	for part := range value.All() {
		if literal, ok := part.Value.(hujson.Literal); ok && literal.Kind() == '"' {
			lines = append(lines, strings.TrimSpace(literal.String()))
		}
	}
	return plaintext.WithLF(strings.Join(lines, "\n"))
}

func (j jsonFormat) set(text string, _ *definition.Agent, field Field, value string) string {
	root, _ := hujson.Parse([]byte(text))
	object, key := j.agent(&root), j.keys[field]
	if outer, inner, nested := strings.Cut(key, "."); nested {
		if !isObject(member(object, outer)) {
			setMember(object, outer, &hujson.Object{})
		}
		object, key = member(object, outer), inner
	}
	switch {
	case value == "":
		removeMember(object, key)
	case field == Tools:
		setMember(object, key, listLike(member(object, key), splitTools(value)))
	case field == MaxTurns:
		setMember(object, key, hujson.Literal(value))
	default:
		setMember(object, key, hujson.String(value))
	}
	return root.String()
}

// withoutSnowEntry returns the text of a sub-agents.json without one of its agents.
func withoutSnowEntry(text string, index int) string {
	root, _ := hujson.Parse([]byte(text))
	list := snowEntries(&root)
	if index == 0 && len(list.Elements) > 1 {
		list.Elements[1].BeforeExtra = list.Elements[0].BeforeExtra
	}
	if list.Elements = slices.Delete(list.Elements, index, index+1); len(list.Elements) == 0 {
		list.AfterExtra = nil
	} else {
		list.Elements[len(list.Elements)-1].AfterExtra = nil // or it would get a comma
	}
	return root.String()
}

func isObject(v *hujson.Value) bool { return v != nil && v.Value.Kind() == '{' }

// isNamed compares keys as the reader does.
func isNamed(m hujson.ObjectMember, key string) bool {
	return syntax.SameKey(m.Name.Value.(hujson.Literal).String(), key)
}

// member returns an object's last value under a key, or nil.
func member(object *hujson.Value, key string) *hujson.Value {
	members := object.Value.(*hujson.Object).Members
	for i, m := range slices.Backward(members) {
		if isNamed(m, key) {
			return &members[i].Value
		}
	}
	return nil
}

// setMember replaces a value, or adds it with the spacing of the member before it.
func setMember(object *hujson.Value, key string, value hujson.ValueTrimmed) {
	if old := member(object, key); old != nil {
		old.Value = value
		return
	}
	o := object.Value.(*hujson.Object)
	m := hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value}}
	if n := len(o.Members); n > 0 {
		m.Name.BeforeExtra, m.Value.BeforeExtra = o.Members[n-1].Name.BeforeExtra, o.Members[n-1].Value.BeforeExtra
	}
	o.Members = append(o.Members, m)
}

func removeMember(object *hujson.Value, key string) {
	o := object.Value.(*hujson.Object)
	if len(o.Members) == 0 {
		return
	}
	opening := o.Members[0].Name.BeforeExtra
	if o.Members = slices.DeleteFunc(o.Members, func(m hujson.ObjectMember) bool { return isNamed(m, key) }); len(o.Members) > 0 {
		o.Members[0].Name.BeforeExtra = opening
		o.Members[len(o.Members)-1].Value.AfterExtra = nil // or it would get a comma
	}
}

// listLike makes a list with the spacing of an old value, which may be nil.
func listLike(old *hujson.Value, items []string) *hujson.Array {
	list, first, next := &hujson.Array{}, hujson.Extra(nil), hujson.Extra(" ")
	if old != nil && len(items) > 0 {
		if was, ok := old.Value.(*hujson.Array); ok && len(was.Elements) > 0 {
			first, list.AfterExtra = was.Elements[0].BeforeExtra, was.AfterExtra
			if len(was.Elements) > 1 || len(first) > 0 {
				next = was.Elements[len(was.Elements)-1].BeforeExtra
			}
		}
	}
	for _, item := range items {
		list.Elements = append(list.Elements, hujson.Value{BeforeExtra: first, Value: hujson.String(item)})
		first = next
	}
	return list
}
