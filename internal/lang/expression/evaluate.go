package expression

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"

	"skillrun/internal/lang/shape"
)

// memoryBudget bounds what one evaluation may build, in elements. It leaves room for
// several passes over the 100,000 items of the widest loop.
const memoryBudget = 20_000_000

// maxDuration bounds one evaluation. Closures within closures multiply their work
// without building anything, so the memory budget does not end them.
const maxDuration = 10 * time.Second

// ErrInterrupted is the error of an evaluation whose Env reported an Interruption.
var ErrInterrupted = errors.New("interrupted")

var errTooSlow = errors.New("an expression may take at most 10 seconds; rather than search one list for each item of another, look items up in a groupBy")

// Eval computes the expression's value.
func (e *Expr) Eval(env Env) (any, error) { return e.run(env, make([]any, len(e.outline.recorded))) }

// run evaluates the program, which fills in the records that its outline asks for.
func (e *Expr) run(env Env, records []any) (any, error) {
	variables := map[string]any{recordsVariable: records, limitCheckVariable: newLimitCheck(env)}
	for _, ref := range e.Refs {
		value, known := env(ref)
		if !known {
			return nil, ErrUnknown
		}
		variables[ref.variable()] = value
	}
	machine := vm.VM{MemoryBudget: memoryBudget}
	result, err := machine.Run(e.program, variables)
	if err == nil {
		result, err = shape.Normalize(result)
	}
	if errors.Is(err, ErrInterrupted) {
		return nil, ErrInterrupted
	}
	if failure, ok := errors.AsType[*file.Error](err); ok {
		err = errors.New(typeWords.Replace(failure.Message))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot evaluate `%s`: %w", e.Source, err)
	}
	return result, nil
}

// typeWords turns the virtual machine's words for Go's types into the language's.
var typeWords = strings.NewReplacer(
	"<nil>", "nil", "map[string]interface {}", "object", "[]interface {}", "list", "interface {}", "a value", "float64", "number",
	"json.Number", "(a whole number beyond 64 bits, which needs float(n))",
	"interface conversion: ", "", "runtime error: ", "", "reflect: ", "",
	"memory budget exceeded", "an expression may build at most 20,000,000 elements; make its ranges, lists or texts smaller",
)

// limitCheckVariable is the name under which a program finds the function that newLimitCheck made.
const limitCheckVariable = "#limit"

// newLimitCheck returns the function that closures call before each item, to learn whether the evaluation may go on.
func newLimitCheck(env Env) func() error {
	const every = 16 // items, as the check costs more than most closures do
	start, items := time.Now(), 0
	return func() error {
		if items++; items%every != 0 {
			return nil
		}
		if interrupted, _ := env(Ref{Kind: Interruption}); interrupted == true {
			return ErrInterrupted
		}
		if time.Since(start) > maxDuration {
			return errTooSlow
		}
		return nil
	}
}

// withLimitCheck makes a closure's body call the limit check first.
func (c *checker) withLimitCheck(body ast.Node) ast.Node {
	check := func(args ...any) (any, error) { return nil, args[0].(func() error)() }
	return &ast.SequenceNode{Nodes: []ast.Node{c.goCall("limit", check, &ast.IdentifierNode{Value: limitCheckVariable}), body}}
}
