package planner_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/lang/expression"
	"skillrun/internal/lang/handle"
	"skillrun/internal/lang/ir"
	"skillrun/planner"
)

// given is an environment in which the arguments, and any step's value, are a text.
func given(text string) expression.Env {
	return func(ref expression.Ref) (any, bool) {
		switch ref.Kind {
		case expression.Inline:
			return "<output " + ref.Name + ">", true
		case expression.Scratch:
			return "<scratch>", true
		}
		return text, true
	}
}

func render(t *testing.T, env expression.Env, templates ...*expression.Template) string {
	t.Helper()
	var texts []string
	for _, template := range templates {
		text, err := template.Render(env)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, text)
	}
	return strings.Join(texts, " ")
}

// commands writes each script with its values, and a ? if it may exit with 1.
func commands(t *testing.T, env expression.Env, commands ...*ir.Command) (written []string) {
	t.Helper()
	for _, command := range commands {
		script, values, err := command.Fill(env)
		if err != nil {
			t.Fatal(err)
		}
		for i, value := range values {
			script = strings.ReplaceAll(script, fmt.Sprintf(`"${__skillrun_%d}"`, i), "<"+value+">")
		}
		if command.Searches {
			script += " ?"
		}
		written = append(written, script)
	}
	return written
}

const (
	hinted = "---\nargument-hint: [a] [b]\n---\n"
	named  = "---\narguments: [issue, base-branch, 文件, spare]\n---\n"
)

func TestArguments(t *testing.T) {
	const arguments = "7 'the main' $1"
	for text, want := range map[string]string{
		`$ARGUMENTS ${ARGUMENTS} $ARGUMENTS[1] $ARGUMENTS[3] $ARGUMENTS_X \$ARGUMENTS`: arguments + " " + arguments + ` the main $ARGUMENTS[3] $ARGUMENTS_X $ARGUMENTS`,
		`$1 \$1 $issue ${HOME} ${SKILLRUN_SCRATCH} {{ x }}`:                            `the main $1 $issue ${HOME} <scratch> {{ x }}`,
		hinted + `$0/$1-x $2 $3 $1st \$1 $99999999999999999999 $issue`:                 `7/the main-x $1 $3 $1st $1 $99999999999999999999 $issue`,
		named + `$issue-$base-branch. $issues $base \$issue $文件的 [$spare] $0`:          `7-the main. $issues $base $issue $1的 [] 7`,
	} {
		if got := render(t, given(arguments), ir.Root(mustCompile(t, text)).Steps[0].Text); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestInlineCommands(t *testing.T) {
	for _, c := range []struct {
		text, want string
		commands   []string
	}{
		{"!`date`, !`pwd`.", "<output 0>, <output 1>.", []string{"date", "pwd"}},
		{"A\n  ```!\n  cd x\n  echo `pwd` !`y`\n  ```\nB", "A\n  <output 0>\nB", []string{"cd x\n  echo `pwd` !`y`"}},
		{"```diff\n!`cat x`\n```", "```diff\n<output 0>\n```", []string{"cat x"}},
		{hinted + "!`ls $0 $5 $ARGUMENTS`", "<output 0>", []string{"ls <a;> <> <a;> <!`b`> <@c>"}},
		{hinted + "!`awk '{print \\$1}' {{ x }}`", "<output 0>", []string{"awk '{print $1}' {{ x }}"}},
		{"!`sh -c 'echo $1'`", "<output 0>", []string{"sh -c 'echo $1'"}},
		{
			"!`ls | grep x` !`grep x | sort` !`cd x && /bin/test -f y` !`[[ -f y ]]` !`git diff --quiet` !`echo find`",
			"<output 0> <output 1> <output 2> <output 3> <output 4> <output 5>",
			[]string{"ls | grep x ?", "grep x | sort", "cd x && /bin/test -f y ?", "[[ -f y ]] ?", "git diff --quiet ?", "echo find"},
		},
		{"$ARGUMENTS", "a; !`b` @c", nil},

		// These only look like commands.
		{text: "Done!`x` and \\!`x`"},
		{text: "The `a !` and `b` rules, or `` !`x` ``"},
		{text: "An open !`span\nand its end`"},
		{text: "````markdown\n!`x`\n```!\ny\n```\n````"},
	} {
		s := ir.Root(mustCompile(t, c.text)).Steps[0]
		if c.want == "" {
			c.want = c.text
		}
		env := given("a; !`b` @c")
		if got := render(t, env, s.Text); got != c.want || s.Agent.Attachments != nil {
			t.Errorf("%s\n got %s\nwant %s", c.text, got, c.want)
		}
		if diff := cmp.Diff(c.commands, commands(t, env, s.Inline...)); diff != "" {
			t.Errorf("%s\n%s", c.text, diff)
		}
	}
}

func TestBareArgumentsOfAnInlineCommandAreWords(t *testing.T) {
	const arguments = `-n 3 "a b" $(c)`
	for _, c := range []struct{ command, arguments, want string }{
		{"git log $ARGUMENTS | head", arguments, "git log <-n> <3> <a b> <$(c)> | head"},
		{"git log ${ARGUMENTS} -- $ARGUMENTS[0]", "", "git log  -- <>"},
		{"for f in $ARGUMENTS; do ls; done", "a b", "for f in <a> <b>; do ls; done"},
		{`echo "$ARGUMENTS" $ARGUMENTS`, "a b", "echo <a b> <a> <b>"},
		{"v=$ARGUMENTS ls --of=$ARGUMENTS $ARGUMENTS/x > $ARGUMENTS", "a b", "v=<a b> ls --of=<a b> <a b>/x > <a b>"},
		{"$ARGUMENTS", "rm x", "<rm x>"},
	} {
		got := commands(t, given(c.arguments), ir.Root(mustCompile(t, "!`"+c.command+"`")).Steps[0].Inline...)
		if got[0] != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.command, got[0], c.want)
		}
	}
}

func TestCommandsBelongToTheTextThatHoldsThem(t *testing.T) {
	root := ir.Root(mustCompile(t, hinted+"!`echo $0 {{ x }}`\n"+
		step("## Name", "run: echo $0 $ARGUMENTS[0]")+
		step("## Group", "until: true", "max: 2")+"!`echo {{ name }} {{ previous }}`\n"+
		step("### Turn")+"{{ '!`no`' }} !`pwd`\n"))
	group := root.Steps[1]
	got := commands(t, given("v"), slices.Concat(root.Inline, []*ir.Command{root.Steps[0].Command}, group.Inline, group.Steps[0].Inline)...)
	if diff := cmp.Diff([]string{"echo <v> {{ x }}", "echo $0 <v>", "echo <v> <v>", "pwd"}, got); diff != "" || !slices.Equal(group.After, []string{"name"}) {
		t.Error(diff, group.After)
	}
}

func TestBrokenCommandOfAPlainSkillFailsItsRun(t *testing.T) {
	command := ir.Root(mustCompile(t, "Say\n!`echo 'open`")).Steps[0].Inline[0]
	if _, _, err := command.Fill(given("")); err == nil || !strings.Contains(err.Error(), "main.md:2: the command `echo 'open` cannot run") {
		t.Errorf("got %v", err)
	}
}

func TestAttachments(t *testing.T) {
	plan := mustCompile(t, hinted+"@pre.md, @$0; not me@example.com, (@x), @ or !`cat @y`\n"+
		step("## Name", "value: 'x'")+
		step("## Group")+"@docs/组.md。 @docs/组.md.\n"+
		step("### Turn")+"@{{ name }}.go? @$ARGUMENTS[0]/a: {{ ' @z' }}\n"+
		step("### Fork", "context: fork")+
		step("### Own", "arguments: other"))
	for i, want := range []string{"pre.md v docs/组.md v.go v/a", "docs/组.md", "pre.md docs/组.md"} {
		if got := render(t, given("v"), ir.Root(plan).Steps[1].Steps[i].Agent.Attachments...); got != want {
			t.Errorf("step %d attaches %q, want %q", i, got, want)
		}
	}
	if got := render(t, given("v"), ir.Root(plan).Text); !strings.HasPrefix(got, "@pre.md, @v;") {
		t.Errorf("the preamble is %q", got)
	}
}

func TestFolders(t *testing.T) {
	const paths = "${CLAUDE_PLUGIN_ROOT} ${CLAUDE_SKILL_DIR} {baseDir} ${CLAUDE_PROJECT_DIR}"
	library := workspace(t, "-- kit/skills/a/SKILL.md --\n"+hinted+paths+" @${CLAUDE_PLUGIN_ROOT}/x.md.\n"+
		"-- kit/agents/deep/b.md --\n"+paths+" $0 $ARGUMENTS[0] !`pwd` {{ x }}\n"+
		"-- .claude/agents/c.md --\n${CLAUDE_PLUGIN_ROOT}\n")
	check := func(want string, templates ...*expression.Template) {
		t.Helper()
		if got := filepath.ToSlash(strings.ReplaceAll(render(t, given("v"), templates...), handle.Unwrap(library).Workspace(), "~")); got != want {
			t.Errorf(" got %s\nwant %s", got, want)
		}
	}
	plan, _ := compileFile(t, library, "kit/skills/a/SKILL.md")
	check("~/kit ~/kit/skills/a ~/kit/skills/a ~ @~/kit/x.md.", ir.Root(plan).Steps[0].Text)
	check("~/kit/x.md", ir.Root(plan).Steps[0].Agent.Attachments...)

	system := func(p *planner.Plan) *expression.Template { return ir.Root(p).Steps[0].Agent.Roles[""].System }
	a, _ := library.Skill("kit/skills/a", nil)
	b, _ := library.Agent("b", a)
	check("~/kit ~/kit/skills/a ~/kit/skills/a ~ $0 v !`pwd` {{ x }}", system(planner.CompileAgent(b, a, library, nil)))
	check("~/kit ~/kit/agents/deep ~/kit/agents/deep ~ $0 v !`pwd` {{ x }}", system(planner.CompileAgent(b, nil, library, nil)))
	c, _ := library.Agent("c", nil)
	check("~/.claude/agents", system(planner.CompileAgent(c, nil, library, nil)))
}
