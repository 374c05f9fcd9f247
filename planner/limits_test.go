package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"skillrun/internal/lang/ir"
	"skillrun/internal/lang/shape"
)

// numbered repeats a text, in which %[1]d counts from 1 and %[2]d is one less.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

func nested(n int, inner string) string {
	return strings.Repeat("[", n) + inner + strings.Repeat("]", n)
}

// calling returns n skills, each of which but the last calls the next one some times.
func calling(n, times int, last string) string {
	var text strings.Builder
	for i := 1; i < n; i++ {
		text.WriteString(numbered(times, step("## Call %[1]d", fmt.Sprintf("skill: ./s%d.md", i))))
		fmt.Fprintf(&text, "-- s%d.md --\n", i)
	}
	return text.String() + last
}

func TestLimits(t *testing.T) {
	one := step("## One", "value: 1")
	for _, c := range []struct {
		limit   int
		skill   func(n int) string
		message string
	}{
		{1000, func(n int) string { return numbered(n, step("## S%[1]d", "value: 1")) }, "at most 1,000 steps"},
		{8, func(n int) string { return calling(n, 1, one) }, "nested at most 8 deep"},
		{2 << 20, func(n int) string { return strings.Repeat("x", n-1) }, "2 MiB"},
		{200, func(n int) string { return "---\ninputs:\n" + numbered(n, "  i%[1]d: 1\n") + "---\n" + one }, "at most 200 inputs"},
		{1000, func(n int) string { return step("## S", "output:\n"+numbered(n, "  f%[1]d: int\n")) }, "at most 1,000 fields"},
		{32, func(n int) string { return step("## S", "output: "+nested(n, "int")) }, "nested at most 32 deep"},
		{32, func(n int) string { return "---\ninputs:\n  a: " + nested(n, "1") + "\n---\n" + one }, "nested at most 32 deep"},
		{32, func(n int) string {
			return step("## S", "uses: notes.echo", "with: {title: t, extra: "+nested(n, "1")+"}")
		}, "nested at most 32 deep"},
		{200, func(n int) string { return numbered(n, "!`echo %[1]d` ") }, "at most 200 commands"},
		{200, func(n int) string { return step("## S", "tools: "+numbered(n, "Bash(x%[1]d), ")) }, "at most 200 tools"},
		{200, func(n int) string { return numbered(n, "@f%[1]d ") }, "at most 200 paths"},
		{20_000, func(n int) string { return step("## S") + strings.Repeat("{{1}}", n) }, "at most 20,000 expressions"},
		{20_000, func(n int) string { return "---\ninputs:\n  a: [" + strings.Repeat("a,", n-2) + "]\n---\n" + one }, "at most 20,000 expressions"},
		{256 << 10, func(n int) string { // compiled twice, for the type of previous, and counted once
			return step("## S", `until: previous != ""`, "max: 2") + `{{ "` + strings.Repeat("x", n-len(`previous != """"`)) + `" }}`
		}, "at most 256 KiB"},
		{50_000, func(n int) string {
			return step("## A", "value: 1") + step("## B", "value: 1"+strings.Repeat("\n", n-2))
		}, "at most 50,000 lines"},
		{5000, func(n int) string {
			return step("## X", "output:\n"+numbered(1000, "  f%[1]d: int\n")) + step("## S") + strings.Repeat("{{x}}", n)
		}, "at most 5,000,000 fields"},
		{50_000, func(n int) string { return "---\nname: a" + strings.Repeat("\n", n) + "---\n" + one }, "at most 50,000 lines"},
		{32 << 10, func(n int) string {
			return "---\nallowed-tools: Bash(" + strings.Repeat("x", n-len(" Bash()\n")) + ")\n---\n" + one
		}, "at most 32 KiB"},
	} {
		if _, problems := compile(t, c.skill(c.limit)); problems != nil {
			t.Errorf("%s, at the limit: %.300v", c.message, problems)
		}
		if _, problems := compile(t, c.skill(c.limit+1)); len(problems) != 1 || !strings.Contains(problems[0].Message, c.message) {
			t.Errorf("%s, past the limit: %.300v", c.message, problems)
		}
	}
}

// The skills of the next tests would never finish if the work doubled with each step, level or call.

func TestTypesThatDouble(t *testing.T) {
	plan := mustCompile(t, step("## A0", "value: 1")+step("## B0", "value: 1.5")+numbered(60,
		step("## A%[1]d", "value: {l: a%[2]d, r: a%[2]d}")+step("## B%[1]d", "value: {l: b%[2]d, r: true ? a%[2]d : b%[2]d}")))
	for _, s := range ir.Root(plan).Steps {
		if _, err := shape.Normalize(s.Type.Empty()); err != nil {
			t.Fatal(s.ID, err)
		}
	}
}

func TestPreviousAtEveryLevel(t *testing.T) {
	var text strings.Builder
	for level := 1; level <= 6; level++ {
		text.WriteString(step(fmt.Sprint(strings.Repeat("#", level), " L", level), "for: x in 1..2", "when: previous != nil", "until: previous != nil", "max: 2"))
	}
	plan := mustCompile(t, text.String()+strings.Repeat("{{ previous }} !`pwd` ", 100))
	for s := range ir.Root(plan).Steps[0].All() {
		if !s.For.Chained {
			t.Errorf("%s is not chained", s.ID)
		}
	}
}

func TestSkillsThatCallEachOtherManyTimes(t *testing.T) {
	// Past some number of steps the inputs are no longer followed, and what may write counts as a writer.
	idle := step("## Idle", "when: false", "run: make")
	for times, writes := range map[int]bool{2: false, 100: true} {
		if got := ir.Root(mustCompile(t, calling(8, times, idle))).Writes(nil); (got != "") != writes {
			t.Errorf("with %d calls at each level: %q", times, got)
		}
	}
}

func TestCheckingEvaluatesNothing(t *testing.T) {
	mustCompile(t, step("## Group")+"@{{ let l = 1..99999; count(l, any(l, # < 0)) }}\n"+numbered(200, step("### S%[1]d", "arguments: x")))
}

func TestCheckingStopsAfterManyProblems(t *testing.T) {
	_, problems := compile(t, step("## S")+strings.Repeat("{{ x }}", 10_000))
	if len(problems) != 101 || !strings.Contains(problems.Error(), "checking stops after 100 problems") {
		t.Errorf("got %d problems", len(problems))
	}
}
