package expression

import (
	"github.com/expr-lang/expr/ast"

	"skillrun/internal/shape"
)

// closure checks the built-ins that take a list and a closure over its items.
func (c *checker) closure(n *ast.BuiltinNode) *shape.Type {
	if len(n.Arguments) == 0 {
		return c.errorf(n, "%s needs a list", n.Name)
	}
	list := c.arguments(n, n.Name, n.Arguments[:1], 1, anyList)[0]
	item := list.Values()
	third := item // the first accumulator, or the order
	if len(n.Arguments) > 2 && n.Name == "sortBy" {
		c.expect(&n.Arguments[2], sortOrder)
	} else if len(n.Arguments) > 2 {
		third = c.check(&n.Arguments[2])
	}
	body, at := item, ast.Node(n)
	if len(n.Arguments) > 1 {
		predicate, ok := n.Arguments[1].(*ast.PredicateNode)
		if !ok {
			return c.errorf(n, "%s cannot be used in a skill", n.Name)
		}
		outerItem, outerAcc := c.item, c.acc
		c.item, c.acc = item, nil
		if n.Name == "reduce" {
			c.acc = third
			if third.Kind == shape.KindObject && third.Fields == nil {
				c.acc = anyMap // {} is there to be filled
			}
		}
		at = predicate.Node
		if n.Name == "groupBy" {
			body = c.key(&predicate.Node)
		} else {
			body = c.check(&predicate.Node)
		}
		predicate.Node = c.withPulse(predicate.Node)
		c.item, c.acc = outerItem, outerAcc
	}

	switch n.Name {
	case "map":
		return shape.ListOf(body)
	case "groupBy":
		return groups(body, item)
	case "sortBy":
		return list
	case "reduce":
		return shape.Union(third, body)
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

// groups is the type of what groupBy gives. Grouped by a choice, it has a field for each.
func groups(key, item *shape.Type) *shape.Type {
	if key.Choices == nil {
		return shape.MapOf(shape.ListOf(item))
	}
	object := shape.ObjectOf()
	for _, choice := range key.Choices {
		object.Fields = append(object.Fields, shape.Field{Name: choice, Type: shape.ListOf(item), Optional: true})
	}
	if object.TooLarge() {
		return shape.MapOf(shape.ListOf(item))
	}
	return object
}
