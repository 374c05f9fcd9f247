package skilltest

import (
	"cmp"
	"fmt"
	"strings"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/lazy"
)

var fieldName = lazy.Regexp(`^[\pL_][\pL\d_]*$`)

// expectations returns conditions on the result, and how often each step ran.
func (w writer) expectations() (conditions []string) {
	t := w.trace
	if t.result.HasValue {
		conditions = w.describe("result", t.result.Value, ir.Root(t.plan).Type)
	}
	runs := map[string]int{}
	var steps []string
	for _, n := range t.inOrder {
		step := n.path.general()
		if _, seen := runs[step]; !seen {
			steps = append(steps, step)
		}
		runs[step] += n.starts
	}
	for _, step := range steps {
		conditions = append(conditions, fmt.Sprintf("runs(%s) == %d", step, runs[step]))
	}
	return conditions
}

// describe compares a short value whole, and a long one by its parts. It leaves out text that was scrubbed.
func (w writer) describe(name string, value any, t *shape.Type) (conditions []string) {
	const maxLiteral, maxItems = 100, 5
	text := literal(value)
	if len(text) <= maxLiteral && w.scrub(text) == text && t.Kind != shape.KindObject && t.Values().Kind != shape.KindObject {
		return []string{name + " == " + text}
	}
	switch value := value.(type) {
	case string:
		start := []rune(value)
		if text := string(start[:min(len(start), maxLiteral/2)]); strings.HasPrefix(w.scrub(value), text) {
			return []string{name + " startsWith " + literal(text)}
		}
	case []any:
		conditions = []string{fmt.Sprintf("len(%s) == %d", name, len(value))}
		for i := 0; len(value) <= maxItems && i < len(value); i++ {
			conditions = append(conditions, w.describe(fmt.Sprintf("%s[%d]", name, i), value[i], cmp.Or(t.Elem, shape.Any))...)
		}
	case map[string]any:
		for _, field := range t.Fields {
			if part := value[field.Name]; part != nil && part != "" && !field.Optional && fieldName().MatchString(field.Name) {
				conditions = append(conditions, w.describe(name+"."+field.Name, part, field.Type)...)
			}
		}
	}
	return conditions
}
