package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	snowPath   = ".snow/hooks/beforeSubAgentStart.json"
	claudePath = ".claude/settings.json"
	localPath  = ".claude/settings.local.json"
)

type files = map[string]string

func folder(t *testing.T, contents files) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range contents {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func rules(matcher, action string) string {
	return fmt.Sprintf(`[{"matcher": %q, "hooks": [{%s}]}]`, matcher, action)
}

func command(script string) string {
	return fmt.Sprintf(`"type": "command", "enabled": true, "command": %q`, script)
}

func content(path, rules string) string {
	if path == snowPath {
		return rules
	}
	return `{"model": "opus", "hooks": {"Stop": 1, "SubagentStart": ` + rules + `}}`
}

func only(t *testing.T, path, matcher, action string) Hook {
	t.Helper()
	set := Load([]string{folder(t, files{path: content(path, rules(matcher, action))})}, "")
	hooks, warnings := set.Hooks, set.Warnings
	if len(hooks) != 1 || warnings != nil {
		t.Fatalf("%d hooks, warnings %q", len(hooks), warnings)
	}
	return hooks[0]
}

func TestLoad(t *testing.T) {
	snow := func(script string) string { return rules("", command(script)) }
	claude := func(script string) string { return content(claudePath, snow(script)) }
	const off = `{"disableAllHooks": true}`
	for name, tt := range map[string]struct {
		project, home files
		want, warning string
	}{
		"nothing":           {},
		"project over home": {files{snowPath: `{"beforeSubAgentStart": ` + snow("p") + `}`}, files{snowPath: snow("h")}, "p:true h:false replaced", ""},
		"no rules":          {files{snowPath: "[]"}, files{snowPath: snow("h")}, "h:false", ""},
		"broken":            {files{snowPath: "[\n{,"}, files{snowPath: snow("h")}, "h:false", ".json:2: "},
		"another hook":      {files{snowPath: `{"onStop": []}`}, nil, "", "expected a list of rules"},
		"all of Claude's":   {files{claudePath: claude("p"), localPath: claude("l")}, files{claudePath: claude("h")}, "h:false p:true l:true", ""},
		"repeated":          {files{claudePath: claude("h")}, files{claudePath: claude("h")}, "h:false", ""},
		"off in a project":  {files{claudePath: claude("p"), localPath: off}, files{claudePath: claude("h")}, "h:false", ""},
		"off at home":       {files{claudePath: claude("p")}, files{claudePath: off}, "", ""},
		"on again":          {files{claudePath: claude("p"), localPath: `{"disableAllHooks": false}`}, files{claudePath: off}, "p:true", ""},
		"disabled":          {files{snowPath: rules("", `"type": "command", "command": "p", "enabled": false`)}, nil, "", ""},
		"not enabled":       {files{snowPath: rules("", `"type": "command", "command": "p"`)}, nil, "", `lacks "enabled": true`},
		"prompt type":       {files{snowPath: rules("", `"type": "prompt", "enabled": true`)}, nil, "", `type "prompt"`},
		"bare action":       {files{snowPath: "[{" + command("p") + "}]"}, nil, "", `has no "hooks"`},
		"wrong type":        {files{claudePath: content(claudePath, rules("", `"timeout": "30"`))}, nil, "", `expected a number in "hooks.SubagentStart.hooks.timeout"`},
		"bad matcher":       {files{claudePath: content(claudePath, rules("(", command("p")))}, nil, "", `the matcher "("`},
	} {
		t.Run(name, func(t *testing.T) {
			home := folder(t, tt.home)
			set := Load([]string{folder(t, tt.project), home}, home)
			hooks, warnings := set.Hooks, set.Warnings
			var got []string
			for _, h := range hooks {
				got = append(got, fmt.Sprint(h.Command, ":", h.Project))
				if h.ReplacedBy != "" {
					got = append(got, "replaced")
				}
			}
			warning := strings.Join(warnings, "\n")
			if strings.Join(got, " ") != tt.want || (warning == "") != (tt.warning == "") || !strings.Contains(warning, tt.warning) {
				t.Errorf("hooks %q, warnings %q", got, warnings)
			}
		})
	}
}

func TestMatches(t *testing.T) {
	launch := Launch{AgentID: "explore", AgentName: "explore", Prompt: "find\nthe parser"}
	for path, matchers := range map[string]map[string]bool{
		snowPath: {
			"": true, "*": true, "agent_explore": true, "parser": true, "agentId:EXPL*": true, "x, agentName:Explore Agent": true,
			"agentId:expl": false, "agentId:e.plore": false, "toolName:*": false, "agent_plan": false,
		},
		claudePath: {
			"": true, "*": true, "Explore": true, "Plan | Explore": true, "Plan,explore": true, "EXPLORE": true, "^Ex.*": true,
			"Expl": false, "parser": false, "Plan": false,
		},
	} {
		for matcher, want := range matchers {
			if got := only(t, path, matcher, command("x")).Matches(launch); got != want {
				t.Errorf("%s: %q matches = %v", path, matcher, got)
			}
		}
	}
}

func TestRun(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "made-up")
	const task = "the task"
	for _, tt := range []struct{ path, action, want, problem string }{
		{snowPath, command(`echo '{"prompt": "new", "additionalContext": "more"}'`), "new", ""},
		{snowPath, command(`echo "{\"additionalContext\": \"[$OPENAI_API_KEY]\"}"`), "[]\n\n" + task, ""},
		{snowPath, command("echo a log"), task, ""},
		{snowPath, `"type": "context", "enabled": true, "content": "fixed"`, "fixed\n\n" + task, ""},
		{snowPath, `"type": "context", "enabled": true, "content": "{\"prompt\": \"new\"}"`, "new", ""},
		{snowPath, command(`echo '{"prompt": "new"}'; echo why >&2; exit 2`), task, "code 2: why"},
		{snowPath, command(`echo '{"prompt": '`), task, "not the JSON object"},
		{snowPath, command("sleep 600") + `, "timeout": 20`, task, "longer than 20ms"},
		{snowPath, command("yes"), task, "printed too much"},
		{claudePath, command(`echo '{"prompt": "new", "hookSpecificOutput": {"additionalContext": "more"}}'`), "more\n\n" + task, ""},
		{claudePath, command("echo") + `, "args": ["{\"additionalContext\": \"it's $HOME\"}"]`, "it's $HOME\n\n" + task, ""},
		{claudePath, command("sleep 600") + `, "timeout": 0.02`, task, "longer than 20ms"},
	} {
		got, err := only(t, tt.path, "", tt.action).Run(t.Context(), Launch{AgentID: "a", Prompt: task, Dir: t.TempDir()})
		if got != tt.want || (err == nil) != (tt.problem == "") || !strings.Contains(fmt.Sprint(err), tt.problem) {
			t.Errorf("%s gives %q, %v", tt.action, got, err)
		}
	}
}

func TestInput(t *testing.T) {
	input := func(path string) string {
		h := only(t, path, "", command(`cat > "$CLAUDE_PROJECT_DIR/input"`))
		if _, err := h.Run(t.Context(), Launch{AgentID: "explore", Prompt: `<a> "$(b)"`, Dir: "ws"}); err != nil {
			t.Fatal(err)
		}
		data, err := os.ReadFile(filepath.Join(h.dir, "input"))
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(data))
	}
	if diff := cmp.Diff(`{"agentId":"agent_explore","agentName":"Explore Agent","cwd":"ws","prompt":"<a> \"$(b)\""}`, input(snowPath)); diff != "" {
		t.Error(diff)
	}
	if got := input(claudePath); !strings.HasSuffix(got, `"agent_type":"Explore","cwd":"ws","hook_event_name":"SubagentStart"}`) {
		t.Errorf("Claude Code's hook reads %s", got)
	}
}
