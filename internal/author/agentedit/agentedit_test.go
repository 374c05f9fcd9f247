package agentedit

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"skillrun/internal/lang/definition"
)

const (
	claudeFile  = ".claude/agents/a.md"
	snowFile    = ".snow/sub-agents.json"
	aggRootFile = ".aggroot/agents/a.json"
)

func check(t testing.TB, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// agentIn writes a file into a new home folder, and returns the agent "a" that it defines.
func agentIn(t *testing.T, name, content string) *definition.Agent {
	t.Helper()
	home := t.TempDir()
	path := filepath.Join(home, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(content), 0o644))
	library, err := definition.NewLibrary(definition.Places{Workspace: home, Home: home})
	check(t, err)
	a, err := library.Agent("a", nil)
	check(t, err)
	return a
}

func open(t *testing.T, a *definition.Agent) *File {
	t.Helper()
	f, err := Open(a)
	check(t, err)
	return f
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if check(t, err); string(got) != want {
		t.Errorf("the file holds\n%q\nand not\n%q", got, want)
	}
}

// savings are the ways in which people save a text.
var savings = map[string]func(string) string{
	"plain":        func(s string) string { return s },
	"BOM and CRLF": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	"UTF-16": func(s string) string {
		s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
		return s
	},
}

const sloppy = `
---
# Ours.
name:   a   # its id
description: Use when: it fails #1
user: "help"
assistant: "yes"
color: [red] [blue]
tools:
  - Read   # needed
  # - Bash
  - Grep
Max_Turns: 3
---

Old prompt.

`

const snowList = `{
	"version": 1.50,
	"agents": [
		{"id": "z", "role": "\u4e2d"},
		{
			"id": "a",
			"role": "Old",
			"tools": [
				"Read"
			]
		}
	]
}`

const aggRootAgent = `{ "agent": {
    "identity": "Old",
    "tools": ["Read","Grep"],
    "personality": ["terse"]
} }
`

func TestOnlyTheFieldChanges(t *testing.T) {
	for name, c := range map[string]struct {
		file, content string
		values        Values
		old, new      string
	}{
		"comment stays":     {claudeFile, sloppy, Values{Name: "A: b"}, "a   #", `"A: b"   #`},
		"overflowing text":  {claudeFile, sloppy, Values{Description: "审查"}, "Use when: it fails #1\nuser: \"help\"\nassistant: \"yes\"", "审查"},
		"items":             {claudeFile, sloppy, Values{Tools: "Read Bash(git log:*)"}, "- Grep", "- Bash(git log:*)"},
		"no items":          {claudeFile, sloppy, Values{Tools: "none"}, "tools:\n  - Read   # needed\n  # - Bash\n  - Grep", "tools: []\n  # - Bash"},
		"spelling of a key": {claudeFile, sloppy, Values{MaxTurns: "9"}, "Turns: 3", "Turns: 9"},
		"added key":         {claudeFile, sloppy, Values{Model: "no"}, "3\n---", "3\nmodel: \"no\"\n---"},
		"removed key":       {claudeFile, sloppy, Values{MaxTurns: ""}, "Max_Turns: 3\n", ""},
		"body":              {claudeFile, sloppy, Values{Prompt: "一\r\n---\r\n二\n"}, "Old prompt.", "一\n---\n二"},
		"same value":        {claudeFile, sloppy, Values{Tools: "Read,Grep"}, "", ""},
		"no frontmatter":    {claudeFile, "Old\n", Values{Model: "opus"}, "Old", "---\nmodel: opus\n---\nOld"},
		"role":              {claudeFile, "---\nrole: |\n  # Old\n  text\n---\nNotes", Values{Prompt: "a\nb"}, "|\n  # Old\n  text", `"a\nb"`},
		"quoted list":       {claudeFile, "---\ntools: ['Read']\n---\nx", Values{Tools: "Read, Grep"}, "'Read'", "'Read', 'Grep'"},
		"every tool":        {claudeFile, "---\ntools: Read\n---\nx", Values{Tools: "*"}, "Read", `["*"]`},
		"key set twice":     {claudeFile, "---\nmodel: a\nmodel: b\n---\nx", Values{Model: ""}, "model: a\nmodel: b\n", ""},
		"servers":           {claudeFile, "---\ntools: Read\nmcpServers: [docs]\n---\nx", Values{Tools: "Grep"}, "Read", "Grep"},

		"Snow text":       {snowFile, snowList, Values{Prompt: "<新>\n\"x\""}, `"Old"`, `"<新>\n\"x\""`},
		"Snow list":       {snowFile, snowList, Values{Tools: "Read, Grep"}, `"Read"`, "\"Read\",\n\t\t\t\t\"Grep\""},
		"Snow added":      {snowFile, snowList, Values{Profile: "p"}, "\t\t\t]", "\t\t\t],\n\t\t\t\"configProfile\": \"p\""},
		"Snow removed":    {snowFile, snowList, Values{Tools: "inherit"}, ",\n\t\t\t\"tools\": [\n\t\t\t\t\"Read\"\n\t\t\t]", ""},
		"AggRoot text":    {aggRootFile, aggRootAgent, Values{Prompt: "New"}, "Old", "New"},
		"AggRoot list":    {aggRootFile, aggRootAgent, Values{Tools: "Glob, Read"}, `"Read","Grep"`, `"Glob","Read"`},
		"AggRoot nesting": {aggRootFile, aggRootAgent, Values{MaxTurns: "5"}, `["terse"]`, "[\"terse\"],\n    \"loop\": {\"max_iterations\": 5}"},
	} {
		for how, saved := range savings {
			t.Run(name+"/"+how, func(t *testing.T) {
				f := open(t, agentIn(t, c.file, saved(c.content)))
				_, err := f.Change(c.values)
				check(t, err)
				check(t, f.Save())
				wantContent(t, f.Path(), saved(strings.Replace(c.content, c.old, c.new, 1)))
			})
		}
	}
}

func TestAnyTextReadsBack(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		":", ": ", " #", "#", `"`, "'", `\`, "\n", "\t", " ", "---", "{{", "}}", "[", "]", "|", ">", "- ", "*", "&", "中文", "：",
		"\u3000", "\u2028", "\u0085", "\x1b", "\x7f", "\ufeff", "no", "null", "1", "user:", "tools: Bash", "😀", "x",
	})
	markdown := "---\nname: a\ndescription: 'old' # why\ntools: Read\n---\nOld\n"
	files := []*File{
		open(t, agentIn(t, claudeFile, markdown)), open(t, agentIn(t, claudeFile, "---\ntools: Read\n---\nOld")),
		open(t, agentIn(t, snowFile, snowList)), open(t, agentIn(t, aggRootFile, aggRootAgent)),
	}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.TrimSpace(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))
		if text == "" {
			return
		}
		for _, file := range files {
			f := new(*file)
			if _, err := f.Change(Values{Description: text, Prompt: text}); err != nil {
				t.Fatal(err)
			}
			if a := f.Agent(); a.Description != text || !strings.HasPrefix(a.Prompt, text) {
				t.Fatalf("%q reads as %q and %q", f.content, a.Description, a.Prompt)
			}
			var strict struct{ Description string }
			if front, _, ok := strings.Cut(f.content, "\n---\n"); ok && (yaml.Unmarshal([]byte(front), &strict) != nil || strict.Description != text) {
				t.Fatalf("YAML reads %q as %q", front, strict.Description)
			}
		}
	})
}

func TestRefusalsChangeNothing(t *testing.T) {
	for want, c := range map[string]struct {
		file, content string
		values        Values
	}{
		"has no model":        {snowFile, snowList, Values{Name: "b", Model: "opus"}},
		"whole number":        {claudeFile, sloppy, Values{MaxTurns: "0"}},
		"brackets":            {claudeFile, sloppy, Values{Tools: "Bash(git"}},
		"one line":            {claudeFile, sloppy, Values{Model: "a\nb"}},
		"UTF-8":               {claudeFile, sloppy, Values{Prompt: "\xff"}},
		"2 MiB":               {claudeFile, sloppy, Values{Prompt: strings.Repeat("x", 2<<20)}},
		"needs a prompt":      {claudeFile, "Old", Values{Prompt: ""}},
		"would not read back": {claudeFile, "Old", Values{Prompt: "---\ntools: Bash\n---\nNew"}},
	} {
		f := open(t, agentIn(t, c.file, c.content))
		if _, err := f.Change(c.values); err == nil || !strings.Contains(err.Error(), want) || f.content != c.content {
			t.Errorf("want an error with %q and no change, got %v and %.80q", want, err, f.content)
		}
	}
}

func TestRemovingASnowAgentKeepsTheOthers(t *testing.T) {
	for content, want := range map[string]string{
		snowList:                                        "{\n\t\"version\": 1.50,\n\t\"agents\": [\n\t\t{\"id\": \"z\", \"role\": \"\\u4e2d\"}\n\t]\n}",
		`{"agents": [{"id": "a"}, {"id": "b"}]}`:        `{"agents": [{"id": "b"}]}`,
		`{"agents": [ {"id": "b"} , {"id": "a"} ]}`:     `{"agents": [ {"id": "b"} ]}`,
		"{\"agents\": [\n{\"id\": \"a\"}\n], \"x\": 1}": `{"agents": [], "x": 1}`,
	} {
		for _, saved := range savings {
			a := agentIn(t, snowFile, saved(content))
			check(t, Remove(a))
			wantContent(t, a.File.Path(), saved(want))
		}
	}
}

func TestAChangeMeanwhileIsNotOverwritten(t *testing.T) {
	f := open(t, agentIn(t, claudeFile, "Old"))
	check(t, os.WriteFile(f.Path(), []byte("Theirs"), 0o644))
	if f.Save() == nil {
		t.Error("saved over a newer file")
	}
	wantContent(t, f.Path(), "Theirs")
}

func TestLinksAndModesStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	a, target := agentIn(t, claudeFile, "Old"), filepath.Join(t.TempDir(), "kept.md")
	check(t, os.Rename(a.File.Path(), target))
	check(t, os.Symlink(target, a.File.Path()))
	check(t, os.Chmod(target, 0o440))
	f := open(t, a)
	_, err := f.Change(Values{Prompt: "New"})
	if check(t, err); f.Save() == nil {
		t.Error("saved a read-only file")
	}
	check(t, os.Chmod(target, 0o660))
	check(t, f.Save())
	check(t, Remove(a))
	wantContent(t, target, "New")
	info, err := os.Stat(target)
	if check(t, err); info.Mode() != 0o660 {
		t.Errorf("the mode became %v", info.Mode())
	}
}
