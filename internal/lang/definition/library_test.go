package definition

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
)

// descend removes one file after another, and expects each to be found in its turn.
func descend(t *testing.T, order []string, tree files, find func(*Library) Location) {
	t.Helper()
	for _, name := range order {
		if tree[name] == "" {
			tree[name] = `{"identity": "I", "agents": [{"id": "x"}]}`
		}
	}
	places := placesOf(t, tree)
	top := filepath.Dir(places.Workspace)
	places.Workspace = filepath.Join(places.Workspace, "sub")
	for _, name := range order {
		found := find(open(t, places))
		equal(t, found.Path(), filepath.Join(top, name))
		equal(t, found.Origin == User, strings.HasPrefix(name, "home/"))
		must(t, os.Remove(found.Path()))
	}
}

func TestSkillPrecedence(t *testing.T) {
	descend(t, []string{
		"repo/sub/.claude/commands/review.md", "repo/.skillrun/skills/group/review/SKILL.md", "repo/.agents/skills/review/skill.md",
		"repo/.claude/skills/review/SKILL.md", "repo/.snow/skills/review/SKILL.md", "repo/.github/skills/review/SKILL.md",
		"repo/.claude/commands/review.md", "home/.skillrun/skills/review/SKILL.md", "home/.claude/commands/review.md",
	}, files{".claude/skills/review/SKILL.md": "above the repository"}, func(l *Library) Location {
		s := mustSkill(t, l, "review", nil)
		equal(t, l.Skills()[0].File.Path(), s.File.Path())
		equal(t, mustSkill(t, l, "builtin:review", nil).Address(), "builtin:review")
		return mustSkill(t, open(t, l.places), s.Address(), nil).File
	})
}

func TestAgentPrecedence(t *testing.T) {
	descend(t, []string{
		"repo/sub/p/skills/s/agents/x.md", "repo/sub/p/agents/x.md", "repo/.skillrun/agents/x.md", "repo/.claude/agents/x.md",
		"repo/.snow/agents/a/b/c/x.md", "repo/.github/agents/x.agent.md", "repo/.aggroot/agents/x.json",
		"home/.snow/agents/x.md", "home/.aggroot/agents/x.json", "home/.snow/sub-agents.json",
	}, files{"repo/sub/p/skills/s/SKILL.md": "s"}, func(l *Library) Location {
		return mustAgent(t, l, "x", mustSkill(t, l, "p/skills/s", nil)).File
	})
}

func TestSkillNames(t *testing.T) {
	l := library(t, files{
		"repo/.claude/commands/git/commit.md": "commit", "repo/.claude/commands/git/push.md": "push", "repo/.claude/commands/hg/push.md": "hg",
		"repo/.claude/commands/README.md": "no", "repo/.claude/commands/agents/a.md": "command",
		"repo/.claude/skills/folder/SKILL.md": "---\nname: other\n---\nrenamed", "repo/.claude/skills/folder/inner/SKILL.md": "inner",
		"repo/loose/SKILL.md": "loose", "repo/notes.txt": "notes",
	})
	equal(t, skillIDs(l.Skills()), []string{"folder", "agents:a", "git:commit", "git:push", "hg:push", "review"})
	for name, want := range map[string]string{
		"git:commit": "commit", "commit": "commit", "other": "renamed", "absent:folder": "renamed", "loose": "loose", "./loose/SKILL.md": "loose",
	} {
		equal(t, mustSkill(t, l, name, nil).Preamble.Value, want)
	}
	for name, want := range map[string]string{
		"push": "choose from git:push, hg:push", "revieww": `did you mean "review"`, "": "there is no skill", "builtin:folder": "there is no skill",
		"./absent": "does not exist", "./.claude": "holds no SKILL.md",
	} {
		_, err := l.Skill(name, nil)
		wantError(t, err, want)
	}

	caller := mustSkill(t, l, "folder", nil)
	equal(t, mustSkill(t, l, "inner", caller).Preamble.Value, "inner")
	_, err := l.Skill("../../../notes.txt", caller)
	wantError(t, err, "not a Markdown file")
	equal(t, agentIDs(l.Agents(&Skill{})), []string{"explore", "general-purpose"})
}

func TestAgentShadowing(t *testing.T) {
	l := library(t, files{
		"repo/.claude/agents/mine.md": front("name: explore"), "repo/.claude/agents/general-purpose.md": front("name: unrelated"),
		"repo/.claude/agents/README.md": "no", "repo/.claude/agents/openai.yaml": "no", "repo/.claude/agents/._mine.md": "\x00",
	})
	equal(t, agentIDs(l.Agents(nil)), []string{"unrelated", "explore", "explore", "general-purpose"})
	for name, want := range map[string]string{
		"Explore": "explore", "agent_explore": "explore", "mine": "explore",
		"builtin:agent_explore": "builtin:explore", "general-purpose": "builtin:general-purpose",
	} {
		equal(t, mustAgent(t, l, name, nil).Address(), want)
	}
	_, err := l.Agent("explor", nil)
	wantError(t, err, `did you mean "explore"`)
}

func TestBrokenAgentsAreHeardOf(t *testing.T) {
	l := library(t, files{"repo/.snow/agents/explore.md": "---\nname: x", "repo/.aggroot/agents/lone.json": "{"})
	for range 2 { // the warning does not pile up
		wantProblems(t, mustAgent(t, l, "agent_explore", nil).Problems, ".snow/agents/explore.md:1:1: warning: skipped: the frontmatter is never closed")
	}
	wantProblems(t, mustAgent(t, l, "general", nil).Problems)
	_, err := l.Agent("lone", nil)
	wantError(t, err, "lone.json:1:1: error")

	l = library(t, files{"home/.snow/sub-agents.json": `{"agents": {}}`})
	wantProblems(t, mustAgent(t, l, "explore", nil).Problems, "sub-agents.json:1:12: warning: skipped")
	_, err = l.Agent("tester", nil)
	wantError(t, err, "sub-agents.json:1:12")
}

func TestMarketplace(t *testing.T) {
	l := library(t, files{
		"repo/.claude-plugin/marketplace.json": `{"plugins": [{"name": "a", "source": "./p/a"}, {"name": "b", "source": "./p/b"},
			{"name": "c", "source": "./", "skills": ["./all/pdf"]}, {"name": "far", "source": {"repo": "x"}}, {"name": "out", "source": "../out"}]}`,
		"repo/p/a/skills/review/SKILL.md": "a", "repo/p/a/commands/go.md": "a go", "repo/p/a/agents/x.md": "a x",
		"repo/p/b/.claude-plugin/plugin.json": `{"agents": ["./x.md", "./y.md", "../../../out/agents"]}`,
		"repo/p/b/x.md":                       "b x", "repo/p/b/y.md": "b y", "repo/p/b/commands/go.md": "b go",
		"repo/all/pdf/SKILL.md": "pdf", "out/skills/o/SKILL.md": "out", "out/agents/o.md": "out",
	})
	equal(t, skillIDs(l.Skills()), []string{"review", "a:review", "a:go", "b:go", "c:pdf"})
	equal(t, agentIDs(l.Agents(nil)), []string{"explore", "general-purpose", "a:x", "b:x", "b:y"})
	for name, want := range map[string]string{"review": "bundled", "a:review": "a", "b:go": "b go", "pdf": "pdf"} {
		equal(t, mustSkill(t, l, name, nil).Preamble.Value, want)
	}
	_, err := l.Agent("x", nil)
	wantError(t, err, "choose from a:x, b:x")

	caller := mustSkill(t, l, "a:review", nil)
	equal(t, mustSkill(t, l, "go", caller).Preamble.Value, "a go")
	for name, want := range map[string]string{"x": "a x", "a:x": "a x", "b:x": "b x", "y": "b y"} {
		equal(t, mustAgent(t, l, name, caller).Prompt, want)
	}
}

func TestWorkspaceThatIsAPlugin(t *testing.T) {
	for manifest, want := range map[string][]string{
		`{"name": "kit"}`: {"review", "kit:s", "kit:c"},
		"{":               {"review", "repo:s", "repo:c", filepath.FromSlash(".claude-plugin/plugin.json")},
		"":                {"review", "repo:s"},
	} {
		tree := files{"repo/skills/s/SKILL.md": "s", "repo/commands/c.md": "c"}
		if manifest != "" {
			tree["repo/.claude-plugin/plugin.json"] = manifest
		}
		equal(t, skillIDs(library(t, tree).Skills()), want)
	}
}

func TestPluginRoot(t *testing.T) {
	for file, want := range map[string]string{
		"repo/p/skills/s/SKILL.md": "p", "repo/p/commands/git/c.md": "p", "repo/.claude/skills/s/SKILL.md": "",
		"bare/skills/s/SKILL.md": "bare", "manifest/any/s/SKILL.md": "manifest",
		"home/skills/s/SKILL.md": "", "home/documents/skills/s/SKILL.md": "", "home/.claude/skills/s/SKILL.md": "",
	} {
		l := library(t, files{file: "s", "bare/agents/a.md": "a", "home/agents/a.md": "a", "manifest/.claude-plugin/plugin.json": "{}"})
		got := ""
		if root, ok := mustSkill(t, l, "../"+file, nil).File.Plugin(); ok {
			got = root.base()
		}
		equal(t, file+" in "+got, file+" in "+want)
	}
}

func TestUnder(t *testing.T) {
	l := library(t, files{
		"repo/x/s/SKILL.md": "s", "repo/x/s/agents/own.md": "a", "repo/x/s/nested/SKILL.md": "s", "repo/x/s/references/commands/no.md": "no",
		"repo/p/agents/deep/er.md": "a", "repo/p/commands/c.md": "c", "repo/p/notes.md": "no", "repo/docs/commands/no.md": "no",
		"repo/.claude/commands/agents/c.md": "c", "repo/.aggroot/agents/j.json": "{", "repo/free.agent.md": "a",
		"repo/q/.claude-plugin/plugin.json": `{"agents": "./named.md"}`, "repo/q/named.md": "a", "repo/node_modules/m/SKILL.md": "no",
		"home/.snow/sub-agents.json": `{"agents": [{"id": "one"}, {"id": "two"}]}`,
	})
	for path, want := range map[string][2][]string{
		".":                      {{"agents:c", "c", "s", "nested"}, {"j", "free", "er", "named", "own"}},
		"p/agents/deep/er.md":    {nil, {"er"}},
		"p/notes.md":             {{"notes"}, nil},
		".aggroot/agents/j.json": {nil, {"j"}},
		"../home":                {nil, {"one", "two"}},
	} {
		skills, agents, err := l.Under(path)
		must(t, err)
		equal(t, [2][]string{skillIDs(skills), agentIDs(agents)}, want)
	}
	_, _, err := l.Under("absent")
	wantError(t, err, "does not exist")
}

// watchedFS records the Markdown files that are opened.
type watchedFS struct {
	fstest.MapFS
	opened *[]string
}

func (w watchedFS) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, ".md") {
		*w.opened = append(*w.opened, name)
	}
	return w.MapFS.Open(name)
}

func TestOneSkillByNameParsesNoOther(t *testing.T) {
	var opened []string
	places := placesOf(t, files{"repo/.claude/skills/a/SKILL.md": "a", "home/.claude/commands/b.md": "b"})
	places.Skills = watchedFS{fstest.MapFS{"c/SKILL.md": {}, "group/d/SKILL.md": {}, "e/SKILL.md": {}}, &opened}
	l := open(t, places)
	var wait sync.WaitGroup
	for range 4 {
		wait.Go(func() { _, _ = l.Skill("d", nil) })
	}
	wait.Wait()
	equal(t, opened, []string{"group/d/SKILL.md"})
	equal(t, len(l.skills.Drain()), 1)
}

func BenchmarkList1000(b *testing.B) {
	tree := files{}
	content := front("description: Use when: it fails\ntools: Read, Grep") + strings.Repeat("## Part\n\nSome words.\n\n- an item\n\n", 150)
	for i := range 500 {
		tree[fmt.Sprintf("repo/.claude/skills/s%d/SKILL.md", i)], tree[fmt.Sprintf("repo/.claude/agents/a%d.md", i)] = content, content
	}
	places := placesOf(b, tree)
	for b.Loop() {
		l := open(b, places)
		equal(b, len(l.Skills())+len(l.Agents(nil)), 1003)
	}
}
