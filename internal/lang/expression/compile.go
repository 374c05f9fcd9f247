package expression

import (
	"errors"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"skillrun/internal/lang/shape"
	"skillrun/internal/lang/syntax"
)

// An Expr is a checked and compiled expression.
type Expr struct {
	Source string
	Type   *shape.Type
	Refs   []Ref
	// TypeParts adds up the sizes of the types in it, also if it has problems. The time of its check grew with that.
	TypeParts int

	program *vm.Program
	outline outline
}

// MaxProblems is the number of problems after which no more expressions are checked.
const MaxProblems = 100

func tooManyProblems(problems *syntax.Problems) bool {
	return len(*problems) >= MaxProblems && (*problems)[len(*problems)-MaxProblems:].Failed()
}

// Compile checks an expression. With problems, its type is Any and it must not be evaluated.
func Compile(text syntax.Text, scope Scope, problems *syntax.Problems) *Expr {
	text = text.Trim()
	broken := &Expr{Source: text.Value, Type: shape.Any}
	if tooManyProblems(problems) {
		return broken
	}
	c := &checker{
		text: text, scope: scope, problems: problems,
		checked: map[ast.Node]checkedNode{}, moved: map[*ast.Node]*ast.Node{}, refs: map[string]Ref{}, functions: conf.FunctionsTable{},
	}
	root := c.parse()
	if root == nil {
		return broken
	}
	result := c.checkRoot(&root)
	broken.TypeParts = c.typeParts
	if c.failed {
		return broken
	}
	var o outline
	if isCondition := NotACondition(result) == ""; isCondition || len(conditionals(root)) > 0 {
		// An outline quotes the author, so it needs a tree that the check has not rewritten.
		// It could not come first, as only the check says that the tree is small enough to print.
		root = c.parse()
		o = newOutline(&root, isCondition)
		c.checkRoot(&root)
		c.recordValues(o)
	}
	e, err := c.build(root)
	for i := 0; err == nil && i < len(o.independent); i++ {
		o.independent[i].standalone, err = c.build(*o.recorded[o.independent[i].record])
	}
	if err != nil {
		problems.Errorf(text, "%v", err)
		return broken
	}
	e.Source, e.Type, e.TypeParts, e.outline = c.text.Value, result, c.typeParts, o
	return e
}

// build makes a program of a checked tree.
func (c *checker) build(node ast.Node) (*Expr, error) {
	program, err := compiler.Compile(&parser.Tree{Node: node}, &conf.Config{ShortCircuit: true, Functions: c.functions})
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n") // the rest is a stack trace
		return nil, errors.New(message)
	}
	e, seen := &Expr{program: program}, map[Ref]bool{}
	ast.Find(node, func(node ast.Node) bool {
		if name, ok := node.(*ast.IdentifierNode); ok {
			if ref, ok := c.refs[name.Value]; ok && !seen[ref] {
				e.Refs, seen[ref] = append(e.Refs, ref), true
			}
		}
		return false
	})
	return e, nil
}

// goCall returns a node that calls a Go function, under a name that no skill can write.
func (c *checker) goCall(name string, call func(args ...any) (any, error), args ...ast.Node) ast.Node {
	c.functions["#"+name] = &builtin.Function{Name: "#" + name, Func: call}
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: "#" + name}, Arguments: args}
}
