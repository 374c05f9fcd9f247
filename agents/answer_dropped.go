package agents

import (
	"maps"
	"slices"
	"strings"

	"skillrun/internal/harness/model"
	"skillrun/internal/lang/shape"
	"skillrun/internal/text/lazy"
)

// droppedItems reports whether an accepted answer lacks what a rejected one had. Emptying an answer is the easiest way to make it fit.
func (spec answerSpec) droppedItems(rejected []model.Message, accepted any, tools []string) bool {
	if spec.output == nil {
		return false
	}
	return slices.ContainsFunc(rejected, func(m model.Message) bool {
		if len(m.Calls) == 0 && !strings.Contains(m.Content, submitResult) && model.HasWrittenCall(m.Content, tools) {
			return false // it was no attempt at an answer
		}
		attempt := spec.attemptIn(m)
		if attempt == nil && isBlank(accepted) && spec.hasList() {
			return citesLine().MatchString(m.Content)
		}
		if object, ok := attempt.(map[string]any); ok && spec.parameters != spec.output && !isBlank(object["result"]) {
			attempt = object["result"]
		}
		return lacks(accepted, attempt)
	})
}

// citesLine matches a list item or a heading that cites a line of a file, as a finding written in prose does.
var citesLine = lazy.Regexp(`(?m)^\s*(?:[-*•]|#+|\**\d+[.)]) .*(?:\w\.[A-Za-z]\w*:\d|\b[Ll]ines? \d)`)

func (spec answerSpec) hasList() bool {
	return slices.ContainsFunc(spec.parameters.Fields, func(field shape.Field) bool { return field.Type.Kind == shape.KindList })
}

// attemptIn returns what a message tried to hand in, whatever its shape. Prose without JSON gives nil.
func (spec answerSpec) attemptIn(m model.Message) (attempt any) {
	for _, call := range spec.submissions(m) {
		value, err := shape.ParseJSON(call.Arguments)
		if err != nil {
			value = call.Arguments
		}
		attempt = mergeParts(attempt, value)
	}
	text := model.WithoutThoughts(m.Content)
	if start, end := strings.IndexAny(text, "{["), strings.LastIndexAny(text, "}]"); attempt == nil && start >= 0 && start < end {
		if found, ok := spec.jsonIn(text); ok {
			return found
		} else if objectListStart().MatchString(text) {
			return text[start : end+1]
		}
	}
	return attempt
}

// mergeParts puts the parts of an answer together that came in several calls.
func mergeParts(first, next any) any {
	switch first := first.(type) {
	case []any:
		if more, ok := next.([]any); ok && shape.Text(first) != shape.Text(more) {
			return append(first, more...)
		}
	case map[string]any:
		if more, ok := next.(map[string]any); ok {
			for key, value := range more {
				first[key] = mergeParts(first[key], value)
			}
			return first
		}
	}
	return next
}

// lacks reports whether an accepted value holds less than a rejected attempt at it.
func lacks(value, attempt any) bool {
	switch value := value.(type) {
	case []any:
		return itemsIn(attempt) > len(value)
	case map[string]any:
		fields, isObject := attempt.(map[string]any)
		if !isObject {
			fields = map[string]any{"": attempt}
		}
		others := maps.Clone(fields) // those under a name that the value does not have
		hasList, items, placed := false, 0, false
		for key, field := range value {
			delete(others, key)
			if lacks(field, fields[key]) {
				return true
			}
			if list, ok := field.([]any); ok {
				hasList, items, placed = true, items+len(list), placed || itemsIn(fields[key]) > 0
			}
		}
		const maxRemarks = 2 // such as a summary and a status; more fields are an item that lacks its list
		misplaced := func(other any) bool { return itemsIn(other) > items }
		return !placed && (hasList || isBlank(value)) &&
			(slices.ContainsFunc(slices.Collect(maps.Values(others)), misplaced) || len(others) > maxRemarks && misplaced(others))
	}
	return value == "" && itemsIn(attempt) > 0
}

// objectListStart matches the start of a list of objects, even in broken JSON.
var objectListStart = lazy.Regexp(`\[\s*\{\s*["'\w]`)

// itemsIn returns the length of the longest list in a value. Without a list, an object with
// several filled fields counts as one item, and so does a text too long to mean only "none".
func itemsIn(value any) (count int) {
	const maxEmptyRemark = 80
	switch value := value.(type) {
	case []any:
		if !isBlank(value) {
			return len(value)
		}
	case string:
		if parsed, err := shape.ParseJSON(value); err == nil {
			return itemsIn(parsed)
		} else if len(value) > maxEmptyRemark || objectListStart().MatchString(value) {
			return 1
		}
	case map[string]any:
		facts := 0
		for _, field := range value {
			count = max(count, itemsIn(field))
			if !isBlank(field) {
				facts++
			}
		}
		if facts > 1 {
			return max(count, 1)
		}
	}
	return count
}

// isBlank reports whether a value holds nothing but empty values.
func isBlank(value any) bool {
	switch value := value.(type) {
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !isBlank(item) })
	case map[string]any:
		return isBlank(slices.Collect(maps.Values(value)))
	}
	return value == nil || value == "" || value == 0 || value == false
}
