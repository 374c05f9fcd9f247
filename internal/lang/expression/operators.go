package expression

import (
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"skillrun/internal/lang/shape"
)

func (c *checker) unary(slot *ast.Node, n *ast.UnaryNode) *shape.Type {
	if n.Operator != "-" && n.Operator != "+" {
		return c.condition(&n.Node)
	}
	result := c.expect(&n.Node, shape.Number)
	c.guardOverflow(slot, &ast.BinaryNode{Operator: n.Operator, Left: &ast.IntegerNode{}, Right: n.Node})
	return result
}

func (c *checker) binary(slot *ast.Node, n *ast.BinaryNode) *shape.Type {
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
		if left.Kind == shape.KindAny || right.Kind == shape.KindAny {
			c.guardOperands(slot, n, checkComparable)
		}
		return shape.Bool
	case "in":
		if left.Kind == shape.KindAny || right.Kind == shape.KindAny || right.Kind == shape.KindList && right.Elem.Kind == shape.KindAny {
			c.guardOperands(slot, n, checkMembers)
		}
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
		c.asText(&n.Left, left)
	case shape.KindString:
		c.errorf(n, "`in` looks in a list; for text write `text contains part`")
	case shape.KindInt, shape.KindNumber, shape.KindBool:
		c.errorf(n, "`in` looks in a list, and this is %s", right)
	}
	return shape.Bool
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
