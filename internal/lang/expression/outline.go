package expression

import (
	"cmp"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// An outline is the conditions of an expression, as its author wrote them. While the program
// runs it notes the value of each test and operand, so that explaining evaluates nothing twice.
type outline struct {
	whole        *logic      // nil unless the expression can be true or false
	separable    []*logic    // the tests that the whole connects, if each can be evaluated without the rest
	conditionals []*logic    // outside closures, in reading order
	noted        []*ast.Node // the node that each note is taken of
}

// notesVariable is the name under which a program finds the room for its notes.
const notesVariable = "#notes"

// logic is a condition's structure of not, and and or, down to its tests.
type logic struct {
	source string // of a whole condition, or of a test

	connective string // not, and or or; empty for a test
	parts      []*logic

	operator string // of a test that compares
	operands []Operand
	note     int   // where the test's outcome is noted; its operands follow
	alone    *Expr // a separable test as a program of its own
}

var connectives = map[string]string{"!": "not", "not": "not", "&&": "and", "and": "and", "||": "or", "or": "or"}

// newOutline reads a tree that the checker has not yet rewritten.
func newOutline(root *ast.Node, isCondition bool) outline {
	var o outline
	if isCondition {
		body := afterVariables(root)
		o.whole = o.logicOf(body)
		if body == root && o.whole.connective != "" {
			o.separable = o.whole.appendTests(nil)
		}
	}
	for _, n := range conditionals(*root) {
		l := o.logicOf(&n.Cond)
		l.source = n.Cond.String()
		o.conditionals = append(o.conditionals, l)
	}
	return o
}

// afterVariables skips each `let name = value;`.
func afterVariables(slot *ast.Node) *ast.Node {
	if let, ok := (*slot).(*ast.VariableDeclaratorNode); ok {
		return afterVariables(&let.Expr)
	}
	return slot
}

func (l *logic) appendTests(tests []*logic) []*logic {
	if l.connective == "" {
		return append(tests, l)
	}
	for _, part := range l.parts {
		tests = part.appendTests(tests)
	}
	return tests
}

// conditionals finds each `a ? b : c` and `if`, but leaves out those in closures, which fall anew for each item.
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

func (o *outline) logicOf(slot *ast.Node) *logic {
	l := &logic{}
	var inner []*ast.Node
	switch n := (*slot).(type) {
	case *ast.UnaryNode:
		if l.connective = connectives[n.Operator]; l.connective != "" {
			l.parts = []*logic{o.logicOf(&n.Node)}
			return l
		}
	case *ast.BinaryNode:
		if l.connective = connectives[n.Operator]; l.connective != "" {
			l.parts = []*logic{o.logicOf(&n.Left), o.logicOf(&n.Right)}
			return l
		}
		if opposites[n.Operator] != "" {
			l.operator, inner = n.Operator, []*ast.Node{&n.Left, &n.Right}
		}
	case *ast.BuiltinNode:
		inner = variables(n.Arguments)
	case *ast.CallNode:
		inner = variables(n.Arguments)
	}
	l.source, l.note = (*slot).String(), len(o.noted)
	o.noted = append(append(o.noted, slot), inner...)
	for _, operand := range inner {
		l.operands = append(l.operands, Operand{Source: (*operand).String(), Literal: isLiteral(*operand)})
	}
	return l
}

// variables are the arguments whose values cannot be read from the source.
func variables(arguments []ast.Node) (slots []*ast.Node) {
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

// takeNotes makes the checked tree note each value that the outline asks for.
func (c *checker) takeNotes(o outline) {
	take := func(args ...any) (any, error) {
		args[0].([]any)[args[1].(int)] = args[2]
		return args[2], nil
	}
	for i, slot := range o.noted {
		slot = cmp.Or(c.moved[slot], slot)
		ast.Patch(slot, c.calling("note", take, &ast.IdentifierNode{Value: notesVariable}, &ast.IntegerNode{Value: i}, *slot))
	}
}
