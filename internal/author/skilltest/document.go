package skilltest

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/suggest"
	"skillrun/skill"
)

// A document is a YAML file whose problems are reported at their places.
type document struct {
	text       syntax.Text
	lineStarts []int
	problems   skill.Diagnostics
}

var yamlProblem = lazy.Regexp(`^yaml: (?:unmarshal errors:\s+)?(?:line (\d+): )?(.*)`)

// parse returns the top keys of source, which is the document's text with some lines left blank.
func (d *document) parse(source string) []entry {
	at := 0
	for line := range strings.Lines(d.text.Value) {
		d.lineStarts = append(d.lineStarts, at)
		at += len(line)
	}
	var root, second yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(source))
	err := decoder.Decode(&root)
	if err == nil {
		err = root.Decode(new(any)) // finds a key that is there twice, and aliases without end
	}
	if err == nil {
		if err = decoder.Decode(&second); err == nil {
			d.errorf(&second, "a file holds one case; move what follows into a file of its own")
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		place, message := &yaml.Node{}, err.Error()
		if m := yamlProblem().FindStringSubmatch(message); m != nil {
			place.Line, message = number(m[1]), m[2]
		}
		d.errorf(place, `this is not YAML: %s; check the indentation, and quote text that holds ": " or starts with a sign`, message)
	}
	if d.problems.Failed() || root.Content == nil {
		return nil
	}
	return d.entries(root.Content[0], "key: value")
}

// at is the text from a node's line and column on.
func (d *document) at(node *yaml.Node) syntax.Text {
	if len(d.lineStarts) == 0 {
		return d.text
	}
	line, column := d.text.From(d.lineStarts[max(0, min(node.Line, len(d.lineStarts))-1)]), node.Column
	for offset := range line.Value {
		column--
		if column <= 0 {
			return line.From(offset)
		}
	}
	return line
}

func (d *document) errorf(node *yaml.Node, format string, args ...any) {
	d.problems.Errorf(d.at(node), format, args...)
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return resolved(node).ShortTag() == "!!null" }

type entry struct{ key, value *yaml.Node }

// entries lists a mapping, with what `<<` merges into it. Form says what it should look like.
func (d *document) entries(node *yaml.Node, form string) []entry {
	mapping := resolved(node)
	if mapping.Kind != yaml.MappingNode {
		if !isNull(node) {
			d.errorf(node, "this takes lines of the form `%s`", form)
		}
		return nil
	}
	var own, merged []entry
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].ShortTag() == "!!merge" {
			merged = d.entries(pair[1], form)
		} else {
			own = append(own, entry{resolved(pair[0]), pair[1]})
		}
	}
	merged = slices.DeleteFunc(merged, func(m entry) bool {
		return slices.ContainsFunc(own, func(e entry) bool { return e.key.Value == m.key.Value })
	})
	return append(merged, own...)
}

// value reads a node as a type asks, so that 12 and yes are text where text is wanted. It
// reports fields that the type lacks. All other checks are left to conform.
func (d *document) value(node *yaml.Node, t *shape.Type) any {
	switch n := resolved(node); {
	case isNull(n):
		return nil
	case n.Kind == yaml.SequenceNode:
		list, elem := make([]any, len(n.Content)), shape.Any
		if t.Kind == shape.KindList {
			elem = t.Elem
		}
		for i, item := range n.Content {
			list[i] = d.value(item, elem)
		}
		return list
	case n.Kind == yaml.MappingNode:
		object := map[string]any{}
		for _, e := range d.entries(n, "field: value") {
			object[e.key.Value] = d.value(e.value, d.fieldType(e.key, t))
		}
		return object
	case t.Kind == shape.KindString:
		var text string
		if n.Decode(&text) == nil {
			return text
		}
	case t.Kind == shape.KindBool:
		if value, err := t.Parse(n.Value); err == nil {
			return value
		}
	case slices.Contains([]string{"!!int", "!!float", "!!bool"}, n.ShortTag()):
		var scalar any
		if n.Decode(&scalar) == nil {
			if value, err := shape.Normalize(scalar); err == nil {
				return value
			}
		}
	}
	return resolved(node).Value
}

func (d *document) fieldType(key *yaml.Node, t *shape.Type) *shape.Type {
	field, known := t.Field(key.Value)
	switch {
	case t.Kind == shape.KindMap:
		return t.Elem
	case known:
		return field.Type
	case t.Kind == shape.KindObject && t.Source == nil: // a JSON Schema says itself whether it allows more
		d.errorf(key, "there is no field %q%s", key.Value, suggest.Cure(key.Value, t.FieldNames()))
	}
	return shape.Any
}

// conform reads a node, and holds it to a type. What names it in an error. Missing fields stay
// missing, as the engine checks the value again, and a JSON Schema may refuse an empty one.
func (d *document) conform(node *yaml.Node, t *shape.Type, what string) any {
	before := len(d.problems)
	value := d.value(node, t)
	if _, err := t.Conform(value); err != nil && len(d.problems) == before {
		d.errorf(node, "this does not fit %s: %v", what, err)
	}
	return value
}

// textOf reads a node that must be text.
func (d *document) textOf(node *yaml.Node, what string) string {
	return asType[string](d.conform(node, shape.String, what))
}
