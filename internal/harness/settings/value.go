package settings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/lang/yamlnode"
	"skillrun/internal/text/suggest"
)

// A value is a YAML node under its key. Reading it as the wrong type records a problem and gives the zero
// value, so one pass finds all problems. No problem quotes a value, since it may be a key.
type value struct {
	*document
	node *yaml.Node
	key  string
	line int
}

type document struct {
	file     string
	problems []error
}

// parseDocument returns the top of a file's only document.
func parseDocument(file string, content []byte) (value, error) {
	top := value{document: &document{file: file}, node: &yaml.Node{}, key: "the file", line: 1}
	documents, problem := yamlnode.Documents(content)
	if problem != nil {
		return top, fmt.Errorf("%s:%d: not valid YAML: %s%s", file, max(problem.Line, 1), problem.Message, likelyCause(content))
	}
	for _, d := range documents {
		switch next := top.child(top.key, d.Content[0].Line, d.Content[0]); {
		case top.empty():
			top = next
		case !next.empty():
			return top, fmt.Errorf("%s: a second document starts here; remove the --- above it", next.place())
		}
	}
	return top, nil
}

// likelyCause names a mistake that is hard to see, and that the YAML library's message does not point to.
func likelyCause(content []byte) string {
	for i, line := range strings.Split(string(content), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			return fmt.Sprintf("; remove the ``` in line %d", i+1)
		case strings.Contains(line, ":\u00A0"), strings.HasPrefix(line, "\u00A0"):
			return fmt.Sprintf("; line %d has a no-break space where a plain one belongs", i+1)
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t") && !bytes.HasPrefix(content, []byte("{")):
			return fmt.Sprintf("; line %d is indented with a tab, and YAML takes only spaces", i+1)
		}
	}
	return ""
}

func (v value) child(key string, line int, node *yaml.Node) value {
	return value{v.document, yamlnode.Resolve(node), key, line}
}

func (v value) place() string { return fmt.Sprintf("%s:%d", v.file, v.line) }

func (v value) report(format string, args ...any) {
	v.problems = append(v.problems, fmt.Errorf("%s: %s", v.place(), fmt.Sprintf(format, args...)))
}

func (v value) empty() bool { return yamlnode.IsNull(v.node) }

func (v value) expect(kind yaml.Kind, wanted string) bool {
	if v.node.Kind != kind && !v.empty() {
		v.report("%s takes %s", v.key, wanted)
	}
	return v.node.Kind == kind && !v.empty()
}

// verbatim is like text, but keeps the white space around it.
func (v value) verbatim() string {
	if !v.expect(yaml.ScalarNode, "text; put it in quotes if it holds a colon or starts with a bracket") {
		return ""
	}
	return v.node.Value
}

func (v value) text() string { return strings.TrimSpace(v.verbatim()) }

func (v value) boolean() (b bool) {
	if v.node.Decode(&b) != nil {
		v.report("%s takes true or false", v.key)
	}
	return b
}

func (v value) dollars() float64 {
	n, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(v.node.Value), "$"), 64)
	if err != nil || n < 0 || math.IsNaN(n) || math.IsInf(n, 0) {
		v.report("%s takes the dollars for a million tokens, such as 1.25", v.key)
	}
	return n
}

func (v value) tokens() int {
	n, err := strconv.Atoi(strings.NewReplacer(",", "", "_", "").Replace(strings.TrimSpace(v.node.Value)))
	if err != nil || n <= 0 {
		v.report("%s takes a number of tokens, such as 32768", v.key)
	}
	return n
}

// parsed reads a value with a function whose error is the rest of a sentence that begins with the key.
func (v value) parsed(parse func(string) (string, error)) string {
	text, err := parse(v.node.Value)
	if err != nil {
		v.report("%s %v", v.key, err)
	}
	return text
}

// object returns a mapping as JSON.
func (v value) object() json.RawMessage {
	var object map[string]any
	if v.node.Decode(&object) == nil {
		if data, err := json.Marshal(object); err == nil {
			return data
		}
	}
	v.report("%s takes the fields of a JSON object, such as {temperature: 0}", v.key)
	return nil
}

func (v value) list() (items []value) {
	if v.expect(yaml.SequenceNode, "a list, such as [a, b]") {
		for _, node := range v.node.Content {
			items = append(items, v.child("each item of "+v.key, node.Line, node))
		}
	}
	return items
}

// entries returns a mapping's values in order, and then those merged in with << that it does not replace.
// Keys are the same if they are once normalized.
func (v value) entries(normalize func(string) string) (entries []value) {
	if !v.expect(yaml.MappingNode, "lines of the form NAME: VALUE, with a space after the colon") {
		return nil
	}
	own, merged := yamlnode.Entries(v.node, func(key string) string { return normalize(strings.TrimSpace(key)) })
	for _, e := range append(own, merged...) {
		entry := v.child(strings.TrimSpace(e.Key.Value), e.Key.Line, e.Value)
		if e.Repeats != nil {
			entry.report("%s is already given in line %d; keep one of them", entry.key, e.Repeats.Line)
		} else {
			entries = append(entries, entry)
		}
	}
	return entries
}

func (v value) texts(normalize func(string) string) map[string]string {
	texts := map[string]string{}
	for _, entry := range v.entries(normalize) {
		texts[entry.key] = entry.verbatim()
	}
	return texts
}

// fields says how to read each key that a mapping may have.
type fields map[string]func(value)

// read passes each entry of a mapping to its field's function. It skips a key without a value, and reports an unknown one.
func (v value) read(f fields) {
	normalize := func(key string) string { return strings.NewReplacer("-", "", " ", "").Replace(fold(key)) }
	known := slices.Collect(maps.Keys(f))
	for _, entry := range v.entries(normalize) {
		switch i := slices.IndexFunc(known, func(key string) bool { return normalize(key) == normalize(entry.key) }); {
		case i >= 0 && !entry.empty():
			f[known[i]](entry)
		case i < 0 && strings.ContainsAny(entry.key, ":="):
			entry.report("write a key, a colon, a space and then the value")
		case i < 0:
			entry.report("unknown key %q in %s%s", entry.key, v.key, suggest.Cure(entry.key, known))
		}
	}
}

// textInto returns a function that reads a value as text.
func textInto(text *string) func(value) { return func(v value) { *text = v.text() } }

// eachEntry returns a function that reads every entry of a mapping.
func eachEntry(normalize func(string) string, read func(value)) func(value) {
	return func(v value) {
		for _, entry := range v.entries(normalize) {
			read(entry)
		}
	}
}
