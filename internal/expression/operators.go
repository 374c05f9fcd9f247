package expression

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"skillrun/internal/shape"
)

func (c *checker) unary(slot *ast.Node, n *ast.UnaryNode) *shape.Type {
	if n.Operator != "-" && n.Operator != "+" {
		return c.condition(&n.Node)
	}
	result := c.expect(&n.Node, shape.Number)
	c.guard(slot, n.Operator, &ast.IntegerNode{}, n.Node)
	return result
}

func (c *checker) binary(n *ast.BinaryNode) *shape.Type {
	switch n.Operator {
	case "&&", "and", "||", "or":
		c.condition(&n.Left)
		return c.condition(&n.Right)
	case "contains", "startsWith", "endsWith", "matches":
		return c.textTest(n)
	case "..":
		c.expect(&n.Left, shape.Int)
		c.expect(&n.Right, shape.Int)
		return shape.ListOf(shape.Int)
	}
	if _, isNil := n.Right.(*ast.NilNode); isNil || n.Operator == "??" {
		c.mayBeNil = n.Left
	}
	left, right := c.check(&n.Left), c.check(&n.Right)
	switch n.Operator {
	case "??":
		return shape.Union(left, right)
	case "==", "!=":
		c.comparable(n.Left, left, n.Right, right)
		return shape.Bool
	case "in":
		return c.membership(n, left, right)
	}
	return c.arithmetic(n, left, right)
}

func (c *checker) textTest(n *ast.BinaryNode) *shape.Type {
	if left := c.check(&n.Left); left.Kind == shape.KindList {
		c.errorf(n, "%s tests text; for a list write `item in list`", n.Operator)
	} else if err := shape.String.Accepts(left); err != nil {
		c.errorf(n.Left, "%v", err)
	}
	c.expect(&n.Right, shape.String)
	if pattern, ok := n.Right.(*ast.StringNode); ok && n.Operator == "matches" {
		if _, err := syntax.Parse(pattern.Value, syntax.Perl); err != nil {
			c.errorf(pattern, "%v", err)
		}
	}
	return shape.Bool
}

func (c *checker) membership(n *ast.BinaryNode, left, right *shape.Type) *shape.Type {
	switch right.Kind {
	case shape.KindList:
		c.comparable(n.Left, left, n.Right, right.Elem)
	case shape.KindMap, shape.KindObject:
		if left.Kind != shape.KindString {
			c.asText(&n.Left)
		}
	case shape.KindString:
		c.errorf(n, "`in` looks in a list; for text write `text contains part`")
	case shape.KindInt, shape.KindNumber, shape.KindBool:
		c.errorf(n, "`in` looks in a list, and this is %s", right)
	}
	return shape.Bool
}

var comparisonCures = map[shape.Kind]string{
	shape.KindList:   "; test a list with `in`, any(…) or len(…)",
	shape.KindObject: "; compare one of the fields",
	shape.KindBool:   "; true and false are written without quotes",
}

// comparable reports a comparison that can never hold.
func (c *checker) comparable(leftNode ast.Node, left *shape.Type, rightNode ast.Node, right *shape.Type) {
	if left.Unknown() || right.Unknown() {
		return
	}
	if left.Kind != right.Kind && shape.Union(left, right).Kind == shape.KindAny {
		c.errorf(rightNode, "%s and %s are never equal%s", left, right, cmp.Or(comparisonCures[left.Kind], comparisonCures[right.Kind], "; convert one with string() or int()"))
	} else if left.Kind == shape.KindString {
		if err := left.Accepts(right); err != nil {
			c.errorf(rightNode, "%v", err)
		} else if err := right.Accepts(left); err != nil {
			c.errorf(leftNode, "%v", err)
		}
	}
}

func (c *checker) arithmetic(n *ast.BinaryNode, left, right *shape.Type) *shape.Type {
	ordering := strings.ContainsAny(n.Operator, "<>")
	both := shape.Union(left, right)
	unknown := left.Unknown() || right.Unknown()
	switch {
	case ordering && (left.Choices != nil || right.Choices != nil):
		return c.errorf(n, "choices have no order; use == or in, or atLeast for severities")
	case ordering && (unknown || both.Numeric() || both.Kind == shape.KindString):
		return shape.Bool
	case n.Operator == "+" && both.Kind == shape.KindString:
		return shape.String
	case both.Kind == shape.KindInt && slices.Contains([]string{"+", "-", "*", "%"}, n.Operator):
		return shape.Int
	case both.Numeric():
		return shape.Number
	case n.Operator == "+" && both.Kind == shape.KindList:
		return c.errorf(n, "lists are joined with concat(a, b)")
	case unknown: // dates and durations too
		return shape.Any
	case n.Operator == "+":
		return c.errorf(n, "cannot add %s and %s; make text of a value with string()", left, right)
	}
	return c.errorf(n, "%s does not work on %s and %s", n.Operator, left, right)
}
