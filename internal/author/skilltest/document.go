package skilltest

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/lang/yamlnode"
	"skillrun/internal/text/suggest"
)

// A document is a YAML file whose problems are reported at their places.
type document struct {
	text       syntax.Text
	lineStarts []int
	problems   syntax.Problems
}

// parse returns the top keys of source, which is the document's text with some lines left blank.
func (d *document) parse(source string) []yamlnode.Entry {
	at := 0
	for line := range strings.Lines(d.text.Value) {
		d.lineStarts = append(d.lineStarts, at)
		at += len(line)
	}
	switch documents, problem := yamlnode.Documents([]byte(source)); {
	case len(documents) > 1:
		d.errorf(documents[1], "a file holds one case; move what follows into a file of its own")
	case problem != nil:
		d.errorf(&yaml.Node{Line: problem.Line}, `this is not YAML: %s; check the indentation, and quote text that holds ": " or starts with a sign`, problem.Message)
	case len(documents) == 1 && !d.problems.Failed():
		return d.entries(documents[0].Content[0], "key: value")
	}
	return nil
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

// entries lists a mapping, with what `<<` merges into it. The error for any other node shows the pattern.
func (d *document) entries(node *yaml.Node, pattern string) []yamlnode.Entry {
	if yamlnode.Resolve(node).Kind != yaml.MappingNode {
		if !yamlnode.IsNull(node) {
			d.errorf(node, "this takes lines of the form `%s`", pattern)
		}
		return nil
	}
	own, merged := yamlnode.Entries(node, func(key string) string { return key })
	return append(merged, own...)
}

// value reads a node as a type asks, so that 12 and yes are text where text is wanted. It
// reports fields that the type lacks. All other checks are left to conform.
func (d *document) value(node *yaml.Node, t *shape.Type) any {
	n := yamlnode.Resolve(node)
	switch {
	case yamlnode.IsNull(n):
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
			object[e.Key.Value] = d.value(e.Value, d.fieldType(e.Key, t))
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
	return n.Value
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

// conform reads a node, and checks it against a type. What names it in an error. Missing fields stay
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
