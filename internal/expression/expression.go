// Package expression compiles and evaluates the expressions and templates of a skill.
//
// The syntax and the machine are expr's. The type check is our own, because expr's
// loses a list's element type after most built-ins, and a mistyped field then
// quietly reads as nil. Evaluation is deterministic and gives shape values.
package expression

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"skillrun/internal/shape"
	"skillrun/skill"
)

// memoryBudget bounds what one evaluation may build, in elements. It leaves room for
// several passes over the 100,000 items of the widest loop.
const memoryBudget = 20_000_000

// A Ref is something that a formula needs from its surroundings.
type Ref struct {
	Kind RefKind
	Name string
}

// RefKind says what a Ref asks for.
type RefKind int

// What a formula can ask for.
const (
	Value     RefKind = iota // of a step, a loop's item or another name
	Status                   // of a step
	Failures                 // of a step
	Input                    // one input of the skill
	Arguments                // the step's $ARGUMENTS
	Inline                   // what one of the step's inline commands printed; the name is its index
	Scratch                  // the run's scratch folder
)

// variable is the name under which the compiled program finds it.
func (r Ref) variable() string { return r.Name + "#" + strconv.Itoa(int(r.Kind)) }

// An Env supplies what a formula refers to, or reports that it is not known.
type Env func(Ref) (value any, known bool)

// ErrUnknown is the error of a formula that needs something its Env does not know.
var ErrUnknown = errors.New("a value is not known yet")

// A Formula is an expression, a template or a structure of them.
type Formula interface {
	Eval(Env) (any, error)
}

// A Scope says what names mean where a formula stands.
type Scope interface {
	// Resolve returns the type of what is asked for, or an error with its cure.
	Resolve(Ref) (*shape.Type, error)
	// Functions are those beyond expr's and the language's own.
	Functions() []Function
}

// An Expr is a checked and compiled expression.
type Expr struct {
	Source string
	Type   *shape.Type
	Refs   []Ref

	program *vm.Program
	// A condition that reads inputs keeps its logical structure, for Decide.
	operator string
	operands []*Expr
}

// Compile checks an expression. With problems, its type is Any and it must not be evaluated.
func Compile(text skill.Text, scope Scope, problems *skill.Diagnostics) *Expr {
	text = text.Trim()
	e := &Expr{Source: text.Value, Type: shape.Any}
	c := &checker{
		text: text, scope: scope, problems: problems,
		checked: map[ast.Node]checked{}, refs: map[string]Ref{}, functions: conf.FunctionsTable{},
	}
	if text.Value == "" {
		problems.Errorf(text, "an expression is missing here")
		return e
	}
	tree, err := parse(text.Value)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		problems.Errorf(c.at(syntax.From), "%s", syntaxMessage(text.Value, syntax))
		return e
	}
	before := len(*problems)
	result := c.check(&tree.Node)
	if (*problems)[before:].Failed() {
		return e
	}
	if e, err = c.build(tree.Node); err != nil {
		problems.Errorf(text, "%v", err)
		return &Expr{Source: text.Value, Type: shape.Any}
	}
	e.Source, e.Type = tree.Source.String(), result
	return e
}

var trailingComment = regexp.MustCompile(`\s+#(\s|$)`)

// parse also takes an expression that is followed by a comment, as the other keys of a block can be.
func parse(source string) (*parser.Tree, error) {
	tree, err := parser.Parse(source)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		for _, comment := range trailingComment.FindAllStringIndex(source, 8) {
			if code, err := parser.Parse(source[:comment[0]]); err == nil && !strings.Contains(source[comment[1]:], "\n") {
				return code, nil
			}
		}
		return nil, syntax
	}
	return tree, err
}

var unexpectedToken = regexp.MustCompile(`unexpected token \w+\((".*")\)`)

func syntaxMessage(source string, err *file.Error) string {
	message := unexpectedToken.ReplaceAllString(err.Message, "unexpected $1")
	switch {
	case strings.HasPrefix(source, "{{"):
		return "this key holds an expression already; leave out the {{ }}"
	case strings.Contains(source, "$ARGUMENTS"):
		return "in an expression, write ARGUMENTS without the $"
	case message == `unexpected "="`:
		return message + "; compare with =="
	case message == `unexpected "."` || message == `unexpected "#"`:
		return message + "; .field and # stand for the item only inside filter, map and the like"
	case strings.Contains(message, "EOF"):
		return "the expression ends too early; is a bracket or an operand missing?"
	}
	return message + "; for the syntax, see expr-lang.org"
}

func (c *checker) build(node ast.Node) (*Expr, error) {
	program, err := compiler.Compile(&parser.Tree{Node: node}, &conf.Config{ShortCircuit: true, Functions: c.functions})
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n") // the rest is a stack trace
		return nil, errors.New(message)
	}
	e := &Expr{program: program}
	ast.Find(node, func(node ast.Node) bool {
		if name, ok := node.(*ast.IdentifierNode); ok {
			if ref, ok := c.refs[name.Value]; ok && !slices.Contains(e.Refs, ref) {
				e.Refs = append(e.Refs, ref)
			}
		}
		return false
	})
	if slices.ContainsFunc(e.Refs, func(r Ref) bool { return r.Kind == Input }) {
		var operands []ast.Node
		e.operator, operands = logic(node)
		for _, operand := range operands {
			part, err := c.build(operand)
			if err != nil {
				return nil, err
			}
			e.operands = append(e.operands, part)
		}
	}
	return e, nil
}

func logic(node ast.Node) (operator string, operands []ast.Node) {
	switch n := node.(type) {
	case *ast.UnaryNode:
		if n.Operator == "!" || n.Operator == "not" {
			return "!", []ast.Node{n.Node}
		}
	case *ast.BinaryNode:
		if operator, ok := map[string]string{"&&": "&&", "and": "&&", "||": "||", "or": "||"}[n.Operator]; ok {
			return operator, []ast.Node{n.Left, n.Right}
		}
	}
	return "", nil
}

// Eval computes the expression's value.
func (e *Expr) Eval(env Env) (any, error) {
	values := make(map[string]any, len(e.Refs))
	for _, ref := range e.Refs {
		value, known := env(ref)
		if !known {
			return nil, ErrUnknown
		}
		values[ref.variable()] = value
	}
	machine := vm.VM{MemoryBudget: memoryBudget}
	result, err := machine.Run(e.program, values)
	if err == nil {
		result, err = shape.Normalize(result)
	}
	if failure, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(strings.Replace(failure.Message, "<nil>", "nil", 1))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot evaluate `%s`: %w", e.Source, err)
	}
	return result, nil
}

// Holds evaluates a condition.
func (e *Expr) Holds(env Env) (bool, error) {
	value, err := e.Eval(env)
	holds, ok := value.(bool)
	if err == nil && !ok {
		err = fmt.Errorf("the condition `%s` gave %s, not true or false", e.Source, shape.Of(value))
	}
	return holds, err
}

// Decide evaluates a condition from what env knows, if that settles it:
// `inputs.fix && len(problems) > 0` is false without fix, whatever the problems are.
func (e *Expr) Decide(env Env) (holds, decided bool) {
	if holds, err := e.Holds(env); err == nil {
		return holds, true
	}
	for _, operand := range e.operands {
		switch holds, decided := operand.Decide(env); {
		case e.operator == "!":
			return !holds, decided
		case decided && holds == (e.operator == "||"):
			return holds, true
		}
	}
	return false, false
}

// register makes a Go function callable from the expression under a name that no skill can write.
func (c *checker) register(name string, call func(args ...any) (any, error)) ast.Node {
	c.functions["#"+name] = &builtin.Function{Name: "#" + name, Func: call}
	return &ast.IdentifierNode{Value: "#" + name}
}
