package review

import (
	"regexp"
	"strings"
	"testing"

	"skillrun/internal/sys/git/gittest"
)

// ruleWords returns the capitalised words that the rules of these tests consist of.
func ruleWords(guidelines string) string {
	return strings.Join(regexp.MustCompile(`\bR_\w+`).FindAllString(guidelines, -1), " ")
}

func TestRulesReachTheFilesThatTheyMatch(t *testing.T) {
	t.Parallel()
	r := gittest.New(t)
	for path, text := range map[string]string{
		"CLAUDE.md":       "@AGENTS.md and @docs/style.md, not `@docs/example.md`, @.env, @../out.md, @/docs/example.md, @docs/link.md or @vault/a.md",
		"AGENTS.md":       "R_root @docs/style.md",
		"docs/style.md":   "R_import @deep.md",
		"docs/deep.md":    "R_deep @style.md",
		"docs/example.md": "R_example",
		"docs/shared.md":  "R_shared",
		".env":            "R_secret",
		".gitattributes":  "vault/* filter=git-crypt\n",
		"vault/a.md":      "R_clear",
		"api/AGENTS.md":   "@../docs/shared.md @../AGENTS.md",
		"web/CLAUDE.md":   "@../docs/shared.md",

		".claude/rules/all.md":     "R_always",
		".claude/rules/sub/go.md":  "\uFEFF---\r\npaths:\r\n  - \"api/**/*.go\"\r\n  - '!*_test.go'\r\n---\r\nR_go\r\n",
		".claude/rules/ts.md":      "---\npaths: web/**/*.{ts,tsx}, ./top.c # why\n---\nR_ts",
		".claude/rules/notes.txt":  "R_text",
		"shared/rules/py.md":       "---\npaths: [\"*.py\"]\n---\nR_py",
		"web/.cursor/rules/ui.mdc": "---\nglobs: ui/**\n---\nR_nested",

		".github/instructions/a.instructions.md": "---\napplyTo: \"**/*.sql,**/*.tsx\"\nexcludeAgent: coding-agent\n---\nR_ts",
		".github/instructions/b.instructions.md": "---\napplyTo: '**'\nexcludeAgent: [\"code-review\"]\n---\nR_excluded",
		".github/instructions/c.instructions.md": "R_manual",
		".github/instructions/README.md":         "---\napplyTo: '**'\n---\nR_readme",

		".cursor/rules/a.mdc": "---\ndescription: Shell: all of it\nglobs: *.sh,*.bash\nalwaysApply: false\n---\nR_shell @../../docs/shared.md",
		".cursor/rules/b.mdc": "---\ndescription:\nglobs: *.none\nalwaysApply: true\n---\nR_always",
		".cursor/rules/c.mdc": "---\ndescription: On request\nglobs:\nalwaysApply: false\n---\nR_asked",
	} {
		r.Write(path, text)
	}
	r.Symlink("docs/link.md", "../.env")
	r.Symlink(".claude/rules/linked", "../../shared/rules")
	r.Symlink("shared/rules/circle", ".")
	r.Commit("base")
	tests := map[string]string{
		"a.txt":               "",
		"api/v1/a.go":         "R_go R_shared",
		"api/a_test.go":       "R_shared",
		"top.c":               "R_ts",
		"lib/top.c":           "",
		"db/a.sql":            "R_ts",
		"lib/a.py":            "R_py",
		"ui/a.css":            "",
		"web/ui/a.tsx":        "R_ts R_shared R_nested",
		"bin/a.sh web/b.html": "R_shell R_shared",
	}
	for paths := range tests {
		for path := range strings.FieldsSeq(paths) {
			r.Write(path, "new\n")
		}
	}
	r.Commit("change")
	change := mustCollect(t, r, "HEAD")
	for paths, own := range tests {
		want := strings.Join(strings.Fields("R_root "+own+" R_import R_deep R_always"), " ")
		if got := ruleWords(GuidelinesFor(modified(strings.Fields(paths)...), change)); got != want {
			t.Errorf("%s: got %s, want %s", paths, got, want)
		}
	}
	want := "--- For db/a.sql, top.c\n\nFrom .claude/rules/ts.md:\n\nR_ts\n\n--- For all these files\n\nFrom docs/style.md"
	if got := GuidelinesFor(modified("a.txt", "db/a.sql", "top.c"), change); !strings.Contains(got, want) {
		t.Errorf("got\n%s\nwant in it\n%s", got, want)
	}
}

func TestRulesAreBounded(t *testing.T) {
	long := strings.Repeat("x", folderBudget/2)
	change := Change{Rules: []Rule{{Path: "a.md", Text: long + "a"}, {Path: "b.md", Text: long + "b"}, {Path: "c.md", Text: "R_short"}}}
	got := GuidelinesFor(modified("f"), change)
	if len(got) > folderBudget || !strings.HasSuffix(got, "R_short\n\n[Left out for their length: the guidelines of b.md.]") {
		t.Errorf("got %d bytes that end in %q", len(got), got[len(got)-100:])
	}
}

func TestRulesComeFromTheTipOfTheBase(t *testing.T) {
	t.Parallel()
	origin := gittest.New(t)
	origin.Write("REVIEW.md", "R_old")
	origin.Commit("base")
	r := origin.Clone()
	origin.Write("REVIEW.md", "R_new @more.md @private.md")
	origin.Write("more.md", "R_more")
	origin.Write("private.md", "R_denied")
	origin.Write(".claude/settings.json", `{"permissions": {"deny": ["Read(private.md)"]}}`)
	origin.Commit("new rules")
	r.Git("fetch", "--quiet")
	r.Git("switch", "--quiet", "--create", "topic")
	r.Write("more.md", "R_own")
	r.Write(".claude/rules/own.md", "R_own")
	r.Commit("change")
	r.Write("dirty.txt", "new\n")
	for target, want := range map[string]string{"": "R_new R_more", "topic": "R_new R_more", "origin/main..topic": "R_new R_more", "HEAD": "R_old"} {
		change := mustCollect(t, r, target)
		rechecked, err := Recheck(t.Context(), r.Dir, change)
		if got := GuidelinesFor(change.Files, change); ruleWords(got) != want || err != nil || GuidelinesFor(change.Files, rechecked) != got {
			t.Errorf("%q: got %s, %v, want %s both now and in a resume", target, ruleWords(got), err, want)
		}
	}
}
