package live

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"skillrun/engine"
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/ir"
	"skillrun/internal/text/term"
)

var epoch = time.Unix(1000, 0)

func treeOf(titles ...string) *tree {
	root := &ir.Step{}
	for _, title := range titles {
		root.Steps = append(root.Steps, &ir.Step{ID: strings.ToLower(title), Title: title})
	}
	return newTree(ir.NewPlan(&definition.Skill{Name: "demo"}, nil, root), epoch)
}

func (t *tree) play(events ...engine.Event) {
	for _, e := range events {
		e.Time = epoch
		t.observe(e)
	}
}

func started(path, title string, kind ir.Kind, order ...int) engine.Event {
	return engine.Event{Kind: engine.StepStarted, Path: path, Title: title, Step: string(kind), Order: order}
}

func fannedOut(path string, count int) []engine.Event {
	return []engine.Event{{Kind: engine.StepStarted, Path: path, Loop: true}, {Kind: engine.FannedOut, Path: path, Count: count}}
}

func prompted(path, text string) engine.Event {
	return engine.Event{Kind: engine.Prompted, Path: path, Messages: []engine.Message{{Text: text}}}
}

func finished(path string, status engine.Status) engine.Event {
	return engine.Event{Kind: engine.StepFinished, Path: path, Status: status}
}

func TestDraw(t *testing.T) {
	tree := treeOf("Collect", "Lint", "Review", "Fix", "Merge")
	tree.play(started("collect", "", ir.Run), finished("collect", engine.OK), finished("lint", engine.Skipped))
	tree.play(fannedOut("review", 6)...)
	tree.play(
		finished("review[0]", engine.Skipped),
		started("review[1]", "", ir.Group, 2, 1), finished("review[1]", engine.Failed),
		started("review[3]", "", ir.Prompt, 2, 3), prompted("review[3]", "<result of=\"a\">\nb\n</result>\n\nLook at b.go\nand more"),
		started("review[2]", "", ir.Group, 2, 2), started("review[2].find", "找问题", ir.Prompt), prompted("review[2].find", ""),
		engine.Event{Kind: engine.ToolCalled, Path: "review[2].find", Title: "Read", Message: `{"file_path": "文档/\u001b说明.md"}`},
		engine.Event{Kind: engine.ToolCalled, Path: "review[3]", Title: "Grep", Message: `{"pattern": "x"}`}, prompted("review[3]", "a.go"),
		started("review[4]", "", ir.Prompt, 2, 4),
		engine.Event{Kind: engine.StepStarted, Path: "fix", Loop: true}, started("fix#2", "", ir.Prompt), prompted("fix#2", "Mend it"),
		started("fix#2/1.my.helper", "helper: search", ir.Prompt), prompted("fix#2/1.my.helper", "Search"),
		engine.Event{Kind: engine.ModelCalled, Usage: engine.Usage{Calls: 2, PricedCalls: 2, InputTokens: 1200, OutputTokens: 50, Cost: 0.25}},
	)
	style, now := term.Style{Width: 60}, epoch.Add(3*time.Second)
	want := []string{
		"demo  3s · 2 calls · 1.2k tokens · $0.250",
		"✓ Collect",
		"· Lint  skipped",
		"⠋ Review  ━━━─────── 2/6  1 failed  3s",
		`  ⠋ [2] 找问题  Read 文档/\x1b说明.md  3s`,
		"  ⠋ [3] Look at b.go  thinking after Grep x  3s",
		"  · 2 queued",
		"⠋ Fix  3s",
		"  ⠋ round 2 Mend it  delegating  3s",
		"    ⠋ helper: search  thinking  3s",
		"· Merge",
	}
	if diff := cmp.Diff(want, append([]string{tree.stats(style, now)}, tree.draw(style, 20, now)...)); diff != "" {
		t.Error(diff)
	}
}

func TestAFailStepThatFiredHasNoTick(t *testing.T) {
	tree := treeOf("Gate")
	tree.play(started("gate", "", ir.Fail), finished("gate", engine.OK))
	if rows := tree.summary(term.Style{Width: 80}); strings.Join(rows, "|") != "✗ Gate" {
		t.Errorf("got %q", rows)
	}
}

func TestTheStepUnderWayIsShownAmongMany(t *testing.T) {
	var titles []string
	for i := range 200 {
		titles = append(titles, fmt.Sprint("S", i))
	}
	tree := treeOf(titles...)
	tree.play(started("s150", "", ir.Run))
	if rows := tree.draw(term.Style{Width: 80}, 6, epoch); strings.Join(rows, "|") != "· S149|⠋ S150|· S151" {
		t.Errorf("got %q", rows)
	}
}

// item plays one item of a fan-out, and ends the one that began width items before.
func (t *tree) item(i, width int) {
	path := fmt.Sprintf("each[%d]", i)
	t.play(started(path, "", ir.Prompt, 0, i), prompted(path, "总结这个文件，并且说明它在整个项目之中所起的作用"))
	if i >= width {
		t.play(finished(fmt.Sprintf("each[%d]", i-width), engine.OK))
	}
}

func TestFramesAndMemoryAreBounded(t *testing.T) {
	const items, width = 5000, 40
	tree, random := treeOf("Each", "After"), rand.New(rand.NewPCG(1, 2))
	tree.play(fannedOut("each", items)...)
	for i := range items {
		if tree.item(i, width); len(tree.byPath) > width+2 {
			t.Fatalf("it keeps %d nodes at item %d", len(tree.byPath), i)
		}
		if i%20 != 0 {
			continue
		}
		style, height := term.Style{Color: true, Width: 12 + random.IntN(90)}, random.IntN(30)
		rows := tree.draw(style, height, epoch)
		for _, row := range rows {
			if len(rows) > height || term.Width(row) > style.Width {
				t.Fatalf("this is more than %d by %d:\n%s", style.Width, height, strings.Join(rows, "\n"))
			}
		}
	}
}

func BenchmarkItem(b *testing.B) {
	tree := treeOf("Each")
	tree.play(fannedOut("each", 100_000)...)
	for i := 0; b.Loop(); i++ {
		tree.item(i, 48)
	}
}
