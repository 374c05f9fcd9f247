package skilltest

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"skillrun/engine"
	"skillrun/internal/lazy"
	"skillrun/internal/shape"
	"skillrun/internal/source"
	"skillrun/internal/suggest"
	"skillrun/planner"
	"skillrun/skill"
)

// A testCase is a case's file, checked against the plan.
type testCase struct {
	arguments    string
	inputs       map[string]any
	fixtures     fixtures
	answers      []*answer
	status       engine.Status
	expectations []expectation

	text source.Text
	keys map[string]source.Text
}

var (
	caseKeys = []string{"description", "args", "inputs", "files", "change", "branches", "answers", "failures", "status", "expect"}
	endings  = shape.ChoiceOf(string(engine.OK), string(engine.Partial), string(engine.Rejected), string(engine.Failed))

	// expectSection is read raw, as a skill's own expressions are: YAML would drop the ! of
	// `!done`, cut at ` #.line` and refuse `"a" in b`.
	expectSection = lazy.Regexp(`(?m)^expect:(.*(?:\n(?:[ \t#].*|- .*)?$)*)`)
)

func readCase(file skill.Location, plan *planner.Plan) (*testCase, skill.Diagnostics) {
	text, err := file.Read()
	d := &document{text: text}
	if err != nil {
		d.problems.Errorf(text, "cannot read this file: %v", err)
		return nil, d.problems
	}
	c := &testCase{inputs: map[string]any{}, status: engine.OK, text: text, keys: map[string]source.Text{}}
	source, expected := text.Value, text.Slice(0, 0)
	if m := expectSection().FindStringSubmatchIndex(source); m != nil {
		expected = text.Slice(m[2], m[3])
		source = source[:m[2]] + strings.Repeat("\n", strings.Count(expected.Value, "\n")) + source[m[3]:]
	}
	if root := d.parse(source); root != nil {
		for _, e := range d.entries(root, "key: value") {
			c.keys[e.key.Value] = d.at(e.key)
			c.read(d, e, plan)
		}
	}
	c.expectations = readExpectations(expected, plan, &d.problems)
	if _, hasStatus := c.keys["status"]; c.expectations == nil && !hasStatus && !d.problems.Failed() {
		d.problems.Errorf(c.place("expect"), "this case expects nothing; list conditions under `expect`, as in `- result != \"\"`, or give a `status`")
	}
	return c, d.problems
}

func (c *testCase) read(d *document, e entry, plan *planner.Plan) {
	switch key := e.key.Value; key {
	case "description":
	case "args":
		if !isNull(e.value) {
			c.arguments, _ = d.conform(e.value, shape.String, "`args`").(string)
		}
	case "inputs":
		c.readInputs(d, e.value, plan)
	case "files":
		c.fixtures.files = readFiles(d, e.value)
	case "change":
		c.fixtures.change = readFiles(d, e.value)
	case "branches":
		for _, b := range d.entries(e.value, "branch: {path: content}") {
			c.fixtures.branches = append(c.fixtures.branches, branch{b.key.Value, readFiles(d, b.value)})
		}
	case "answers", "failures":
		for _, scripted := range d.entries(e.value, "step: "+strings.TrimSuffix(key, "s")) {
			c.answers = append(c.answers, readAnswer(d, scripted, key == "failures", plan))
		}
	case "status":
		status, _ := d.conform(e.value, endings, "`status`").(string)
		c.status = engine.Status(status)
	case "expect":
		if !isNull(e.value) {
			d.errorf(e.key, "write `expect:` at the start of a line, with a `- condition` on each line under it")
		}
	default:
		d.errorf(e.key, "a case has no key %q%s", key, suggest.Cure(key, caseKeys))
	}
}

func (c *testCase) readInputs(d *document, node *yaml.Node, plan *planner.Plan) {
	for _, e := range d.entries(node, "input: value") {
		t := shape.Any
		for _, input := range plan.Inputs {
			if input.Name == strings.ReplaceAll(e.key.Value, "-", "_") {
				t = input.Type
			}
		}
		c.inputs[e.key.Value] = d.value(e.value, t)
		if _, err := plan.Bind(map[string]any{e.key.Value: c.inputs[e.key.Value]}); err != nil {
			d.errorf(e.key, "%v", err)
		}
	}
}

// place is the first of some keys that the case has, or else its top.
func (c *testCase) place(keys ...string) source.Text {
	for _, key := range keys {
		if text, ok := c.keys[key]; ok {
			return text
		}
	}
	return c.text
}

// judge returns what the run did otherwise than the case expects.
func (c *testCase) judge(t *trace) (failures []Failure) {
	if status := t.result.Status; status != c.status {
		message := "the run did not end as expected; if this is right, add `status: " + string(status) + "`"
		if _, given := c.keys["status"]; given {
			message = "status: " + string(c.status)
		}
		failures = append(failures, failureAt(c.place("status", "expect"), message, string(c.status), t.ending()))
		if status == engine.Failed { // all else follows from that
			return failures
		}
	}
	for _, e := range c.expectations {
		if f, failed := e.check(t); failed {
			failures = append(failures, f)
		}
	}
	return failures
}
