package planview_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"skillrun/engine"
	"skillrun/internal/view/planview"
	"skillrun/planner"
	"skillrun/skill"
)

var hostilePieces = []string{
	"", " ", "\t", `"`, "'", "`", "```", "\"`", "[", "]", "(", ")", "{", "}", "])", `"]`, "#", "#35;", "#quot;", "&amp;", ";", "%%", "%%{init: {}}%%",
	"<script>alert(1)</script>", "<br>", "</b>", "end", "subgraph", "graph TD", "direction LR", "style s1 fill:#f00;", "classDef a b:#c;", "click s1",
	"accTitle: a", "-->", "---", "|", "@{", ":::", `\`, `\n`, "$$a$$", "**", "_a_", "1. ", "fa:fa-user", "www.example.com", "审查：“代码”", "🎉👩‍👩‍👧",
	"ﬂ°°35¶ß", "\u2028", "\u00a0", "\u202e", "\x1b[31m", strings.Repeat("long ", 50),
}

// hostileDiagram plans a skill that has the text as its headings, in a gate and as an item.
func hostileDiagram(t *testing.T, text string) string {
	source := fmt.Sprintf("## %[1]s\n```step\nid: a\nfor: x in [ARGUMENTS]\nwhen: x != %[2]s + 'x'\n```\n"+
		"### %[1]s\n```step\nid: b\nvalue: x\n```\n## %[1]s\n```step\nid: c\nvalue: a\n```\n", text, strconv.Quote(text))
	library, err := skill.NewLibrary(skill.Places{Workspace: t.TempDir(), Skills: fstest.MapFS{"s/SKILL.md": {Data: []byte(source)}}})
	if err != nil {
		t.Fatal(err)
	}
	s, err := library.Skill("builtin:s", nil)
	if err != nil {
		t.Fatal(err)
	}
	plan, problems := planner.Compile(s, library, nil)
	if plan == nil {
		t.Fatal(problems)
	}
	g := planview.New(plan, nil)
	if _, err := engine.Run(t.Context(), plan, engine.Options{Arguments: text, DryRun: true, Observe: g.Observe}); err != nil {
		t.Fatal(err)
	}
	g.Close(text)
	return g.Mermaid()
}

func TestMermaidAcceptsAnyHeading(t *testing.T) {
	modules := os.Getenv("SKILLRUN_TEST_NODE_MODULES")
	if _, err := exec.LookPath("node"); err != nil || modules == "" {
		t.Skip("needs node, and SKILLRUN_TEST_NODE_MODULES naming a node_modules folder with mermaid and jsdom")
	}
	var diagrams []string
	for _, piece := range hostilePieces {
		diagrams = append(diagrams, hostileDiagram(t, piece))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		var text strings.Builder
		for range 2 + random.IntN(6) {
			text.WriteString(hostilePieces[random.IntN(len(hostilePieces))])
		}
		diagrams = append(diagrams, hostileDiagram(t, text.String()))
	}
	diagrams = append(diagrams, "flowchart TD\n  a[\"\"\"]\n") // which shows that the parser can refuse

	input, _ := json.Marshal(diagrams)
	node := exec.CommandContext(t.Context(), "node", "testdata/mermaid.mjs", modules)
	node.Stdin, node.Stderr, node.Env = bytes.NewReader(input), t.Output(), []string{}
	printed, err := node.Output()
	var findings []string
	if err == nil {
		err = json.Unmarshal(printed, &findings)
	}
	if err != nil || len(findings) != len(diagrams) {
		t.Fatalf("node gave %d findings for %d diagrams: %v", len(findings), len(diagrams), err)
	}
	for i, found := range findings {
		if sound := i < len(diagrams)-1; sound != (found == "") {
			t.Errorf("Mermaid gives the error %q for\n%s", found, diagrams[i])
		}
	}
}
