package skilltest

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
)

// finalSpace stands for a space at a line's end while YAML is written. The encoder would otherwise
// put a whole diff on one quoted line, for the sake of its empty lines.
const finalSpace = "\uF8F0"

// A writer turns a run into the text of a case.
type writer struct {
	stored StoredRun
	trace  *trace
	scrub  func(string) string
}

func newWriter(stored StoredRun, t *trace) writer {
	var pairs []string
	for _, folder := range [][2]string{{stored.Scratch, "$SKILLRUN_SCRATCH"}, {stored.Workspace, "."}, {t.dir, "."}, {stored.Home, "~"}} {
		if strings.Count(folder[0], string(os.PathSeparator)) > 1 { // one such as /app may be part of any text
			pairs = append(pairs, folder[:]...)
		}
	}
	folders, scrub := strings.NewReplacer(pairs...), t.suite.Keys.Scrubber()
	return writer{stored, t, func(text string) string { return folders.Replace(scrub(text)) }}
}

func (w writer) write(saved []savedAnswer) (string, error) {
	var keys struct {
		Args, Inputs, Answers, Failures, Status yaml.Node `yaml:",omitempty"`
	}
	if w.stored.Arguments != "" {
		keys.Args = *w.node(w.stored.Arguments, shape.String)
	}
	for _, input := range w.trace.plan.Inputs {
		if value, given := w.stored.Inputs[input.Name]; given && (input.Required || !reflect.DeepEqual(value, input.Default)) {
			put(&keys.Inputs, input.Name, w.node(value, ir.TypeOf(input)))
		}
	}
	keys.Answers, keys.Failures = w.answers(saved)
	keys.Status.SetString(string(w.stored.Status))

	var b strings.Builder
	b.WriteString("# Saved from run " + w.stored.ID + ". Its answers are scripted from that run's.\n")
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(&keys), encoder.Close())
	b.WriteString("expect:\n")
	for _, condition := range w.expectations() {
		b.WriteString("  - " + condition + "\n")
	}
	return strings.ReplaceAll(b.String(), finalSpace, " "), err
}

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Kind = yaml.MappingNode
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, value)
}

// answers gives each step its most common answer once, and names the runs that had another.
func (w writer) answers(saved []savedAnswer) (answers, failures yaml.Node) {
	type stepAnswer struct{ step, value string }
	stepAnswerOf := func(a savedAnswer) stepAnswer {
		return stepAnswer{a.path.general(), fmt.Sprint(literal(a.value), a.err)}
	}
	attempts := map[string]int{} // by path
	counts := map[stepAnswer]int{}
	commonest := map[string]stepAnswer{} // by step, if it gave an answer more than once
	for _, a := range saved {
		s := stepAnswerOf(a)
		attempts[a.Path]++
		counts[s]++
		if a.err == nil && counts[s] > max(1, counts[commonest[s.step]]) {
			commonest[s.step] = s
		}
	}
	written := map[string]bool{}
	for _, a := range saved {
		key := a.Path
		if s := stepAnswerOf(a); s == commonest[s.step] {
			key = s.step
		} else if attempts[key] > 1 {
			key += "@" + strconv.Itoa(a.Attempt)
		}
		switch short, fellShort := errors.AsType[*engine.Shortfall](a.err); {
		case written[key]:
		case fellShort:
			put(&answers, key, w.node(short.Value, a.t))
			fallthrough
		case a.err != nil:
			put(&failures, key, w.node(a.err.Error(), shape.String))
		default:
			put(&answers, key, w.node(a.value, a.t))
		}
		written[key] = true
	}
	return answers, failures
}

// node writes a value with its fields in the order of its type, and without the optional ones that are empty.
func (w writer) node(value any, t *shape.Type) *yaml.Node {
	n := &yaml.Node{}
	switch value := value.(type) {
	case []any:
		n.Kind = yaml.SequenceNode
		for _, item := range value {
			n.Content = append(n.Content, w.node(item, cmp.Or(t.Elem, shape.Any)))
		}
	case map[string]any:
		n.Kind = yaml.MappingNode
		keys, order := slices.Sorted(maps.Keys(value)), t.FieldNames()
		slices.SortStableFunc(keys, func(a, b string) int { return slices.Index(order, a) - slices.Index(order, b) })
		for _, key := range keys {
			field, known := t.Field(key)
			switch {
			case !known && t.Kind == shape.KindObject && t.Source == nil: // the engine drops it too
			case field.Optional && (value[key] == nil || reflect.DeepEqual(value[key], field.Type.Empty())):
			default:
				put(n, w.scrub(key), w.node(value[key], cmp.Or(field.Type, t.Elem, shape.Any)))
			}
		}
	case string:
		n.SetString(strings.ReplaceAll(w.scrub(value), " \n", finalSpace+"\n"))
	default:
		_ = n.Encode(value) // a number, a bool or nil
	}
	return n
}
