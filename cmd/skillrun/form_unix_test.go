//go:build unix

package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// reply types some keys, and waits until the terminal shows a text.
func (c *terminal) reply(keys, shown string) {
	c.Helper()
	c.press(keys)
	c.await(regexp.QuoteMeta(shown))
}

func (r *rig) wantFile(name, want string) {
	r.Helper()
	got, err := os.ReadFile(filepath.Join(r.dir, name))
	if r.check(err); string(got) != want {
		r.Errorf("%s holds\n%q\nand not\n%q", name, got, want)
	}
}

func TestTheFormWritesANewAgent(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	c := r.terminal("skillrun agents new")
	c.await("Name of the new agent")
	c.reply("a/b\r", "cannot name an agent")
	c.reply("\x15审查员\r", "┃ Description")
	c.reply("审查: #1\r", "┃ Prompt")
	c.reply("第一行\n第二行\r", "┃ Tools")
	c.reply("Bash(git\r", "cannot read these tools")
	c.reply(" *)\r", "┃ Model")
	c.reply("\r", "┃ Profile")
	c.reply("\r", "┃ Most turns")
	c.reply("7\r", "Created .skillrun/agents/审查员.md")
	c.exits(0)
	r.wantFile(".skillrun/agents/审查员.md", "---\nname: 审查员\ndescription: \"审查: #1\"\ntools: Bash(git *)\nmaxTurns: 7\n---\n第一行\n第二行\n")
}

func TestTheFormKeepsWhatIsNotTouched(t *testing.T) {
	t.Parallel()
	const name, content = ".claude/agents/a.md", "---\ndescription: >\n  Folded\n  text\ntools: [Read,Grep] # few\n---\n\n一\n\tindented\nend\n"
	r := newRig(t, "-- "+name+" --\n"+content)

	c := r.terminal("skillrun agents edit a")
	c.await("┃ Name")
	c.reply("typed", "typed")
	c.reply("\x03", "nothing was changed")
	c.exits(130)
	c = r.terminal("skillrun agents remove a")
	c.await("Remove a from")
	c.reply("\r", "nothing was changed")
	c.exits(1)
	r.wantFile(name, content)

	c = r.terminal("skillrun agents edit a")
	c.await("┃ Name")
	c.reply("\r", "┃ Description")
	c.reply("\r", "┃ Prompt")
	c.reply("了\r", "┃ Tools")
	c.reply("\r", "┃ Model")
	c.reply("\r", "┃ Profile")
	c.reply("\r", "┃ Most turns")
	c.reply("\r", "Changed prompt in")
	c.exits(0)
	r.wantFile(name, strings.Replace(content, "end", "end了", 1))

	c = r.terminal("skillrun agents edit a --model opus")
	c.await("Changed model in")
	c = r.terminal("skillrun agents remove a")
	c.await("Remove a from")
	c.reply("y", "Removed "+name)
}
