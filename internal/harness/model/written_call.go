package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

var (
	// callMarker matches how the templates of the model families begin a call, with the start of what it holds.
	callMarker = lazy.Regexp(`(?:<(?:\w+:)?(?:tool_calls?|function_calls?|tool_use|TOOLCALL)>|\[TOOL_(?:CALLS|REQUEST)\]|<\|python_tag\|>|<\|tool_call\w*\|?>|<｜tool▁calls?▁begin｜>)` +
		`\s*(?:[<\[{]|[\w.:-]+(?:\s*[<\[{]|\(|\n))|<function=[\w.-]+>\s*[<{]|<(?:\w+:|｜DSML｜)?invoke name=|\bto=functions\.\w`)
	// pythonCall matches a text that is nothing but a call in Python's syntax, as Llama writes them.
	pythonCall = lazy.Regexp(`(?s)^\[?(\w+)\(\w+=.*\)\]?$`)
	lastBlock  = lazy.Regexp("(?s)(?:^|\n)[ \t]*```[\\w-]*[ \t]*\r?\n((?:[^`]|`[^`])*)```$")
)

// HasWrittenCall reports whether a text is a call of a tool that its server did not recognize: one in the markers of
// a model's template, or JSON that names one of the tools. A text that shows such a call and goes on to explain it is not.
func HasWrittenCall(text string, tools []string) bool {
	text = strings.TrimSpace(text)
	if strings.HasSuffix(text, "```") {
		if block := lastBlock().FindStringSubmatch(text); block != nil {
			code := strings.TrimSpace(block[1])
			named := slices.ContainsFunc(tools, func(name string) bool { return strings.Contains(code, name) })
			if (named || block[0] == text) && (hasMarkedCall(code) || isCall(code, tools)) {
				return true
			}
		}
	}
	if call := pythonCall().FindStringSubmatch(text); call != nil && slices.Contains(tools, call[1]) {
		return true
	}
	return hasMarkedCall(text) || endsInCall(text, tools)
}

// hasMarkedCall looks for a call that begins a line or ends the text, as one in a sentence does not.
func hasMarkedCall(text string) bool {
	if !strings.ContainsAny(text, "<[") || !callMarker().MatchString(text) {
		return false
	}
	plain := unquoted(text)
	return slices.ContainsFunc(callMarker().FindAllStringIndex(plain, -1), func(at []int) bool {
		return at[0] == 0 || plain[at[0]-1] == '\n' || strings.ContainsAny(plain[len(plain)-1:], ">}]")
	})
}

// endsInCall looks for JSON that is all of a text, or that follows its prose.
func endsInCall(text string, tools []string) bool {
	if !strings.HasSuffix(text, "}") && !strings.HasSuffix(text, "]") {
		return false
	}
	starts := []int{strings.IndexByte(text, '{'), strings.IndexByte(text, '['), strings.LastIndex(text, "\n{"), strings.LastIndex(text, "\n[")}
	return slices.ContainsFunc(starts, func(start int) bool { return start >= 0 && isCall(text[start:], tools) })
}

// A writtenCall has the keys under which models spell a call.
type writtenCall struct {
	Name, Tool, Action                 string
	ToolName                           string `json:"tool_name"`
	Arguments, Parameters, Args, Input *json.RawMessage
	ToolInput                          *json.RawMessage `json:"tool_input"`
	ActionInput                        *json.RawMessage `json:"action_input"`
	Description                        string           // only the definition of a tool has this, and a call does not
	Function                           json.RawMessage  // a name, or the call itself
	Calls                              []writtenCall    `json:"tool_calls"`
}

// isCall reports whether a text begins with JSON that is a call of one of the tools, or a list with one.
func isCall(text string, tools []string) bool {
	var call writtenCall
	var into any = &call
	if strings.HasPrefix(strings.TrimSpace(text), "[") {
		into = &call.Calls
	}
	return json.NewDecoder(strings.NewReader(text)).Decode(into) == nil && call.names(tools)
}

func (c writtenCall) names(tools []string) bool {
	var function string
	var inner writtenCall
	if json.Unmarshal(c.Function, &function) != nil && json.Unmarshal(c.Function, &inner) == nil {
		return inner.names(tools)
	}
	name := strings.TrimPrefix(cmp.Or(c.Name, c.Tool, c.ToolName, c.Action, function), "functions.")
	hasArguments := cmp.Or(c.Arguments, c.Parameters, c.Args, c.Input, c.ToolInput, c.ActionInput) != nil
	return hasArguments && c.Description == "" && slices.ContainsFunc(tools, func(tool string) bool { return strings.EqualFold(tool, name) }) ||
		slices.ContainsFunc(c.Calls, func(call writtenCall) bool { return call.names(tools) })
}
