package expression

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/expr-lang/expr/ast"

	"skillrun/internal/lang/shape"
)

// A comparison that can never hold is an error. The checker finds it where both types are known, and the run otherwise.

var comparisonCures = map[shape.Kind]string{
	shape.KindList:   "; test a list with `in`, any(…) or len(…)",
	shape.KindObject: "; compare one of the fields",
	shape.KindBool:   "; true and false are written without quotes",
}

func neverEqual(left, right *shape.Type) error {
	cure := cmp.Or(comparisonCures[left.Kind], comparisonCures[right.Kind], "; convert one with string() or int()")
	return fmt.Errorf("%s and %s are never equal%s", left, right, cure)
}

// comparable reports a comparison whose types show that it can never hold.
func (c *checker) comparable(leftNode ast.Node, left *shape.Type, rightNode ast.Node, right *shape.Type) {
	if left.Unknown() || right.Unknown() {
		return
	}
	if left.Kind != right.Kind && shape.Union(left, right).Kind == shape.KindAny {
		c.errorf(rightNode, "%v", neverEqual(left, right))
	} else if left.Kind == shape.KindString {
		if err := left.Accepts(right); err != nil {
			c.errorf(rightNode, "%v", err)
		} else if err := right.Accepts(left); err != nil {
			c.errorf(leftNode, "%v", err)
		}
	}
}

// kindOf tells apart the values that are never equal. It is KindAny for nil and dates, which compare with anything.
func kindOf(value any) shape.Kind {
	if _, ok := value.(json.Number); ok {
		return shape.KindNumber
	}
	switch reflect.ValueOf(value).Kind() {
	case reflect.String:
		return shape.KindString
	case reflect.Int, reflect.Float64:
		return shape.KindNumber
	case reflect.Bool:
		return shape.KindBool
	case reflect.Slice:
		return shape.KindList
	case reflect.Map:
		return shape.KindObject
	}
	return shape.KindAny
}

func mayEqual(left, right any) bool {
	a, b := kindOf(left), kindOf(right)
	return a == b || a == shape.KindAny || b == shape.KindAny
}

func checkComparable(left, right any) error {
	if mayEqual(left, right) {
		return nil
	}
	return neverEqual(shape.Of(left), shape.Of(right))
}

// checkMembers fails for a list none of whose items could equal the value.
func checkMembers(value, list any) error {
	items, _ := list.([]any)
	if len(items) == 0 || slices.ContainsFunc(items, func(item any) bool { return mayEqual(value, item) }) {
		return nil
	}
	return checkComparable(value, items[0])
}
