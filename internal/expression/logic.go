package expression

import (
	"cmp"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// A condition is explained from notes that its program takes of the values that pass by,
// so that nothing is evaluated twice.

// notesVariable is the name under which a program finds the room for its notes.
const notesVariable = "#notes"

// logic is a condition's structure of not, and and or, down to its tests.
type logic struct {
	source string // of a whole condition, or of a test

	connective string // not, and or or; empty for a test
	parts      []*logic

	operator string // of a test that compares
	operands []operand
	note     int   // where the test's outcome is noted
	alone    *Expr // the test as a program of its own, if the condition is separable
}

// An operand is a side of a comparison, or an argument of a call.
type operand struct {
	source  string
	literal bool
	note    int
}

// An outline is the conditions of an expression, as its author wrote them.
type outline struct {
	whole        *logic   // nil unless the expression can be true or false
	conditionals []*logic // outside closures, in reading order
	noted        []*ast.Node
}

var connectives = map[string]string{"!": "not", "not": "not", "&&": "and", "and": "and", "||": "or", "or": "or"}

// newOutline reads a tree that the checker has not yet rewritten.
func newOutline(root *ast.Node, isCondition bool) *outline {
	o := &outline{}
	if isCondition {
		body := root
		for let, ok := (*body).(*ast.VariableDeclaratorNode); ok; let, ok = (*body).(*ast.VariableDeclaratorNode) {
			body = &let.Expr
		}
		o.whole = o.logicOf(body)
	}
	for _, n := range conditionals(*root) {
		l := o.logicOf(&n.Cond)
		l.source = n.Cond.String()
		o.conditionals = append(o.conditionals, l)
	}
	return o
}

// conditionals leaves out those in closures, which fall anew for each item.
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
			inner = []*ast.Node{&n.Node}
		}
	case *ast.BinaryNode:
		if l.connective = connectives[n.Operator]; l.connective != "" {
			inner = []*ast.Node{&n.Left, &n.Right}
		} else if opposites[n.Operator] != "" {
			l.operator, inner = n.Operator, []*ast.Node{&n.Left, &n.Right}
		}
	case *ast.BuiltinNode:
		inner = variables(n.Arguments)
	case *ast.CallNode:
		inner = variables(n.Arguments)
	}
	if l.connective != "" {
		for _, part := range inner {
			l.parts = append(l.parts, o.logicOf(part))
		}
		return l
	}
	l.source, l.note = (*slot).String(), o.note(slot)
	for _, side := range inner {
		l.operands = append(l.operands, operand{(*side).String(), isLiteral(*side), o.note(side)})
	}
	return l
}

func (o *outline) note(slot *ast.Node) int {
	o.noted = append(o.noted, slot)
	return len(o.noted) - 1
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
func (c *checker) takeNotes(o *outline) {
	take := func(args ...any) (any, error) {
		args[0].([]any)[args[1].(int)] = args[2]
		return args[2], nil
	}
	for i, slot := range o.noted {
		ast.Patch(slot, c.calling("note", take, &ast.IdentifierNode{Value: notesVariable}, &ast.IntegerNode{Value: i}, *slot))
	}
}

// separate gives each test a program, so that it can be asked while the others are unknown.
func (c *checker) separate(l *logic, o *outline) (err error) {
	if l.connective == "" {
		if l.alone, err = c.build(*o.noted[l.note]); err == nil {
			l.alone.notes = len(o.noted)
		}
	}
	for i := 0; err == nil && i < len(l.parts); i++ {
		err = c.separate(l.parts[i], o)
	}
	return err
}

// judge finds the tests that decide a condition. It asks only for those that an evaluation reaches.
func (l *logic) judge(ask func(*logic) (Test, bool)) (v Verdict, decided bool) {
	switch l.connective {
	case "":
		test, known := ask(l)
		return Verdict{Holds: test.Holds, Tests: []Test{test}}, known
	case "not":
		v, decided = l.parts[0].judge(ask)
		v.Holds = !v.Holds
		return v, decided
	}
	decisive := l.connective == "or"
	v.Holds, decided = !decisive, true
	for _, part := range l.parts {
		partial, known := part.judge(ask)
		if known && partial.Holds == decisive {
			return partial, true
		}
		v.Tests, decided = append(v.Tests, partial.Tests...), decided && known
	}
	return v, decided
}

// read is a test as the notes have it, if it was reached.
func (l *logic) read(notes []any) (Test, bool) {
	holds, reached := notes[l.note].(bool)
	test := Test{Source: l.source, Holds: holds, Operator: l.operator, Operands: make([]Operand, len(l.operands))}
	for i, o := range l.operands {
		test.Operands[i] = Operand{Source: o.source, Literal: o.literal, value: notes[o.note]}
	}
	return test, reached
}
