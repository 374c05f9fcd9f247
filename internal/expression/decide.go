package expression

import "github.com/expr-lang/expr/ast"

// logic is a condition's structure of not, and and or, with a program for each test in it.
type logic struct {
	test     *Expr // or else:
	operator string
	operands []*logic
}

var connectives = map[string]string{"!": "not", "not": "not", "&&": "and", "and": "and", "||": "or", "or": "or"}

func (c *checker) logicOf(node ast.Node) (l *logic, err error) {
	l = &logic{}
	var operands []ast.Node
	switch n := node.(type) {
	case *ast.UnaryNode:
		l.operator, operands = connectives[n.Operator], []ast.Node{n.Node}
	case *ast.BinaryNode:
		l.operator, operands = connectives[n.Operator], []ast.Node{n.Left, n.Right}
	}
	if l.operator == "" {
		l.test, err = c.build(node)
		return l, err
	}
	l.operands = make([]*logic, len(operands))
	for i := 0; err == nil && i < len(operands); i++ {
		l.operands[i], err = c.logicOf(operands[i])
	}
	return l, err
}

// Decide evaluates a condition from what env knows, if that settles it:
// `inputs.fix && len(problems) > 0` is false without fix, whatever the problems are.
func (e *Expr) Decide(env Env) (holds, decided bool) {
	if e.logic != nil {
		return e.logic.decide(env)
	}
	holds, err := e.Holds(env)
	return holds, err == nil
}

func (l *logic) decide(env Env) (holds, decided bool) {
	if l.test != nil {
		return l.test.Decide(env)
	}
	decisive, all := l.operator == "or", true
	for _, operand := range l.operands {
		holds, decided := operand.decide(env)
		if l.operator == "not" {
			return decided && !holds, decided
		}
		if decided && holds == decisive {
			return holds, true
		}
		all = all && decided
	}
	return all && !decisive, all
}
