package expression

import (
	"cmp"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// An outline is the conditions of an expression, as its author wrote them. While the program
// runs it records the value of each test and operand, so that explaining evaluates nothing twice.
type outline struct {
	whole        *condition   // nil unless the expression can be true or false
	tests        []*condition // the leaves of all the trees
	independent  []*condition // the tests that the whole connects, if each can be evaluated without the rest
	conditionals []*condition // outside closures, in reading order
	recorded     []*ast.Node  // the node whose value each record holds
}

// recordsVariable is the name under which a program finds the slice for its records.
const recordsVariable = "#records"

// condition is a tree of the connectives not, and and or, whose leaves are tests.
type condition struct {
	source string // of a whole condition, or of a test

	connective string // not, and or or; empty for a test
	parts      []*condition

	operator   string // of a test that compares
	operands   []Operand
	record     int   // the index of the test's outcome in the records; its operands follow
	standalone *Expr // an independent test as a program of its own
}

var connectives = map[string]string{"!": "not", "not": "not", "&&": "and", "and": "and", "||": "or", "or": "or"}

// newOutline reads a tree that the checker has not yet rewritten.
func newOutline(root *ast.Node, isCondition bool) outline {
	var o outline
	if isCondition {
		body := skipLets(root)
		o.whole = o.conditionOf(body)
		if body == root && o.whole.connective != "" {
			o.independent = o.tests
		}
	}
	for _, n := range conditionals(*root) {
		c := o.conditionOf(&n.Cond)
		c.source = n.Cond.String()
		o.conditionals = append(o.conditionals, c)
	}
	return o
}

// skipLets skips each `let name = value;`.
func skipLets(slot *ast.Node) *ast.Node {
	if let, ok := (*slot).(*ast.VariableDeclaratorNode); ok {
		return skipLets(&let.Expr)
	}
	return slot
}

// conditionals finds each `a ? b : c` and `if`, but leaves out those in closures, which are decided again for each item.
func conditionals(root ast.Node) []*ast.ConditionalNode {
	var found []*ast.ConditionalNode
	ast.Find(root, func(node ast.Node) bool { // visits a node after its parts
		switch n := node.(type) {
		case *ast.ConditionalNode:
			if !slices.Contains(found, n) {
				found = append(found, n)
			}
		case *ast.PredicateNode:
			for len(found) > 0 && found[len(found)-1].Cond.Location().From >= n.Location().From {
				found = found[:len(found)-1]
			}
		}
		return false
	})
	slices.SortStableFunc(found, func(a, b *ast.ConditionalNode) int {
		return cmp.Compare(a.Cond.Location().From, b.Cond.Location().From)
	})
	return found
}

func (o *outline) conditionOf(slot *ast.Node) *condition {
	c := &condition{}
	var inner []*ast.Node
	switch n := (*slot).(type) {
	case *ast.UnaryNode:
		if c.connective = connectives[n.Operator]; c.connective != "" {
			c.parts = []*condition{o.conditionOf(&n.Node)}
			return c
		}
	case *ast.BinaryNode:
		if c.connective = connectives[n.Operator]; c.connective != "" {
			c.parts = []*condition{o.conditionOf(&n.Left), o.conditionOf(&n.Right)}
			return c
		}
		if opposites[n.Operator] != "" {
			c.operator, inner = n.Operator, []*ast.Node{&n.Left, &n.Right}
		}
	case *ast.BuiltinNode:
		inner = computedArguments(n.Arguments)
	case *ast.CallNode:
		inner = computedArguments(n.Arguments)
	}
	c.source, c.record = (*slot).String(), len(o.recorded)
	o.recorded = append(append(o.recorded, slot), inner...)
	for _, operand := range inner {
		c.operands = append(c.operands, Operand{Source: (*operand).String(), Literal: isLiteral(*operand)})
	}
	o.tests = append(o.tests, c)
	return c
}

// computedArguments are the arguments whose values cannot be read from the source.
func computedArguments(arguments []ast.Node) (slots []*ast.Node) {
	for i, argument := range arguments {
		if _, closure := argument.(*ast.PredicateNode); !closure && !isLiteral(argument) {
			slots = append(slots, &arguments[i])
		}
	}
	return slots
}

func isLiteral(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.StringNode:
		return true
	case *ast.UnaryNode:
		return isLiteral(n.Node)
	case *ast.ArrayNode:
		return !slices.ContainsFunc(n.Nodes, func(item ast.Node) bool { return !isLiteral(item) })
	}
	return false
}

// recordValues makes the checked tree record each value that the outline asks for.
func (c *checker) recordValues(o outline) {
	record := func(args ...any) (any, error) {
		args[0].([]any)[args[1].(int)] = args[2]
		return args[2], nil
	}
	for i, slot := range o.recorded {
		slot = cmp.Or(c.moved[slot], slot)
		ast.Patch(slot, c.goCall("record", record, &ast.IdentifierNode{Value: recordsVariable}, &ast.IntegerNode{Value: i}, *slot))
	}
}
