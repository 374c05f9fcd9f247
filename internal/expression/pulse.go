package expression

import (
	"errors"
	"time"

	"github.com/expr-lang/expr/ast"
)

// timeLimit bounds one evaluation. Closures within closures multiply their work
// without building anything, so the memory budget does not end them.
const timeLimit = 10 * time.Second

// ErrInterrupted is the error of an evaluation whose Env reported an Interruption.
var ErrInterrupted = errors.New("interrupted")

var errTooSlow = errors.New("an expression may take at most 10 seconds; rather than search one list for each item of another, look items up in a groupBy")

// pulseVariable is the name under which a program finds its pulse.
const pulseVariable = "#pulse"

// newPulse returns the check of whether an evaluation may go on.
func newPulse(env Env) func() error {
	const every = 16 // items, as looking costs more than most closures do
	start, items := time.Now(), 0
	return func() error {
		if items++; items%every != 0 {
			return nil
		}
		if interrupted, _ := env(Ref{Kind: Interruption}); interrupted == true {
			return ErrInterrupted
		}
		if time.Since(start) > timeLimit {
			return errTooSlow
		}
		return nil
	}
}

// withPulse makes a closure's body take the pulse before each item.
func (c *checker) withPulse(body ast.Node) ast.Node {
	take := func(args ...any) (any, error) { return nil, args[0].(func() error)() }
	return &ast.SequenceNode{Nodes: []ast.Node{c.calling("pulse", take, &ast.IdentifierNode{Value: pulseVariable}), body}}
}
