package definition

import (
	"path/filepath"
	"testing"
)

func TestMaterial(t *testing.T) {
	for file, want := range map[string][]string{
		"main.go":                       nil,
		"README.md":                     nil,
		"src/agents/run.go":             nil,
		".github/workflows/ci.yml":      nil,
		".github/agents/a.md":           {".github/agents/a.md"},
		".claude":                       {".claude"},
		"web/.claude/skills/a/x.py":     {"web/.claude/skills/a/x.py"},
		".mcp.json":                     {".mcp.json"},
		"web/ROLE-a.md":                 {"web/ROLE-a.md"},
		"kit/commands/a.md":             {"kit/commands/a.md"},
		"tools/a/SKILL.md":              {"tools/a"},
		".claude-plugin/plugin.json":    {"."},
		"kit/.claude-plugin/other.json": {"kit"},
		"kit/skills/a/SKILL.md":         {"kit/skills/a", "kit/skills", "kit/commands", "kit/agents", "kit/hooks", "kit/scripts"},
	} {
		t.Run(file, func(t *testing.T) { equal(t, FilesNeededFor(file), want) })
	}
}

func TestRevisionReplacesTheWorkingTree(t *testing.T) {
	top, err := filepath.EvalSymlinks(write(t, files{
		"repo/.git/HEAD": "", "repo/web/.claude/skills/new/SKILL.md": "Changed.", "repo/tools": "-> ../elsewhere", "alias": "-> repo",
		"copy/.git/HEAD": "", "copy/.claude/skills/old/SKILL.md": "Base.", "copy/tools/a.md": "Base.", "elsewhere/a.md": "Elsewhere.",
	}))
	must(t, err)
	at := func(name string) string { return filepath.Join(top, name) }
	l := open(t, Places{Workspace: at("alias/web"), Revision: &Revision{Name: "main", Root: at("repo"), Copy: at("copy")}})

	equal(t, skillIDs(l.Skills()), []string{"old"})
	equal(t, l.Projects(), []string{at("copy/web"), at("copy")})
	for _, name := range []string{"../tools/a.md", at("repo/tools/a.md"), at("alias/tools/a.md"), at("copy/tools/a.md")} {
		equal(t, mustSkill(t, l, name, nil).File.String(), "main:tools/a.md")
	}
	equal(t, mustSkill(t, l, at("elsewhere/a.md"), nil).File.String(), at("elsewhere/a.md"))
	_, err = l.Skill(".claude/skills/new", nil)
	wantError(t, err, "main:web/.claude/skills/new does not exist")
}
