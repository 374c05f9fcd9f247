package skilltest

import (
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/shape"
)

// maxShown is the length of the longest value that a failure shows whole, in characters.
const maxShown = 400

// mismatch describes what the tests that decided a condition should have found, and what they found.
func mismatch(tests []expression.Test, restore func(source string) string) (expected, actual string) {
	var wanted, found []string
	for _, test := range tests {
		want, got := describeTest(test, restore)
		wanted, found = append(wanted, want), append(found, got)
	}
	return strings.Join(wanted, "; or "), strings.Join(found, "; and ")
}

func describeTest(test expression.Test, restore func(string) string) (expected, actual string) {
	if test.Operator == "" {
		actual = strconv.FormatBool(test.Holds)
		for _, operand := range test.Operands {
			actual += ", with " + restore(operand.Source) + " = " + show(operand.Value())
		}
		return strconv.FormatBool(!test.Holds), actual
	}
	subject, other, operator := test.Operands[0], test.Operands[1], test.Operator
	if test.Holds { // under a not
		operator = "not " + operator
	}
	if subject.Literal && !other.Literal {
		subject, other = other, subject
		if operator != "==" {
			return show(other.Value()) + " " + operator + " it", show(subject.Value())
		}
	}
	if operator != "==" {
		return operator + " " + show(other.Value()), show(subject.Value())
	}
	place, want, got := difference(other.Value(), subject.Value())
	if place != "" {
		place = " at " + place
	}
	return show(want) + place, show(got) + place
}

// difference narrows two values that are too long to compare by eye to where they first differ.
func difference(a, b any) (place string, partOfA, partOfB any) {
	const maxCompared = 60
	if len(shape.Text(a)) <= maxCompared && len(shape.Text(b)) <= maxCompared {
		return "", a, b
	}
	within := func(step string, a, b any) (string, any, any) {
		place, a, b := difference(a, b)
		return step + place, a, b
	}
	switch a := a.(type) {
	case []any:
		list := asType[[]any](b)
		for i := range min(len(a), len(list)) {
			if !reflect.DeepEqual(a[i], list[i]) {
				return within("["+strconv.Itoa(i)+"]", a[i], list[i])
			}
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(a)) {
			if other, has := asType[map[string]any](b)[key]; has && !reflect.DeepEqual(a[key], other) {
				return within("."+key, a[key], other)
			}
		}
	case string:
		x, y, same := []rune(a), []rune(asType[string](b)), 0
		for same < min(len(x), len(y)) && x[same] == y[same] {
			same++
		}
		if from := same - maxCompared/2; from > maxCompared {
			return "[" + strconv.Itoa(from) + ":]", string(x[from:]), string(y[from:])
		}
	}
	return "", a, b
}

// asType is a value as a T, or the zero T if it is of another type.
func asType[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// show writes a value on one line. A long one keeps both ends, as what is new in a prompt is at its end.
func show(value any) string {
	text := []rune(literal(value))
	if len(text) <= maxShown {
		return string(text)
	}
	return string(text[:maxShown/2]) + " … " + string(text[len(text)-maxShown/2:])
}

// literal is a value as an expression writes it.
func literal(value any) string {
	var parts []string
	switch value := value.(type) {
	case nil:
		return "nil"
	case string:
		return strconv.Quote(value)
	case []any:
		for _, item := range value {
			parts = append(parts, literal(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, strconv.Quote(key)+": "+literal(value[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return shape.Text(value)
}
