package expression

import (
	"errors"
	"math"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/vm/runtime"
)

// expr's whole numbers are Go's, which wrap around. Here that is a failure, not a wrong result.

var errOverflow = errors.New("a whole number is out of range, which ends at about 9.2e18; compute with float(n) instead")

// overflows says for each operator whether it would wrap around.
var overflows = map[string]func(a, b int) bool{
	"+":  func(a, b int) bool { return a+b < a != (b < 0) },
	"-":  func(a, b int) bool { return a-b > a != (b < 0) },
	"*":  func(a, b int) bool { return a != 0 && (a*b/a != b || a == -1 && b == math.MinInt) },
	"..": func(a, b int) bool { return a <= b != (b-a+1 > 0) }, // in its length
}

func checkOverflow(operator string, left, right any) error {
	a, leftIsInt := left.(int)
	b, rightIsInt := right.(int)
	if leftIsInt && rightIsInt && overflows[operator](a, b) {
		return errOverflow
	}
	return nil
}

// guardOverflow puts a check before an operator that can overflow.
func (c *checker) guardOverflow(slot *ast.Node, n *ast.BinaryNode) {
	if overflows[n.Operator] != nil {
		c.guardOperands(slot, n, func(left, right any) error { return checkOverflow(n.Operator, left, right) })
	}
}

// guardOperands has the operands of n checked when the program runs. The machine still applies the operator
// itself, as it counts the text and lists that this builds.
func (c *checker) guardOperands(slot *ast.Node, n *ast.BinaryNode, check func(left, right any) error) {
	a, b := &ast.IdentifierNode{Value: "#left"}, &ast.IdentifierNode{Value: "#right"}
	call := c.goCall(n.Operator, func(args ...any) (any, error) { return nil, check(args[0], args[1]) }, a, b)
	guarded := &ast.SequenceNode{Nodes: []ast.Node{call, &ast.BinaryNode{Operator: n.Operator, Left: a, Right: b}}}
	withRight := &ast.VariableDeclaratorNode{Name: b.Value, Value: n.Right, Expr: guarded}
	withLeft := &ast.VariableDeclaratorNode{Name: a.Value, Value: n.Left, Expr: withRight}
	c.moved[&n.Left], c.moved[&n.Right] = &withLeft.Value, &withRight.Value
	ast.Patch(slot, withLeft)
}

func sum(args ...any) (any, error) {
	var total any = 0
	for i := range runtime.Len(args[0]) {
		item := runtime.Fetch(args[0], i)
		if err := checkOverflow("+", total, item); err != nil {
			return nil, err
		}
		total = runtime.Add(total, item)
	}
	return total, nil
}

func abs(args ...any) (any, error) {
	if args[0] == math.MinInt {
		return nil, errOverflow
	}
	return builtin.Abs(args[0]), nil
}

func toInt(args ...any) (any, error) {
	if f, ok := args[0].(float64); ok && (math.IsNaN(f) || f < math.MinInt || f >= -math.MinInt) {
		return nil, errOverflow
	}
	return builtin.Int(args[0]), nil
}
