package definition

import (
	"cmp"
	"testing"

	"skillrun/internal/lang/syntax"
)

func TestFrontmatter(t *testing.T) {
	dialogue := "Use it so.\n<example>\nContext: a build\nuser: \"Why?\"\nassistant: I will look.\n</example>"
	for name, c := range map[string]struct{ file, name, description, hint, model string }{
		"two hints":          {file: front("argument-hint: [pr] [level]"), hint: "[pr] [level]"},
		"a hint like a list": {file: front("argument-hint: [x]"), hint: "[x]"},
		"a colon":            {file: front("description: Use when: the build fails"), description: "Use when: the build fails"},
		"a hash":             {file: front("description: Fixes issue #12 fast"), description: "Fixes issue #12 fast"},
		"a dialogue": {
			file: front("description: " + dialogue + "\nmodel: opus"), model: "opus",
			description: `Use it so. <example> Context: a build user: "Why?" assistant: I will look. </example>`,
		},
		"none":                {file: "# Title\n\nFirst\nparagraph.\n\nSecond.", description: "First paragraph."},
		"a rule at the top":   {file: "---\nJust prose.\n\n---\n", description: "Just prose."},
		"a BOM":               {file: "\uFEFF" + front("name: a"), name: "a"},
		"CRLF":                {file: "---\r\nname: a\r\ndescription: |\r\n  b\r\n  c\r\n---\r\n", name: "a", description: "b\nc"},
		"a blank first line":  {file: "\n" + front("name: a"), name: "a"},
		"a name like a bool":  {file: front("name: no"), name: "no"},
		"a rule in a scalar":  {file: front("description: |\n  a\n  ---\n  b\nmodel: m"), description: "a\n---\nb", model: "m"},
		"a folded scalar":     {file: front("description: >-\n  a\n  b\n\n  c"), description: "a b\nc"},
		"on the next line":    {file: front("description:\n  a\n  b"), description: "a b"},
		"double quotes":       {file: front(`description: "a \"b\"\n\x41" # c`), description: "a \"b\"\nA"},
		"single quotes":       {file: front(`description: 'it''s C:\new'`), description: `it's C:\new`},
		"quotes in the text":  {file: front(`description: "a" or "b"`), description: `"a" or "b"`},
		"a full-width colon":  {file: front("description：审查代码"), description: "审查代码"},
		"a comment on a word": {file: front("model: haiku # cheap"), model: "haiku"},
		"a list of models":    {file: front("model: ['Big One', 'small']"), model: "Big One"},
	} {
		t.Run(name, func(t *testing.T) {
			s := skillFrom(c.file)
			equal(t, []string{s.Name, s.Description, s.ArgumentHint, s.Model},
				[]string{cmp.Or(c.name, "folder"), cmp.Or(c.description, "Body."), c.hint, c.model})
			wantProblems(t, s.Problems)
		})
	}
}

func TestFrontmatterProblems(t *testing.T) {
	for file, want := range map[string]string{
		"---\nname: a\nText.":                    "1:1: error: the frontmatter is never closed",
		"---\nstray\nname: a\nText.":             "1:1: error: the frontmatter is never closed",
		front("stray\nname: a"):                  "2:1: warning: this line is no",
		front("name: a\nname: b"):                `3:1: warning: "name" is set twice`,
		front("cache: maybe"):                    "2:1: warning: cache is neither true nor false",
		front("disallowed-tools: Bash(rm, Edit"): "2:19: error: cannot read this tool's name",
		"a\x00b":                                 "1:1: error: this is not UTF-8",
		"ok\ncaf\xe9":                            "2:4: warning: this byte is not UTF-8",
		"ok\ncaf\ufffd":                          "2:4: warning: a character here was lost",
		" \n":                                    "1:1: warning: this file is empty",
	} {
		wantProblems(t, skillFrom(file).Problems, want)
	}
}

func TestSkillFields(t *testing.T) {
	s := skillFrom(front("context: fork\nagent: Explore\ndisallowedTools: Write\nhomegrown: kept"))
	equal(t, []any{s.Fork, s.Agent.Value, syntax.Values(s.DisallowedTools), frontmatter{Fields: s.Frontmatter}.word("homegrown").Value, s.Plain()},
		[]any{true, "Explore", []string{"Write"}, "kept", true})

	for word, want := range map[string]bool{"true": true, "Yes": true, "on": true, "1": true, "false": false, "no": false, "off": false, "0": false} {
		s := skillFrom(front("disable-model-invocation: " + word + "\ncache: " + word))
		equal(t, []bool{s.Manual, s.Cache}, []bool{want, want})
		wantProblems(t, s.Problems)
	}
	for _, list := range []string{
		"pr level", "[pr, level]", "\n- pr\n- level", "\n  - name: pr\n    required: true\n  - {about: x, name: level}", "\n  pr: a number\n  level: how deep",
	} {
		equal(t, skillFrom(front("arguments: "+list)).ArgumentNames, []string{"pr", "level"})
	}
}

func TestToolLists(t *testing.T) {
	want := []string{"Read", "Bash(git log --format=%h, #x *)"}
	for _, list := range []string{
		"Read, Bash(git log --format=%h, #x *)",
		"Read Bash(git log --format=%h, #x *) # why",
		"Read，Bash (git log --format=%h, #x *)",
		"[Read, 'Bash(git log --format=%h, #x *)']",
		"[Read, Bash(git log --format=%h, #x *)",
		`"Read, Bash(git log --format=%h, #x *)"`,
		"\n  [\n    \"Read\",\n    \"Bash(git log --format=%h, #x *)\",\n  ]",
		"\n- Read # why\n- Bash(git log --format=%h, #x *)",
		"\n  * Read\n  * Bash(git log --format=%h, #x *)",
	} {
		equal(t, syntax.Values(skillFrom(front("allowed-tools: "+list)).AllowedTools), want)
	}
}

func FuzzFrontmatter(f *testing.F) {
	for _, seed := range []string{
		"name: a\ndescription: b: c\nuser: d", "tools: [a, 'b(c)', \"d\\n\"]", "tools:\n  - a # b\n  * c", "description: >\n  a\n\n   b",
		"mcpServers:\n- a\n- b: {command: c}", "arguments:\n  - name: 名", "empty: >", "tools: {a: true}\n\u3000x：{{ '}}' }}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, keys string) {
		checkPlaces(t, parseAgent(inMemory("a.md", front(keys))).Problems)
		checkPlaces(t, skillFrom(front(keys)).Problems)

		// No value costs the key before it.
		if s := skillFrom(front("sentinel: kept\nname: a\n" + keys)); len(s.Frontmatter) > 0 {
			equal(t, s.Frontmatter[0].Word().Value, "kept")
			for _, field := range s.Frontmatter {
				field.Scalar()
				field.Comment()
				var found syntax.Diagnostics
				syntax.AddingTo(&found).Errorf(field.Text(), "")
				checkPlaces(t, found)
			}
		}
	})
}

func checkPlaces(t *testing.T, problems syntax.Diagnostics) {
	t.Helper()
	for _, d := range problems {
		if d.File == "" || d.Line < 1 || d.Column < 1 || d.Column > len([]rune(d.Source))+1 {
			t.Errorf("%v points outside its line %q", d, d.Source)
		}
	}
}
