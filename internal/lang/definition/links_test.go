package definition

import (
	"path/filepath"
	"slices"
	"testing"
)

func TestAProjectsLinksStayInIt(t *testing.T) {
	l := library(t, files{
		"out/SKILL.md": "Secret.", "out/secret.md": "Secret.", "out/secret.json": `{"identity": "Secret."}`, "repo/.git/config": "Secret.",
		"repo/.claude/skills/folder":        "-> ../../../out",
		"repo/.claude/skills/file/SKILL.md": "-> ../../../../out/secret.md",
		"repo/.claude/commands/git.md":      "-> ../../.git/config",
		"repo/.claude/agents/file.md":       "-> ../../../out/secret.md",
		"repo/.snow/agents":                 "-> ../../out",
		"repo/.aggroot/agents/json.json":    "-> ../../../out/secret.json",
		"repo/build":                        "-> ../out/..",
	})
	skills, agents, err := l.Under(".")
	must(t, err)
	equal(t, [2][]string{skillIDs(skills), agentIDs(agents)}, [2][]string{{"git", "file", "folder"}, {"json", "file", "agents"}})

	named := []*Skill{mustSkill(t, l, "folder", nil), mustSkill(t, l, ".claude/skills/file", nil)}
	for _, s := range slices.Concat(skills, named, l.Skills()[:3]) {
		wantProblems(t, s.Problems, "leads out of the project")
		equal(t, s.Description+s.Preamble.Value, "")
	}
	for _, a := range append(agents, l.Agents(nil)[:3]...) {
		wantProblems(t, a.Problems, "leads out of the project")
		equal(t, a.Description+a.Prompt, "")
	}
	equal(t, mustSkill(t, l, "../out", nil).Description, "Secret.") // by its real path it is the person's choice
}

func TestAHomeThatIsARepositoryIsNoProject(t *testing.T) {
	places := placesOf(t, files{"home/.git/HEAD": "", "home/secret": "Secret.", "home/download/.claude/commands/c.md": "-> ../../../secret"})
	places.Workspace = filepath.Join(places.Home, "download")
	wantProblems(t, mustSkill(t, open(t, places), "c", nil).Problems, "leads out of the project")
}

func TestLinksThatAreFollowed(t *testing.T) {
	l := library(t, files{
		"repo/.agents/skills/a/SKILL.md": "a", "repo/.claude/skills": "-> ../.agents/skills", "repo/.agents/skills/loop": "-> .",
		"repo/prompts/p.md": "p", "repo/.claude/agents": "-> ../prompts",
		"elsewhere/SKILL.md": "mine", "home/.claude/skills/mine": "-> ../../../elsewhere",
	})
	equal(t, skillIDs(l.Skills()), []string{"a", "mine", "review"})
	equal(t, mustSkill(t, open(t, l.places), mustSkill(t, l, "mine", nil).Address(), nil).Description, "mine")
	skills, agents, err := l.Under(".")
	must(t, err)
	equal(t, [2][]string{skillIDs(skills), agentIDs(agents)}, [2][]string{{"a"}, {"p"}})
}

func TestASearchThatIsTooLargeSaysSo(t *testing.T) {
	l := library(t, files{"repo/a.md": "a", "repo/big/1": "", "repo/big/2": ""})
	for left, want := range map[int][]error{5: {nil}, 4: {nil, errTooManyEntries}} {
		w := newWalker()
		w.entriesLeft = left // the repository holds five entries, with .git
		var got []error
		for f := range w.search(searchPath{Location: l.Locate("."), kind: agentFiles}) {
			got = append(got, f.err)
		}
		if !slices.Equal(got, want) {
			t.Errorf("with %d entries left: got %v, want %v", left, got, want)
		}
	}
}
