package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"skillrun/internal/harness/model"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/lazy"
)

const submitResult = "submit_result"

// A form is what an agent's answer must look like: text, or else a shape.
type form struct {
	output *shape.Type
	// parameters are those of submit_result. A shape that is no object is wrapped in one.
	parameters *shape.Type
}

func formOf(output *shape.Type) form {
	if output == nil || output.Kind == shape.KindObject || output.Kind == shape.KindMap {
		return form{output, output}
	}
	return form{output, shape.ObjectOf(shape.Field{Name: "result", Type: output})}
}

func (f form) tools() []model.Tool {
	if f.output == nil {
		return nil
	}
	return []model.Tool{{
		Name:        submitResult,
		Description: "Hand in your answer. Call this once, when you have finished; nothing else that you write is read.",
		Parameters:  f.parameters.Schema(),
	}}
}

func (f form) submits(call model.Call) bool { return f.output != nil && call.Name == submitResult }

func (f form) submissions(m model.Message) []model.Call {
	return slices.DeleteFunc(slices.Clone(m.Calls), func(call model.Call) bool { return !f.submits(call) })
}

func (f form) lastCall() string {
	how := "Answer now"
	if f.output != nil {
		how = "Call " + submitResult + " now"
	}
	return "This is your last turn, and you cannot look at anything more. " + how + " with what you have established, and present nothing as checked that is not."
}

func (f form) repair(problem error) string {
	if errors.Is(problem, errWrittenCall) {
		return "You wrote a tool call as text, so nothing ran. Make the call as a real tool call, or else give your answer. " +
			"If it is only an example, put it in a code block, and explain it below."
	} else if errors.Is(problem, errPointer) {
		return "Only your last message is read, and nothing that you thought or wrote before it. Give your whole answer in it."
	} else if f.output == nil {
		return "Your answer was empty. Give it as text."
	}
	return fmt.Sprintf("That was not accepted: %v. Call %s with the whole answer, corrected.", problem, submitResult)
}

// again asks for an answer once more, as the step's result must be whole and not a reply to the person.
func (f form) again() string {
	how := "give your whole answer again"
	if f.output != nil {
		how = "call " + submitResult + " again with your whole answer"
	}
	return "The message below came while you were answering. Act on it, and then " + how + "; only the last one is read."
}

var errWrittenCall = errors.New("it was a tool call written as text; check that the server supports tools for this model, or use another model")

// read takes the answer out of a message, or says what is wrong with it. Tools has the names of the agent's tools.
func (f form) read(m model.Message, tools []string) (any, error) {
	text := strings.TrimSpace(model.WithoutThoughts(m.Content)) // a stored reply may still have them
	switch {
	case f.output != nil:
	case text == "":
		return nil, errors.New("it was empty, or only a thought")
	case model.HasWrittenCall(text, tools):
		return nil, errWrittenCall
	default:
		return text, nil
	}

	submissions := f.submissions(m)
	if len(submissions) > 1 {
		return nil, fmt.Errorf("%s was called %d times, and takes the whole answer in one call", submitResult, len(submissions))
	} else if len(submissions) == 1 {
		value, err := shape.ParseJSON(submissions[0].Arguments)
		if err != nil {
			return nil, fmt.Errorf("the arguments are not JSON: %w", err)
		}
		return f.check(value)
	}

	if slices.Contains(f.output.Choices, text) {
		return text, nil
	}
	if candidates := f.jsonIn(text); candidates != nil {
		// Only the last counts: an earlier one may be an example, or a draft that was withdrawn.
		last := candidates[len(candidates)-1]
		value, err := f.check(last)
		if err != nil || f.isAll(last, text) || !model.HasWrittenCall(text, append(tools, submitResult)) {
			return value, err
		}
	}
	return nil, fmt.Errorf("the answer must come through %s", submitResult)
}

// check returns a value unwrapped, if it fits. The engine fills in its optional fields.
func (f form) check(value any) (any, error) {
	if object, ok := value.(map[string]any); ok && f.parameters != f.output {
		if _, err := f.parameters.Conform(object); err != nil {
			return nil, err
		}
		value = object["result"]
	}
	_, err := f.output.Conform(value)
	return value, err
}

var fenced = lazy.Regexp("(?ms)^[ \t]*```+[ \t]*(?i:json)?[ \t]*\r?\n(.*?)^[ \t]*```")

// jsonIn finds what may be the answer in a text: all of it, a fenced block, or else an object
// in its prose that has one of the shape's fields. A stray [] or 0 in a sentence is not one.
func (f form) jsonIn(text string) []any {
	if value, err := shape.ParseJSON(text); err == nil {
		return []any{value}
	}
	var found []any
	for _, block := range fenced().FindAllStringSubmatch(text, -1) {
		if value, err := shape.ParseJSON(block[1]); err == nil && (f.hasField(value) || shape.Of(value).Kind == f.output.Kind && f.output.Fields == nil) {
			found = append(found, value)
		}
	}
	if found != nil {
		return found
	}
	const mostTries = 100
	for range mostTries {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		var raw json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start:])).Decode(&raw) != nil {
			text = text[start+1:]
			continue
		}
		if value, err := shape.ParseJSON(string(raw)); err == nil && f.hasField(value) {
			found = append(found, value)
		}
		text = text[start+len(raw):]
	}
	return found
}

// isAll reports whether a text is nothing but a value with the shape's own fields, however like a call those may look.
func (f form) isAll(value any, text string) bool {
	return f.hasField(value) && json.Valid([]byte(text))
}

func (f form) hasField(value any) bool {
	object, _ := value.(map[string]any)
	return slices.ContainsFunc(f.parameters.Fields, func(field shape.Field) bool { return object[field.Name] != nil })
}
