package expression

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"skillrun/internal/shape"
)

// A signature describes a built-in whose result does not depend on its arguments' types.
type signature struct {
	result   *shape.Type
	required int
	params   []*shape.Type
}

var (
	anyList = shape.ListOf(shape.Any)
	anyMap  = shape.MapOf(shape.Any)
	texts   = shape.ListOf(shape.String)

	oneText    = []*shape.Type{shape.String}
	twoTexts   = []*shape.Type{shape.String, shape.String}
	oneNumber  = []*shape.Type{shape.Number}
	oneValue   = []*shape.Type{shape.Any}
	twoNumbers = []*shape.Type{shape.Int, shape.Int}
)

var signatures = map[string]signature{
	"type": {shape.String, 1, oneValue}, "string": {shape.String, 1, oneValue}, "toJSON": {shape.String, 1, oneValue},
	"int": {shape.Int, 1, oneValue}, "float": {shape.Number, 1, oneValue}, "fromJSON": {shape.Any, 1, oneText},
	"ceil": {shape.Int, 1, oneNumber}, "floor": {shape.Int, 1, oneNumber}, "round": {shape.Int, 1, oneNumber},
	"abs": {shape.Number, 1, oneNumber}, "log2": {shape.Number, 1, oneNumber},
	"upper": {shape.String, 1, oneText}, "lower": {shape.String, 1, oneText},
	"toBase64": {shape.String, 1, oneText}, "fromBase64": {shape.String, 1, oneText},
	"trim": {shape.String, 1, twoTexts}, "trimPrefix": {shape.String, 1, twoTexts}, "trimSuffix": {shape.String, 1, twoTexts},
	"indexOf": {shape.Int, 2, twoTexts}, "lastIndexOf": {shape.Int, 2, twoTexts},
	"hasPrefix": {shape.Bool, 2, twoTexts}, "hasSuffix": {shape.Bool, 2, twoTexts},
	"split":      {texts, 2, []*shape.Type{shape.String, shape.String, shape.Int}},
	"splitAfter": {texts, 2, []*shape.Type{shape.String, shape.String, shape.Int}},
	"replace":    {shape.String, 3, []*shape.Type{shape.String, shape.String, shape.String, shape.Int}},
	"repeat":     {shape.String, 2, []*shape.Type{shape.String, shape.Int}},
	"join":       {shape.String, 1, []*shape.Type{texts, shape.String}},
	"fromPairs":  {anyMap, 1, []*shape.Type{shape.ListOf(anyList)}},
	"toPairs":    {shape.ListOf(anyList), 1, []*shape.Type{anyMap}},
	"keys":       {texts, 1, []*shape.Type{anyMap}},
	"duration":   {shape.Any, 1, oneText},
	"timezone":   {shape.Any, 1, oneText},
	"date":       {shape.Any, 1, []*shape.Type{shape.String, shape.String, shape.String}},
	"bitnot":     {shape.Int, 1, oneNumber},
	"bitand":     {shape.Int, 2, twoNumbers}, "bitor": {shape.Int, 2, twoNumbers}, "bitxor": {shape.Int, 2, twoNumbers},
	"bitnand": {shape.Int, 2, twoNumbers}, "bitshl": {shape.Int, 2, twoNumbers}, "bitshr": {shape.Int, 2, twoNumbers},
	"bitushr": {shape.Int, 2, twoNumbers},
}

func (c *checker) builtin(slot *ast.Node, n *ast.BuiltinNode) *shape.Type {
	result := c.builtinResult(n)
	// Some built-ins give what is no value, or what has no fixed order.
	switch n.Name {
	case "keys", "values", "toPairs":
		ast.Patch(slot, &ast.CallNode{Callee: c.register(n.Name, inKeyOrder(n.Name)), Arguments: n.Arguments})
	case "groupBy", "fromPairs", "fromJSON", "ceil", "floor", "round":
		normalize := c.register("normalize", func(args ...any) (any, error) { return shape.Normalize(args[0]) })
		ast.Patch(slot, &ast.CallNode{Callee: normalize, Arguments: []ast.Node{n}})
	}
	return result
}

func inKeyOrder(name string) func(args ...any) (any, error) {
	return func(args ...any) (any, error) {
		object, err := anyMap.Conform(args[0])
		if err != nil {
			return nil, err
		}
		fields := object.(map[string]any)
		list := make([]any, len(fields))
		for i, key := range slices.Sorted(maps.Keys(fields)) {
			list[i] = map[string]any{"keys": key, "values": fields[key], "toPairs": []any{key, fields[key]}}[name]
		}
		return list, nil
	}
}

// arguments checks a call's arguments against its parameters, and returns their types.
func (c *checker) arguments(call ast.Node, name string, args []ast.Node, required int, params ...*shape.Type) []*shape.Type {
	switch {
	case len(args) >= required && len(args) <= len(params):
	case required == len(params):
		c.errorf(call, "%s takes %d argument(s), not %d", name, required, len(args))
	default:
		c.errorf(call, "%s takes %d to %d arguments, not %d", name, required, len(params), len(args))
	}
	types := slices.Repeat([]*shape.Type{shape.Any}, len(params))
	for i := range min(len(args), len(params)) {
		types[i] = c.check(&args[i])
		if err := params[i].Accepts(types[i]); err != nil {
			types[i] = c.errorf(args[i], "argument %d of %s: %v", i+1, name, err)
		}
	}
	return types
}

func (c *checker) builtinResult(n *ast.BuiltinNode) *shape.Type {
	args := func(required int, params ...*shape.Type) []*shape.Type {
		return c.arguments(n, n.Name, n.Arguments, required, params...)
	}
	many := func(required int, param *shape.Type) []*shape.Type {
		return args(required, slices.Repeat([]*shape.Type{param}, max(required, len(n.Arguments)))...)
	}
	if s, ok := signatures[n.Name]; ok {
		args(s.required, s.params...)
		return s.result
	}
	switch n.Name {
	case "now":
		return c.errorf(n, "expressions have no clock, so that a run can be repeated; get the time from a `run` step")
	case "len":
		if t := args(1, shape.Any)[0]; t.Numeric() || t.Kind == shape.KindBool {
			c.errorf(n, "len counts a list or text, and this is %s", t)
		}
		return shape.Int
	case "first", "last":
		return args(1, anyList)[0].Values()
	case "get":
		return c.get(n, args(2, shape.Any, shape.Any))
	case "values":
		return shape.ListOf(args(1, anyMap)[0].Values())
	case "reverse", "uniq":
		return args(1, anyList)[0]
	case "take":
		return args(2, anyList, shape.Int)[0]
	case "sort":
		return args(1, anyList, sortOrder)[0]
	case "flatten":
		return shape.ListOf(innermost(args(1, anyList)[0]))
	case "concat":
		elem := shape.Nil
		for _, list := range many(1, anyList) {
			elem = shape.Union(elem, list.Values())
		}
		return shape.ListOf(elem)
	case "merge":
		return merged(many(2, anyMap))
	case "min", "max", "mean", "median":
		return c.statistic(n, many(1, shape.Any))
	}
	return c.closure(n)
}

var sortOrder = shape.ChoiceOf("asc", "desc")

func (c *checker) get(n *ast.BuiltinNode, args []*shape.Type) *shape.Type {
	if args[0].Kind == shape.KindObject && len(args[1].Literals) == 1 {
		field, ok := args[0].Field(args[1].Literals[0])
		if !ok {
			return c.errorf(n, "%s has no field %q", args[0], args[1].Literals[0])
		}
		return field.Type
	}
	return args[0].Values()
}

func (c *checker) statistic(n *ast.BuiltinNode, args []*shape.Type) *shape.Type {
	result := shape.Nil
	for _, arg := range args {
		if err := shape.Number.Accepts(innermost(arg)); err != nil {
			return c.errorf(n, "%s works on numbers: %v", n.Name, err)
		}
		result = shape.Union(result, innermost(arg))
	}
	if n.Name == "mean" || n.Name == "median" {
		return shape.Number
	}
	return result
}

func innermost(t *shape.Type) *shape.Type {
	for t.Kind == shape.KindList {
		t = t.Elem
	}
	return t
}

// merged is the type of objects laid over one another.
func merged(objects []*shape.Type) *shape.Type {
	result := shape.ObjectOf()
	for _, object := range objects {
		if object.Kind == shape.KindAny || object.Kind == shape.KindMap {
			return anyMap
		}
		for _, field := range object.Fields {
			if i := slices.Index(result.FieldNames(), field.Name); i >= 0 {
				result.Fields[i] = field
			} else {
				result.Fields = append(result.Fields, field)
			}
		}
	}
	return result
}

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
		if c.item, c.acc = item, nil; n.Name == "reduce" {
			c.acc = third
		}
		body, at = c.check(&predicate.Node), predicate.Node
		c.item, c.acc = outerItem, outerAcc
	}

	switch n.Name {
	case "map":
		return shape.ListOf(body)
	case "groupBy":
		return shape.MapOf(shape.ListOf(item))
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
