package expression

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/expr-lang/expr/ast"

	"skillrun/internal/lang/shape"
	"skillrun/internal/text/suggest"
)

// let returns the type of the innermost variable with a name.
func (c *checker) let(name string) (*shape.Type, bool) {
	for _, let := range slices.Backward(c.lets) {
		if let.Name == name {
			return let.Type, true
		}
	}
	return nil, false
}

// refer replaces a node with the variable under which the Env will supply ref.
func (c *checker) refer(slot *ast.Node, ref Ref) *shape.Type {
	if tooManyProblems(c.problems) {
		c.failed = true
		return shape.Any
	}
	t, err := c.scope.Resolve(ref)
	if err == nil {
		c.refs[ref.variable()] = ref
		ast.Patch(slot, &ast.IdentifierNode{Value: ref.variable()})
		return t
	}
	if name, dollar := strings.CutPrefix(ref.Name, "$"); dollar && c.resolves(name) {
		return c.errorf(*slot, "in an expression, write %s without the $", name)
	}
	return c.unknown(*slot, c.resolves, err.Error())
}

func (c *checker) resolves(name string) bool {
	_, asValue := c.scope.Resolve(Ref{Value, name})
	_, asInput := c.scope.Resolve(Ref{Input, name})
	return asValue == nil || asInput == nil
}

// unknown reports a name that does not exist, unless it is a piece of one that does, written
// with a hyphen. That reads as a subtraction, and is reported once for all its pieces.
func (c *checker) unknown(node ast.Node, exists func(name string) bool, message string) *shape.Type {
	inWord := func(r rune) bool { return r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	source, at := c.text.Value, c.offset(node.Location().From)
	from, to := len(strings.TrimRightFunc(source[:at], inWord)), len(source)-len(strings.TrimLeftFunc(source[at:], inWord))
	switch word := source[from:to]; {
	case from < c.reportedUpTo:
	case strings.Contains(word, "-") && exists(strings.ReplaceAll(word, "-", "_")):
		c.problems.Errorf(c.text.From(from), "%s is a subtraction; write %s", word, strings.ReplaceAll(word, "-", "_"))
		c.reportedUpTo, c.failed = to, true
	default:
		c.errorf(node, "%s", message)
	}
	return shape.Any
}

func (c *checker) member(slot *ast.Node, n *ast.MemberNode) *shape.Type {
	name, named := n.Property.(*ast.StringNode)
	if base, ok := n.Node.(*ast.IdentifierNode); ok && named && base.Value == "inputs" {
		if _, hidden := c.let("inputs"); !hidden {
			return c.refer(slot, Ref{Input, name.Value})
		}
	}
	// What is missing is empty, unless the author asks whether it is nil.
	mayBeNil := c.mayBeNil == n || n.Optional
	orEmpty := func(t *shape.Type, missing bool) *shape.Type {
		if missing && !mayBeNil {
			empty := &ast.ConstantNode{Value: sync.OnceValue(t.Empty)} // it may be large, and is seldom needed
			ast.Patch(slot, &ast.BinaryNode{Operator: "??", Left: n, Right: &ast.CallNode{Callee: empty}})
		}
		return t
	}
	switch base := c.check(&n.Node); {
	case base.Kind == shape.KindObject && named:
		field := c.field(name, base, name.Value)
		return orEmpty(field.Type, field.Optional)
	case base.Kind == shape.KindObject || base.Kind == shape.KindMap:
		c.key(&n.Property)
		values := base.Values()
		return orEmpty(values, values.Kind == shape.KindList) // as for a group that has no items
	case base.Kind == shape.KindList && named && name.Value == "length":
		return c.errorf(n, "a list has no fields; its length is len(list)")
	case base.Kind == shape.KindList && named:
		return c.errorf(n, "a list has no fields; take %q from each item with map(list, .%[1]s)", name.Value)
	case base.Kind == shape.KindList:
		c.expect(&n.Property, shape.Int)
		return base.Elem
	case base.Unknown():
		c.check(&n.Property)
		return base
	case base.Kind == shape.KindString && named:
		return c.errorf(n, "text has no field %q; a step gives fields when it has an `output` shape, and a command its code with `output: status`", name.Value)
	case base.Kind == shape.KindString:
		return c.errorf(n, "text has no items; take a part with text[0:1], or make a list with split")
	default:
		return c.errorf(n, "%s has no fields or items", base)
	}
}

func (c *checker) field(at ast.Node, object *shape.Type, name string) shape.Field {
	has := func(name string) bool { return slices.Contains(object.FieldNames(), name) }
	field, ok := object.Field(name)
	if !ok {
		field.Type = c.unknown(at, has, "there is no field "+strconv.Quote(name)+suggest.Cure(name, object.FieldNames()))
	}
	return field
}

// key checks what an object is indexed or built with. As in JSON, a key is text: 1 stands for "1".
func (c *checker) key(slot *ast.Node) *shape.Type {
	t := c.check(slot)
	c.asText(slot, t)
	return t
}

var keyText = NewFunction("key", shape.Text)

// asText converts a node of type t to text, unless it is text.
func (c *checker) asText(slot *ast.Node, t *shape.Type) {
	if t.Kind != shape.KindString {
		ast.Patch(slot, c.goCall("key", keyText.call, *slot))
	}
}
