package hook

import (
	"cmp"
	"encoding/json"
	"strings"

	"skillrun/internal/sys/shell"
)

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

func snowInput(event Event, call Call) string {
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
	return encode(input)
}

// snowVerdict lets any exit code but 0 block a call. After the call, what such a hook printed replaces the output.
func snowVerdict(event Event, out shell.Output) (Verdict, error) {
	if out.Code == 0 {
		return Verdict{}, nil
	}
	said := cmp.Or(strings.TrimSpace(out.Stderr), strings.TrimSpace(out.Stdout), exited(out).Error())
	if event == BeforeTool {
		return Verdict{Deny: true, Reason: said}, nil
	}
	return Verdict{Output: strings.ToValidUTF8(said, "")}, nil
}
