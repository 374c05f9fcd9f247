package skilltest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/ir"
	"skillrun/internal/secret"
	"skillrun/internal/shape"
)

// finalSpace stands for a space at a line's end while YAML is written. The encoder would otherwise
// put a whole diff on one quoted line, for the sake of its empty lines.
const finalSpace = "\uF8F0"

// A writer words a run as a case.
type writer struct {
	past  Past
	trace *trace
	scrub *strings.Replacer
}

func newWriter(past Past, t *trace) writer {
	const shortestKey = 8 // a shorter value is a placeholder, and may be an ordinary word
	var pairs []string
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); len(value) >= shortestKey && secret.IsKey(name) {
			pairs = append(pairs, value, "$"+name)
		}
	}
	for _, folder := range [][2]string{{past.Scratch, "$SKILLRUN_SCRATCH"}, {past.Workspace, "."}, {t.dir, "."}, {past.Home, "~"}} {
		if strings.Count(folder[0], string(os.PathSeparator)) > 1 { // one such as /app may be part of any text
			pairs = append(pairs, folder[:]...)
		}
	}
	return writer{past, t, strings.NewReplacer(pairs...)}
}

func (w writer) write(outcomes []outcome) ([]byte, error) {
	top, inputs := &yaml.Node{Kind: yaml.MappingNode}, &yaml.Node{Kind: yaml.MappingNode}
	top.HeadComment = "Saved from run " + w.past.ID + ". Its answers are scripted from that run's."
	if w.past.Arguments != "" {
		put(top, "args", w.node(w.past.Arguments, shape.String))
	}
	for _, input := range w.trace.plan.Inputs {
		if value, given := w.past.Inputs[input.Name]; given && !reflect.DeepEqual(value, input.Default) {
			put(inputs, input.Name, w.node(value, input.Type))
		}
	}
	answers, failures := w.answers(outcomes)
	putSection := func(key string, section *yaml.Node) {
		if section.Content != nil {
			put(top, key, section)
		}
	}
	putSection("inputs", inputs)
	putSection("answers", answers)
	putSection("failures", failures)
	put(top, "status", w.node(string(w.past.Status), shape.String))

	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(top), encoder.Close())
	b.WriteString("expect:\n")
	for _, condition := range w.expectations() {
		b.WriteString("  - " + condition + "\n")
	}
	return bytes.ReplaceAll(b.Bytes(), []byte(finalSpace), []byte(" ")), err
}

func put(mapping *yaml.Node, key string, value *yaml.Node) {
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key}, value)
}

// answers gives each step its most common answer once, and names the runs that had another.
func (w writer) answers(outcomes []outcome) (answers, failures *yaml.Node) {
	type scripted struct {
		outcome
		path path
		t    *shape.Type
		text string // tells it from other outcomes
	}
	var all []scripted
	type tally struct{ step, text string }
	attempts := map[string]int{} // by path
	counts := map[tally]int{}
	usual := map[string]string{} // by step, the text of an answer that came more than once
	for _, o := range outcomes {
		s := scripted{outcome: o, path: pathOf(o.task.Path, w.trace.plan)}
		s.outcome, s.t = asScripted(o, s.path)
		s.text = fmt.Sprint(literal(s.value), s.err)
		all = append(all, s)
		attempts[o.task.Path]++
		step := s.path.general()
		counts[tally{step, s.text}]++
		if s.err == nil && counts[tally{step, s.text}] > max(1, counts[tally{step, usual[step]}]) {
			usual[step] = s.text
		}
	}
	answers, failures = &yaml.Node{Kind: yaml.MappingNode}, &yaml.Node{Kind: yaml.MappingNode}
	written := map[string]bool{}
	for _, s := range all {
		key := s.task.Path
		if usual[s.path.general()] == s.text {
			key = s.path.general()
		} else if attempts[key] > 1 {
			key += "@" + strconv.Itoa(s.task.Attempt)
		}
		switch {
		case written[key]:
		case s.err != nil:
			put(failures, key, w.node(s.err.Error(), shape.String))
		default:
			put(answers, key, w.node(s.value, s.t))
		}
		written[key] = true
	}
	return answers, failures
}

// asScripted turns a task's outcome into what a case says for it: the result or the failure of its step.
func asScripted(o outcome, p path) (outcome, *shape.Type) {
	step, left := p.last().step, asType[map[string]any](o.value)
	switch {
	case o.err != nil:
		return o, shape.String
	case o.task.Action != nil:
		return o, lenient(step.Each)
	case o.task.Command == nil:
		return o, answerType(step)
	case p.inline == open && step.Command.Format == ir.Status:
		return o, commandStatus
	}
	stdout := asType[string](left["stdout"])
	switch {
	case left["code"] != 0 && (p.inline == open || left["code"] != 1): // an inline search may find nothing
		o.err = fmt.Errorf("the command exited with code %v: %s", left["code"], strings.TrimSpace(asType[string](left["stderr"])))
	case p.inline == open && step.Command.Format == ir.Lines:
		lines := []any{}
		for line := range strings.Lines(stdout) {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
		o.value = lines
	case p.inline == open && step.Command.Format == ir.JSON && step.Output.Kind != shape.KindString:
		if o.value, o.err = shape.ParseJSON(stdout); o.err == nil {
			_, o.err = step.Output.Conform(o.value)
		}
		return o, step.Output
	case strings.Count(stdout, "\n") == 1:
		o.value = strings.TrimSuffix(stdout, "\n")
	default:
		o.value = stdout
	}
	return o, shape.Any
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
				put(n, key, w.node(value[key], cmp.Or(field.Type, t.Elem, shape.Any)))
			}
		}
	case string:
		n.SetString(strings.ReplaceAll(w.scrub.Replace(value), " \n", finalSpace+"\n"))
	default:
		_ = n.Encode(value) // a number, a bool or nil
	}
	return n
}
