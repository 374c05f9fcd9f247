package expression

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/lang/shape"
)

// A Verdict says whether a condition held, and why.
type Verdict struct {
	Condition string
	Holds     bool
	// Tests are the parts between &&, || and ! that decided it.
	Tests []Test
}

// A Test is a comparison, or any other part of a condition that is true or false.
type Test struct {
	Source string
	Holds  bool // of the test itself, whatever ! stands before it
	// Operator is set for a comparison, whose Operands are its left and its right side.
	// Those of a call are its arguments, without literals and closures.
	Operator string
	Operands []Operand
}

// An Operand is a part of a test, with the value that it had.
type Operand struct {
	Source  string
	Literal bool
	value   any
}

// Value is the operand's value in full. One that is past the limits of a result is nil.
func (o Operand) Value() any {
	value, err := shape.Normalize(o.value)
	if err != nil {
		return nil
	}
	return value
}

var opposites = map[string]string{
	"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">", "in": "not in",
	"contains": "not contains", "startsWith": "not startsWith", "endsWith": "not endsWith", "matches": "not matches",
}

// Why states the facts that decided, in one short line: `len(files) = 30 > 15`.
// A comparison that failed is turned into the one that holds: `len(files) = 3 <= 15`.
func (v Verdict) Why() string {
	const maxTests = 4
	var facts []string
	for _, test := range v.Tests[:min(len(v.Tests), maxTests)] {
		facts = append(facts, test.String())
	}
	if more := len(v.Tests) - maxTests; more > 0 {
		facts = append(facts, strconv.Itoa(more)+" more")
	}
	return strings.Join(facts, " and ")
}

// String states what the test found.
func (t Test) String() string {
	if t.Operator == "" {
		fact := Operand{Source: t.Source, Literal: t.Source == strconv.FormatBool(t.Holds), value: t.Holds}.String()
		var arguments []string
		for _, argument := range t.Operands {
			arguments = append(arguments, argument.String())
		}
		if arguments != nil {
			fact += ", with " + strings.Join(arguments, ", ")
		}
		return fact
	}
	left, operator, right := t.Operands[0], t.Operator, t.Operands[1]
	if !t.Holds {
		operator = opposites[operator]
	}
	switch {
	case right.Literal && !left.Literal && operator == "==":
		return left.String()
	case right.Literal:
		return left.String() + " " + operator + " " + Brief(right.value)
	}
	return left.String() + " " + operator + " " + Brief(right.value) + " (" + shorten(right.Source, maxSourceShown) + ")"
}

// String is `name = value`, shortened.
func (o Operand) String() string {
	if o.Literal {
		return Brief(o.value)
	}
	return shorten(o.Source, maxSourceShown) + " = " + Brief(o.value)
}

// The most characters of a source and of a value that an explanation shows.
const maxSourceShown, maxValueShown = 64, 40

// Brief shows a value in a few words, in a time that does not grow with its size.
func Brief(value any) string {
	const maxParts = 5
	switch v := value.(type) {
	case nil:
		return "nil"
	case string:
		return strconv.Quote(shorten(v, maxValueShown))
	case bool, int, float64, fmt.Stringer: // dates and durations too
		return shape.Printed(v)
	case []any:
		var parts []string
		for i := 0; len(v) <= maxParts && i < len(v) && isScalar(v[i]); i++ {
			parts = append(parts, Brief(v[i]))
		}
		return "[" + partsOrCount(parts, len(v), "item") + "]"
	case map[string]any:
		var parts []string
		if len(v) <= maxParts {
			for _, key := range slices.Sorted(maps.Keys(v)) {
				if isScalar(v[key]) {
					parts = append(parts, shorten(key, maxValueShown)+": "+Brief(v[key]))
				}
			}
		}
		return "{" + partsOrCount(parts, len(v), "field") + "}"
	}
	return Brief(Operand{value: value}.Value()) // such as a range, which the evaluation has just built
}

func isScalar(value any) bool {
	switch value.(type) {
	case []any, map[string]any:
		return false
	}
	return true
}

// partsOrCount shows the parts of a list or an object if they are all there and fit, and else their number.
func partsOrCount(parts []string, count int, noun string) string {
	if all := strings.Join(parts, ", "); len(parts) == count && shorten(all, maxValueShown) == all {
		return all
	}
	if count == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(count) + " " + noun + "s"
}

func shorten(text string, characters int) string {
	for at := range text {
		if characters--; characters < 0 {
			return text[:at] + "…"
		}
	}
	return text
}
