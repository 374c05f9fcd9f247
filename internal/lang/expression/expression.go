// Package expression compiles and evaluates the expressions and templates of a skill.
//
// The syntax and the virtual machine are those of expr-lang/expr. The type check is our own, because expr's
// loses a list's element type after most built-ins, and a mistyped field then
// quietly reads as nil. Evaluation is deterministic and gives shape values.
package expression

import (
	"errors"
	"strconv"

	"skillrun/internal/lang/shape"
)

// A Formula is an expression, a template or a structure of them.
type Formula interface {
	Eval(Env) (any, error)
}

// An Env supplies what a formula refers to, or reports that it is not known.
type Env func(Ref) (value any, known bool)

// ErrUnknown is the error of a formula that needs something its Env does not know.
var ErrUnknown = errors.New("a value is not known yet")

// A Scope says what names mean where a formula stands.
type Scope interface {
	// Resolve returns the type of what is asked for, or an error with its cure.
	Resolve(Ref) (*shape.Type, error)
	// Functions are those beyond expr's and the language's own.
	Functions() []Function
}

// A Ref is something that a formula needs from its Env.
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
	Patches                     // of a step
	Outcomes                    // of a loop's items
)

// variable is the name under which the compiled program finds it.
func (r Ref) variable() string { return r.Name + "#" + strconv.Itoa(int(r.Kind)) }

// Eval makes a Ref the formula that gives just what it asks for.
func (r Ref) Eval(env Env) (any, error) {
	if value, known := env(r); known {
		return value, nil
	}
	return nil, ErrUnknown
}

// Verbatim is text that an escape stands for. Unlike a value, it is the author's own.
type Verbatim string

// Eval gives the text.
func (v Verbatim) Eval(Env) (any, error) { return string(v), nil }

// A Func is a formula that is written in Go.
type Func func(Env) (any, error)

// Eval calls the function.
func (f Func) Eval(env Env) (any, error) { return f(env) }

// Constant is the formula that always gives one value.
func Constant(value any) Formula { return Func(func(Env) (any, error) { return value, nil }) }
