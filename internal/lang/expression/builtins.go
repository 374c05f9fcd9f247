package expression

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"skillrun/internal/lang/shape"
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

	oneText   = []*shape.Type{shape.String}
	twoTexts  = []*shape.Type{shape.String, shape.String}
	oneNumber = []*shape.Type{shape.Number}
	oneValue  = []*shape.Type{shape.Any}
	twoInts   = []*shape.Type{shape.Int, shape.Int}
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
	"bitand":     {shape.Int, 2, twoInts}, "bitor": {shape.Int, 2, twoInts}, "bitxor": {shape.Int, 2, twoInts},
	"bitnand": {shape.Int, 2, twoInts}, "bitshl": {shape.Int, 2, twoInts}, "bitshr": {shape.Int, 2, twoInts},
	"bitushr": {shape.Int, 2, twoInts},
}

func (c *checker) builtin(slot *ast.Node, n *ast.BuiltinNode) *shape.Type {
	result := c.builtinResult(n)
	if call, ok := replacements[n.Name]; ok {
		arguments := n.Arguments
		if n.Name == "sum" && len(arguments) == 2 { // only a built-in can take a closure
			arguments = []ast.Node{&ast.BuiltinNode{Name: "map", Arguments: arguments}}
		}
		ast.Patch(slot, c.goCall(n.Name, call, arguments...))
	} else if n.Name == "groupBy" || n.Name == "fromPairs" {
		// These give a map whose keys are not text, which is no shape value.
		ast.Patch(slot, c.goCall("normalize", func(args ...any) (any, error) { return shape.Normalize(args[0]) }, n))
	}
	return result
}

// arguments checks a call's arguments against its parameters, and returns their types.
func (c *checker) arguments(call ast.Node, name string, args []ast.Node, required int, params ...*shape.Type) []*shape.Type {
	switch {
	case len(args) >= required && len(args) <= len(params):
	case required == 1 && len(params) == 1:
		c.errorf(call, "%s takes one argument, not %d", name, len(args))
	case required == len(params):
		c.errorf(call, "%s takes %d arguments, not %d", name, required, len(args))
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
		return shape.ListOf(shape.ValuesOf(many(1, anyList)...))
	case "merge":
		return mergedType(many(2, anyMap))
	case "min", "max", "mean", "median":
		return c.statistic(n, many(1, shape.Any))
	}
	return c.withClosure(n)
}

var sortOrder = shape.ChoiceOf("asc", "desc")

func (c *checker) get(n *ast.BuiltinNode, args []*shape.Type) *shape.Type {
	from, key := args[0], args[1]
	switch {
	case len(n.Arguments) != 2:
		return shape.Any
	case from.Kind == shape.KindObject && len(key.Literals) == 1:
		return c.field(n.Arguments[1], from, key.Literals[0]).Type
	case from.Kind == shape.KindObject || from.Kind == shape.KindMap:
		c.asText(&n.Arguments[1], key)
	}
	return from.Values()
}

func (c *checker) statistic(n *ast.BuiltinNode, args []*shape.Type) *shape.Type {
	for i, arg := range args {
		args[i] = innermost(arg)
		if err := shape.Number.Accepts(args[i]); err != nil {
			return c.errorf(n, "%s works on numbers: %v", n.Name, err)
		}
	}
	if n.Name == "mean" || n.Name == "median" {
		return shape.Number
	}
	return shape.Union(args...)
}

func innermost(t *shape.Type) *shape.Type {
	for t.Kind == shape.KindList {
		t = t.Elem
	}
	return t
}

// mergedType is the type of objects laid over one another. An optional field may let the one under it show.
func mergedType(objects []*shape.Type) *shape.Type {
	var names []string
	layers, required := map[string][]*shape.Type{}, map[string]bool{}
	for _, object := range objects {
		if object.Kind == shape.KindAny || object.Kind == shape.KindMap {
			return anyMap
		}
		for _, f := range object.Fields {
			if layers[f.Name] == nil {
				names = append(names, f.Name)
			}
			if !f.Optional {
				layers[f.Name], required[f.Name] = nil, true
			}
			layers[f.Name] = append(layers[f.Name], f.Type)
		}
	}
	result := shape.ObjectOf()
	for _, name := range names {
		result.Fields = append(result.Fields, shape.Field{Name: name, Type: shape.Union(layers[name]...), Optional: !required[name]})
	}
	// A named object whose fields were only replaced is still one of its kind, such as a review with fewer findings.
	if len(objects) > 0 && objects[0].Name != "" && objects[0].Accepts(result) == nil && addsNothing(result, objects[0]) {
		result.Name = objects[0].Name
	}
	return result
}

// addsNothing reports whether t has, at any depth, only fields that the other type has.
func addsNothing(t, to *shape.Type) bool {
	switch {
	case t == to || t.Kind == shape.KindNil || to.Kind == shape.KindAny:
		return true
	case t.Elem != nil && to.Elem != nil:
		return addsNothing(t.Elem, to.Elem)
	}
	return t.Kind == to.Kind && !slices.ContainsFunc(t.Fields, func(f shape.Field) bool {
		known, ok := to.Field(f.Name)
		return !ok || !addsNothing(f.Type, known.Type)
	})
}
