package hook

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func guard(matcher, action string) string {
	return `{"hooks": {"PreToolUse": ` + rules(matcher, action) + `}}`
}

// guarded lists the tools that hooks cover, with a ! after one whose hook has a flaw.
func guarded(hooks []Hook) (tools []string) {
	for _, tool := range []string{"Agent", "Bash", "Edit", "mcp__db__query"} {
		if i := slices.IndexFunc(hooks, func(h Hook) bool { return h.Covers(BeforeTool, tool) }); i >= 0 && hooks[i].Flaw != "" {
			tools = append(tools, tool+"!")
		} else if i >= 0 {
			tools = append(tools, tool)
		}
	}
	return tools
}

const allFlawed = "[Agent! Bash! Edit! mcp__db__query!]"

func TestWhatSettingsGuard(t *testing.T) {
	for settings, want := range map[string]string{
		guard("", command("x")):                                            "[Agent Bash Edit mcp__db__query]",
		"\uFEFF" + guard("bash, Task", command("x")):                       "[Agent Bash]",
		guard("Edi", command("x")):                                         "[]",
		guard("mcp__db__.*", command("x")):                                 "[mcp__db__query]",
		guard("mcp__plugin_my-kit_db__query", command("x")):                "[mcp__db__query]",
		guard("Bash", `"type": "http"`):                                    "[Bash!]",
		guard("Bash", command("x")+`, "shell": "powershell"`):              "[Bash!]",
		guard("Bash", command("x")+`, "timeout": "5"`):                     allFlawed,
		guard("Bash", command("x")) + ",":                                  allFlawed,
		`{"hooks": {"PreToolUse": [{"matcher": "Edit", "command": "x"}]}}`: "[Edit!]",
		`{"model": "opus",}`:                                               "[]",
	} {
		if got := fmt.Sprint(guarded(Load(nil, folder(t, files{claudePath: settings})).Hooks)); got != want {
			t.Errorf("%s guards %s, want %s", settings, got, want)
		}
	}
}

func TestWhatAPluginGuards(t *testing.T) {
	bash, edit := guard("Bash", command("x")), guard("Edit", command("x"))
	for manifest, want := range map[string]string{
		`{}`:                       "[Bash]",
		`{"hooks": "./more.json"}`: "[Bash Edit]",
		`{"hooks": ["./hooks/hooks.json", "more.json"]}`: "[Bash Edit]",
		`{"hooks": ` + edit + `}`:                        "[Bash Edit]",
		`{"hooks": {"PreToolUse": 1}}`:                   "[Agent! Bash Edit! mcp__db__query!]",
	} {
		root := folder(t, files{"hooks/hooks.json": bash, "more.json": edit, ".claude-plugin/plugin.json": manifest})
		if got := fmt.Sprint(guarded(Load(nil, "").Of(Source{Plugin: root}))); got != want {
			t.Errorf("%s guards %s, want %s", manifest, got, want)
		}
		if hooks := Load(nil, folder(t, files{claudePath: `{"disableAllHooks": true}`})).Of(Source{Plugin: root}); hooks != nil {
			t.Errorf("%s has hooks although the user switched them off", manifest)
		}
	}
}

func TestJudge(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the hooks are shell commands")
	}
	const allow = `echo '{"hookSpecificOutput": {"permissionDecision": "allow"}}'`
	for script, want := range map[string]Verdict{
		allow:                                 {},
		"echo a log":                          {},
		allow + "; echo no >&2; exit 2":       {Deny: true, Reason: "no"},
		"echo '{broken'; echo no >&2; exit 2": {Deny: true, Reason: "no"},
		`echo '{"decision": "block", "reason": "why"}'; exit 1`:             {Deny: true, Reason: "why"},
		`echo '{"systemMessage": 1, "decision": "block", "reason": "why"}'`: {Deny: true, Reason: "why"},
		`echo '{"hookSpecificOutput": {"permissionDecision": "defer"}}'`:    {Deny: true},
		`echo '{"systemMessage": "note", "continue": true}'`:                {Message: "note"},
		`test -z "$OPENAI_API_KEY" || exit 2`:                               {},
	} {
		t.Setenv("OPENAI_API_KEY", "fake")
		h := Load(nil, folder(t, files{claudePath: guard("", command(script))})).Hooks[0]
		got, err := h.Judge(t.Context(), Call{Tool: "Bash", Dir: t.TempDir()})
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v %s", script, err, diff)
		}
	}
}

func TestAHookOfASkillCanRunOnce(t *testing.T) {
	const frontmatter = "\n  PreToolUse:\n    - hooks: [{type: command, command: exit 2, once: true}]\n"
	for _, skill := range []bool{true, false} {
		h := Load(nil, "").Of(Source{File: "SKILL.md", Frontmatter: frontmatter, Skill: skill})[0]
		call := Call{Tool: "Bash", Dir: t.TempDir()}
		first, errFirst := h.Judge(t.Context(), call)
		second, errSecond := h.Judge(t.Context(), call)
		if err := errors.Join(errFirst, errSecond); err != nil || !first.Deny || second.Deny == skill {
			t.Errorf("in a skill %v: %+v, then %+v, %v", skill, first, second, err)
		}
	}
}
