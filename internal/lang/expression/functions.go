package expression

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"skillrun/internal/lang/shape"
	"skillrun/internal/text/suggest"
)

// A Function is a Go function that expressions can call.
type Function struct {
	name   string
	params []*shape.Type
	result *shape.Type
	fn     reflect.Value
	last   *atomic.Pointer[decoded]
}

// readOnly marks the type of a large object that functions never change. A loop that passes
// the same one for each item has it decoded only once.
type readOnly interface{ ReadOnly() }

// A decoded is an object and its Go value. Holding the object keeps its address from being used again.
type decoded struct{ object, value reflect.Value }

// NewFunction wraps a pure Go function that returns a value, or a value and an error.
// It panics at anything else. Choices limits its leading string parameters to these words.
func NewFunction(name string, fn any, choices ...[]string) Function {
	f := Function{name: name, fn: reflect.ValueOf(fn), last: new(atomic.Pointer[decoded])}
	t := f.fn.Type()
	if t.Kind() != reflect.Func || t.IsVariadic() || t.NumOut() != 1 && (t.NumOut() != 2 || t.Out(1) != reflect.TypeFor[error]()) {
		panic(fmt.Sprintf("%s is a %s; a function takes fixed parameters, and returns a value, or a value and an error", name, t))
	}
	for param := range t.Ins() {
		f.params = append(f.params, shape.For(param))
	}
	for i, words := range choices {
		f.params[i] = shape.ChoiceOf(words...)
	}
	f.result = shape.For(t.Out(0))
	return f
}

func (f Function) call(args ...any) (any, error) {
	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		var err error
		if in[i], err = f.argument(i, arg); err != nil {
			return nil, fmt.Errorf("argument %d of %s: %w", i+1, f.name, err)
		}
	}
	out := f.fn.Call(in)
	if len(out) > 1 && !out[1].IsNil() {
		return nil, fmt.Errorf("%s: %w", f.name, out[1].Interface().(error))
	}
	return shape.Normalize(out[0].Interface())
}

func (f Function) argument(i int, arg any) (reflect.Value, error) {
	t, given := f.fn.Type().In(i), reflect.ValueOf(arg)
	shared := given.Kind() == reflect.Map && t.Implements(reflect.TypeFor[readOnly]())
	if last := f.last.Load(); shared && last != nil && last.value.Type() == t && last.object.UnsafePointer() == given.UnsafePointer() {
		return last.value, nil
	}
	value := reflect.New(t).Elem()
	arg, err := shape.Normalize(arg)
	if word, ok := arg.(string); ok && word != "" {
		err = f.params[i].Allows(word)
	}
	if err == nil {
		err = shape.Decode(arg, value)
	}
	if shared && err == nil {
		f.last.Store(&decoded{given, value})
	}
	return value, err
}

var chunk = NewFunction("chunk", func(list []any, size int) ([][]any, error) {
	if size < 1 {
		return nil, errors.New("the size must be at least 1")
	}
	return slices.Collect(slices.Chunk(list, size)), nil
})

// foreignNames are the names that other languages have for our functions.
var foreignNames = map[string]string{"length": "len", "size": "len", "str": "string", "unique": "uniq", "some": "any", "every": "all", "strip": "trim"}

func (c *checker) call(slot *ast.Node, n *ast.CallNode) *shape.Type {
	callee, ok := n.Callee.(*ast.IdentifierNode)
	if !ok {
		return c.method(n)
	}
	if kind, ok := map[string]RefKind{"status": Status, "failures": Failures, "patches": Patches, "outcomes": Outcomes}[callee.Value]; ok {
		return c.stepFunction(slot, n, kind, callee.Value)
	}
	known := append([]string{"status", "failures", "patches", "outcomes"}, builtin.Names...)
	for _, f := range append([]Function{chunk}, c.scope.Functions()...) {
		if f.name != callee.Value {
			known = append(known, f.name)
			continue
		}
		args := c.arguments(n, f.name, n.Arguments, len(f.params), f.params...)
		ast.Patch(slot, c.goCall(f.name, f.call, n.Arguments...))
		if f.name == chunk.name {
			return shape.ListOf(args[0])
		}
		return f.result
	}
	c.checkAll(n.Arguments)
	if nearest := suggest.Nearest(callee.Value, slices.AppendSeq(known, maps.Keys(foreignNames))); nearest != "" {
		return c.errorf(n, "there is no function %q; did you mean %q?", callee.Value, cmp.Or(foreignNames[nearest], nearest))
	}
	return c.errorf(n, "there is no function %q; expr-lang.org lists the built-in ones", callee.Value)
}

// method checks a call on a value. Only dates and durations have methods, and they have no type here.
func (c *checker) method(n *ast.CallNode) *shape.Type {
	member, ok := n.Callee.(*ast.MemberNode)
	if !ok || !c.check(&member.Node).Unknown() {
		return c.errorf(n.Callee, "values have no methods; call a function, as in upper(name), or use an operator, as in name contains \"x\"")
	}
	c.check(&member.Property)
	c.checkAll(n.Arguments)
	return shape.Any
}

// stepFunction checks status(ID), failures(ID) and their like, which take a step and not its value.
func (c *checker) stepFunction(slot *ast.Node, n *ast.CallNode, kind RefKind, name string) *shape.Type {
	if len(n.Arguments) == 1 {
		*slot = n.Arguments[0] // so that a wrong id is pointed at
		switch id := (*slot).(type) {
		case *ast.IdentifierNode:
			return c.refer(slot, Ref{kind, id.Value})
		case *ast.StringNode:
			return c.refer(slot, Ref{kind, id.Value})
		}
	}
	return c.errorf(n, "%s takes the id of a step, as in %[1]s(tests)", name)
}
