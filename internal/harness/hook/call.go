package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"skillrun/internal/sys/secret"
	"skillrun/internal/sys/shell"
	"skillrun/internal/text/term"
)

// maxText is the most that a hook can tell a model or a person at once, as in Claude Code.
const maxText = 10_000

// A Call is a tool call that is about to be made, or has been.
type Call struct {
	Tool   string
	Input  map[string]json.RawMessage // with Claude Code's parameters, and absolute paths
	Output string                     // once it has been made

	ID, Session string
	Dir         string      // the workspace
	Keys        secret.Keys // which a hook does not inherit
	Agent       string      // the id of the agent that makes it, or ""
	Instance    string      // tells that agent from others of its kind, if it is a sub-agent
}

// A Verdict is what a hook says about a call. Its zero value has no objection; there is none that grants.
type Verdict struct {
	Deny, Ask bool
	Reason    string          // for either
	Input     json.RawMessage // takes the place of the call's
	Output    string          // takes the place of the call's
	Context   string          // for the model, beside the call's output
	Message   string          // for the person
	Stop      string          // why the run must end
}

// ErrCannotRun is wrapped by the error of a hook that never got to judge a call.
var ErrCannotRun = errors.New("it cannot be run")

// Covers reports whether the hook is meant for an event of a tool, under our name for that or an older one.
func (h Hook) Covers(event Event, tool string) bool {
	switch {
	case h.Event != event:
		return false
	case h.matches == nil:
		return true
	case h.dialect == snow:
		return h.matches(map[string]string{toolField: snowName(tool)}) || tool == "Edit" && h.matches(map[string]string{toolField: "filesystem-edit"})
	}
	return h.matches(map[string]string{toolField: tool}) || tool == "Agent" && h.matches(map[string]string{toolField: "Task"})
}

// Judge runs the hook for a call. With an error it has given no verdict.
func (h Hook) Judge(ctx context.Context, call Call) (v Verdict, err error) {
	switch {
	case h.Flaw != "":
		return v, fmt.Errorf("%w: %s", ErrCannotRun, h.Flaw)
	case h.spent != nil && h.spent.Swap(true):
		return v, nil
	case h.Command == "":
		return Verdict{Context: h.text}, nil
	}
	input, read := claudeInput, claudeVerdict
	if h.dialect == snow {
		input, read = snowInput, snowVerdict
	}
	out, err := h.start(ctx, call.Dir, call.Keys, input(h.Event, call))
	if err == nil && (out.Code == 126 || out.Code == 127) { // the shell found no program that it could start
		err = exited(out)
	}
	switch {
	case err == nil:
		v, err = read(h.Event, out)
	case h.dialect == snow || !errors.Is(err, errTimeout): // Claude Code goes on after a timeout, and Snow CLI does not
		return v, fmt.Errorf("%w: %s: %w", ErrCannotRun, h.File, err)
	}
	if err != nil {
		return Verdict{}, fmt.Errorf("%q in %s failed: %w", h.Command, h.File, err)
	}
	if h.Async {
		v = Verdict{Context: v.Context, Message: v.Message}
	}
	for _, text := range []*string{&v.Reason, &v.Context, &v.Message, &v.Stop} {
		*text = term.Cut(strings.ToValidUTF8(strings.TrimSpace(*text), ""), maxText)
	}
	return v, nil
}

func claudeInput(event Event, call Call) string {
	input := map[string]any{
		"hook_event_name": claudeEvents[event], "session_id": call.Session, "transcript_path": os.DevNull, "cwd": call.Dir,
		"permission_mode": "default", "tool_name": call.Tool, "tool_input": call.Input, "tool_use_id": call.ID,
	}
	if call.Agent != "" {
		input["agent_type"] = claude.rename(Launch{AgentID: call.Agent}).AgentID
	}
	if call.Instance != "" {
		input["agent_id"] = call.Instance
	}
	if event == AfterTool {
		input["tool_response"] = response(call)
	}
	return encode(input)
}

// response puts a call's output where Claude Code has it for that tool.
func response(call Call) any {
	type object = map[string]any
	blocks := []object{{"type": "text", "text": call.Output}}
	switch call.Tool {
	case "Bash":
		return object{"stdout": call.Output, "stderr": "", "interrupted": false, "isImage": false}
	case "Write", "Edit":
		return object{"filePath": call.Input["file_path"], "success": true}
	case "Read":
		return object{"type": "text", "file": object{"filePath": call.Input["file_path"], "content": call.Output}}
	case "Glob", "Grep":
		return object{"content": call.Output}
	case "Agent":
		return object{"status": "completed", "content": blocks}
	}
	if strings.HasPrefix(call.Tool, "mcp__") {
		return blocks
	}
	return object{"result": call.Output}
}

// textOf is the reverse of response.
func textOf(response any) string {
	var parts []any
	switch response := response.(type) {
	case string:
		return response
	case []any:
		parts = response
	case map[string]any:
		for _, key := range []string{"stdout", "stderr", "file", "content", "text", "result"} {
			parts = append(parts, response[key])
		}
	}
	var texts []string
	for _, part := range parts {
		if text := textOf(part); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

// A decision is what one of Claude Code's hooks prints.
type decision struct {
	Continue                                    any
	StopReason, SystemMessage, Decision, Reason string

	HookSpecificOutput struct {
		PermissionDecision, PermissionDecisionReason, AdditionalContext string
		UpdatedInput                                                    map[string]json.RawMessage
		UpdatedToolOutput, UpdatedMCPToolOutput                         any
	}
}

// claudeVerdict heeds JSON whatever the exit code, and the code 2 whatever the JSON.
func claudeVerdict(event Event, out shell.Output) (Verdict, error) {
	var d decision
	found, err := decodeOutput(out, &d)
	specific := d.HookSpecificOutput
	v := Verdict{Context: specific.AdditionalContext, Message: d.SystemMessage}
	switch strings.ToLower(specific.PermissionDecision) {
	case "deny", "defer":
		v.Deny, v.Reason = true, specific.PermissionDecisionReason
	case "ask":
		v.Ask, v.Reason = true, specific.PermissionDecisionReason
	}
	if strings.EqualFold(d.Decision, "block") || strings.EqualFold(d.Decision, "deny") {
		v.Deny, v.Reason = true, cmp.Or(d.Reason, v.Reason)
	}
	switch {
	case out.Code == 2 && !v.Deny:
		v.Deny, v.Reason = true, out.Stderr
	case v.Deny: // even beside a field of the wrong type
		v.Reason = cmp.Or(v.Reason, out.Stderr)
	case err != nil:
		return v, err
	case !found && out.Code != 0:
		return v, exited(out)
	}
	if d.Continue == false {
		v.Stop = cmp.Or(strings.TrimSpace(d.StopReason), "it gave no reason")
	}
	if event == BeforeTool {
		if specific.UpdatedInput != nil {
			v.Input = json.RawMessage(encode(specific.UpdatedInput))
		}
		return v, nil
	}
	for _, updated := range []any{specific.UpdatedMCPToolOutput, specific.UpdatedToolOutput} {
		if updated != nil {
			v.Output = cmp.Or(textOf(updated), encode(updated))
		}
	}
	if v.Deny { // it is too late for that
		v.Context = strings.TrimSpace(v.Reason) + "\n\n" + v.Context
	}
	return v, nil
}
