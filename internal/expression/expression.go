// Package expression compiles and evaluates the expressions and templates of a skill.
//
// The syntax and the machine are expr's. The type check is our own, because expr's
// loses a list's element type after most built-ins, and a mistyped field then
// quietly reads as nil. Evaluation is deterministic and gives shape values.
package expression

import (
	"errors"
	"fmt"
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
	"skillrun/internal/source"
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
	Value        RefKind = iota // of a step, a loop's item or another name
	Status                      // of a step
	Failures                    // of a step
	Input                       // one input of the skill
	Arguments                   // the step's $ARGUMENTS
	Inline                      // what one of the step's inline commands printed; the name is its index
	Scratch                     // the run's scratch folder
	Interruption                // whether to give up; a long evaluation asks again and again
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
	loops   bool // it has a closure, and so needs a pulse

	notes        int // how many the program takes
	whole        *logic
	conditionals []*logic
	separable    bool // each test of the whole has a program too
}

// MostProblems is the number of problems after which no more expressions are checked.
const MostProblems = 100

func tooManyProblems(problems *skill.Diagnostics) bool {
	return len(*problems) >= MostProblems && (*problems)[len(*problems)-MostProblems:].Failed()
}

// Compile checks an expression. With problems, its type is Any and it must not be evaluated.
func Compile(text source.Text, scope Scope, problems *skill.Diagnostics) *Expr {
	text = text.Trim()
	broken := &Expr{Source: text.Value, Type: shape.Any}
	if tooManyProblems(problems) {
		return broken
	}
	if text.Value == "" {
		problems.Errorf(text, "an expression is missing here")
		return broken
	}
	c := &checker{
		text: text, scope: scope, problems: problems,
		checked: map[ast.Node]checked{}, refs: map[string]Ref{}, functions: conf.FunctionsTable{},
	}
	tree := c.parse()
	if tree == nil {
		return broken
	}
	result := c.check(&tree.Node)
	if c.size > maxSize {
		c.errorf(tree.Node, tooLarge)
	} else if c.typeParts > maxTypeParts {
		c.errorf(tree.Node, "the values in an expression may have at most 500,000 fields and choices together, counted at each use; split it into `value` steps")
	}
	if c.failed {
		return broken
	}
	var e *Expr
	var err error
	if isCondition := NotACondition(result) == ""; isCondition || len(conditionals(tree.Node)) > 0 {
		e, err = c.buildExplained(isCondition)
	} else {
		e, err = c.build(tree.Node)
	}
	if err != nil {
		problems.Errorf(text, "%v", err)
		return broken
	}
	e.Source, e.Type = c.text.Value, result
	return e
}

// buildExplained starts again from the source: the check has rewritten the author's words,
// and before it nothing said that the tree is small enough to print.
func (c *checker) buildExplained(isCondition bool) (*Expr, error) {
	root := c.parse().Node
	_, hasVariables := root.(*ast.VariableDeclaratorNode)
	o := newOutline(&root, isCondition)
	c.size, c.typeParts = 0, 0
	c.check(&root)
	c.takeNotes(o)
	e, err := c.build(root)
	if err != nil {
		return nil, err
	}
	e.notes, e.whole, e.conditionals = len(o.noted), o.whole, o.conditionals
	e.separable = isCondition && !hasVariables && o.whole.connective != ""
	if e.separable {
		err = c.separate(o.whole, o)
	}
	return e, err
}

func (c *checker) build(node ast.Node) (*Expr, error) {
	program, err := compiler.Compile(&parser.Tree{Node: node}, &conf.Config{ShortCircuit: true, Functions: c.functions})
	if err != nil {
		message, _, _ := strings.Cut(err.Error(), "\n") // the rest is a stack trace
		return nil, errors.New(message)
	}
	e, seen := &Expr{program: program}, map[Ref]bool{}
	ast.Find(node, func(node ast.Node) bool {
		if name, ok := node.(*ast.IdentifierNode); ok {
			e.loops = e.loops || name.Value == pulseVariable
			if ref, ok := c.refs[name.Value]; ok && !seen[ref] {
				e.Refs, seen[ref] = append(e.Refs, ref), true
			}
		}
		return false
	})
	return e, nil
}

// Eval computes the expression's value.
func (e *Expr) Eval(env Env) (any, error) {
	value, _, err := e.run(env)
	return value, err
}

func (e *Expr) run(env Env) (result any, notes []any, err error) {
	values := make(map[string]any, len(e.Refs))
	for _, ref := range e.Refs {
		value, known := env(ref)
		if !known {
			return nil, nil, ErrUnknown
		}
		values[ref.variable()] = value
	}
	if e.loops {
		values[pulseVariable] = newPulse(env)
	}
	if e.notes > 0 {
		notes = make([]any, e.notes)
		values[notesVariable] = notes
	}
	machine := vm.VM{MemoryBudget: memoryBudget}
	result, err = machine.Run(e.program, values)
	if err == nil {
		result, err = shape.Normalize(result)
	}
	if errors.Is(err, ErrInterrupted) {
		return nil, nil, ErrInterrupted
	}
	if failure, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(plainly.Replace(failure.Message))
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot evaluate `%s`: %w", e.Source, err)
	}
	return result, notes, nil
}

// plainly turns the machine's words for Go's types into the language's.
var plainly = strings.NewReplacer(
	"<nil>", "nil", "map[string]interface {}", "object", "[]interface {}", "list", "interface {}", "a value", "float64", "number",
	"interface conversion: ", "", "runtime error: ", "", "reflect: ", "",
	"memory budget exceeded", "an expression may build at most 20,000,000 elements; make its ranges, lists or texts smaller",
)

// calling is a call of a Go function, under a name that no skill can write.
func (c *checker) calling(name string, call func(args ...any) (any, error), args ...ast.Node) ast.Node {
	c.functions["#"+name] = &builtin.Function{Name: "#" + name, Func: call}
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: "#" + name}, Arguments: args}
}
