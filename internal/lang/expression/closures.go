package expression

import (
	"github.com/expr-lang/expr/ast"

	"skillrun/internal/lang/shape"
)

// withClosure checks the built-ins that take a list and a closure over its items.
// The parser has counted their arguments.
func (c *checker) withClosure(n *ast.BuiltinNode) *shape.Type {
	list := c.arguments(n, n.Name, n.Arguments[:1], 1, anyList)[0]
	item := list.Values()
	start := item // what reduce starts from
	if len(n.Arguments) > 2 && n.Name == "sortBy" {
		c.expect(&n.Arguments[2], sortOrder)
	} else if len(n.Arguments) > 2 {
		start = c.check(&n.Arguments[2])
	}
	body, at := item, ast.Node(n) // sum and count need no closure
	if len(n.Arguments) > 1 {
		closure := n.Arguments[1].(*ast.PredicateNode)
		at = closure.Node
		body = c.closure(n.Name, closure, item, start)
	}
	switch n.Name {
	case "map":
		return shape.ListOf(body)
	case "groupBy":
		return groupedType(body, item)
	case "sortBy":
		return list
	case "reduce":
		return shape.Union(start, body)
	case "sum":
		if err := shape.Number.Accepts(body); err != nil {
			return c.errorf(at, "sum adds numbers: %v", err)
		}
		return shape.Union(shape.Int, body)
	}
	if problem := NotACondition(body); problem != "" {
		c.errorf(at, "%s", problem)
	}
	switch n.Name {
	case "filter":
		return shape.ListOf(item)
	case "find", "findLast":
		return item
	case "count", "findIndex", "findLastIndex":
		return shape.Int
	}
	return shape.Bool
}

// closure checks the body of a built-in's closure, in which # is an item.
func (c *checker) closure(builtin string, n *ast.PredicateNode, item, start *shape.Type) *shape.Type {
	outerItem, outerAcc := c.item, c.acc
	c.item, c.acc = item, nil
	check := c.check
	switch {
	case builtin == "groupBy":
		check = c.key
	case builtin == "reduce" && start.Kind == shape.KindObject && start.Fields == nil:
		c.acc = anyMap // {} is there to be filled
	case builtin == "reduce":
		c.acc = start
	}
	body := check(&n.Node)
	n.Node = c.withLimitCheck(n.Node)
	c.item, c.acc = outerItem, outerAcc
	return body
}

// groupedType is the type of what groupBy gives. Grouped by a choice, it has a field for each.
func groupedType(key, item *shape.Type) *shape.Type {
	object := shape.ObjectOf()
	for _, choice := range key.Choices {
		object.Fields = append(object.Fields, shape.Field{Name: choice, Type: shape.ListOf(item), Optional: true})
	}
	if key.Choices == nil || object.TooLarge() {
		return shape.MapOf(shape.ListOf(item))
	}
	return object
}
