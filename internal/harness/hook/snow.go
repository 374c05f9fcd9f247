package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"skillrun/internal/sys/shell"
)

var snowEvents = [...]string{BeforeLaunch: "beforeSubAgentStart", BeforeTool: "beforeToolCall", AfterTool: "afterToolCall"}

var snow = &dialect{
	unit: time.Millisecond, unitName: "milliseconds", timeout: 5 * time.Second,
	builtins: map[string]agentName{
		"explore":         {"agent_explore", "Explore Agent"},
		"plan":            {"agent_plan", "Plan Agent"},
		"general-purpose": {"agent_general", "General Purpose Agent"},
	},
	launchInput: snowFields, callInput: snowInput, verdict: snowVerdict,
}

// snowFile is a list of rules, bare or under the event's name.
type snowFile struct {
	event string
	rules []ruleConfig
}

func (f *snowFile) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, &f.rules)
	}
	var named map[string]json.RawMessage
	if err := json.Unmarshal(data, &named); err != nil || len(named) == 0 {
		return err
	}
	for name, rules := range named {
		if strings.EqualFold(name, f.event) {
			return json.Unmarshal(rules, &f.rules)
		}
	}
	return fmt.Errorf("expected a list of rules, by itself or under %q", f.event)
}

// snowMatcher reads alternatives between commas. FIELD:PATTERN matches the whole of one field of the hook's
// input, in any case and with * for any text. Anything else is a pattern for a tool's name, or is
// looked for in all of a launch's input.
func snowMatcher(matcher string) func(map[string]string) bool {
	return func(fields map[string]string) bool {
		return slices.ContainsFunc(strings.Split(matcher, ","), func(alternative string) bool {
			alternative = strings.TrimSpace(alternative)
			field, pattern, ok := strings.Cut(alternative, ":")
			if !ok && fields[toolField] != "" && alternative != "" {
				field, pattern = toolField, alternative
			} else if !ok {
				return alternative == "*" || strings.Contains(encode(fields), alternative)
			}
			value, ok := fields[field]
			pattern = strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(pattern)), `\*`, ".*")
			matched, _ := regexp.MatchString("(?is)^"+pattern+"$", value) // quoted text always compiles
			return ok && matched
		})
	}
}

func snowFields(l Launch) map[string]string {
	return map[string]string{"agentId": l.AgentID, "agentName": cmp.Or(l.AgentName, l.AgentID), "prompt": l.Prompt, "cwd": l.Dir}
}

// toolField is the field of a Snow CLI hook's input that names the tool.
const toolField = "toolName"

// Snow CLI's names for our tools, and for their parameters.
var (
	snowTools = map[string]string{
		"Read": "filesystem-read", "Write": "filesystem-create", "Edit": "filesystem-replaceedit", "Glob": "ace-search", "Grep": "ace-search",
		"Bash": "terminal-execute", "WebFetch": "websearch-fetch", "Skill": "skill-execute", "TodoWrite": "todo-manage",
		"AskUserQuestion": "askuser-ask_question",
	}
	snowParameters = map[string]string{"file_path": "filePath", "old_string": "searchContent", "new_string": "replaceContent"}
)

func snowName(tool string) string {
	if rest, ok := strings.CutPrefix(tool, "mcp__"); ok {
		return strings.Replace(rest, "__", "-", 1)
	}
	return cmp.Or(snowTools[tool], tool)
}

func snowInput(event Event, call Call) map[string]any {
	args := call.Input
	if snowTools[call.Tool] != "" {
		args = map[string]json.RawMessage{}
		for name, value := range call.Input {
			args[cmp.Or(snowParameters[name], name)] = value
		}
	}
	input := map[string]any{toolField: snowName(call.Tool), "args": args, "cwd": call.Dir, "sessionId": call.Session}
	if event == AfterTool {
		input["result"] = map[string]string{"role": "tool", "content": call.Output}
	}
	return input
}

// snowVerdict lets any exit code but 0 block a call. After the call, what such a hook printed replaces the output.
func snowVerdict(event Event, out shell.Output) (Verdict, error) {
	if out.Code == 0 {
		return Verdict{}, nil
	}
	said := cmp.Or(strings.TrimSpace(out.Stderr), strings.TrimSpace(out.Stdout), exitError(out).Error())
	if event == BeforeTool {
		return Verdict{Deny: true, Reason: said}, nil
	}
	return Verdict{Output: strings.ToValidUTF8(said, "")}, nil
}
