//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A console is an 80×24 terminal with one program in it.
type console struct {
	*rig
	cmd      *exec.Cmd
	keyboard *os.File
	screen   *vt.Emulator
	output   chan []byte
}

func (r *rig) console(cmd *exec.Cmd) *console {
	cmd.Env = append(cmd.Env, "TERM=xterm-256color", "LANG=C.UTF-8")
	keyboard, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	r.check(err)
	c := &console{r, cmd, keyboard, vt.NewEmulator(80, 24), make(chan []byte, 1024)}
	go func() { _, _ = io.Copy(keyboard, c.screen) }() // the terminal's answers to queries
	go func() {
		defer close(c.output)
		for {
			chunk := make([]byte, 4096)
			n, err := keyboard.Read(chunk)
			if c.output <- chunk[:n]; err != nil {
				return
			}
		}
	}()
	r.Cleanup(func() {
		_ = cmd.Wait() // the test's context has ended it
		_ = c.screen.InputPipe().(io.Closer).Close()
		keyboard.Close()
	})
	return c
}

// press types some keys, and waits until the screen shows a text.
func (c *console) press(keys, shown string) {
	c.Helper()
	_, err := c.keyboard.WriteString(keys)
	c.check(err)
	for patience := time.After(time.Minute); !strings.Contains(c.screen.String(), shown); {
		select {
		case chunk, open := <-c.output:
			if _, _ = c.screen.Write(chunk); open {
				continue
			}
		case <-patience:
		}
		c.Fatalf("the screen never showed %q:\n%s", shown, c.screen)
	}
}

func (c *console) wantExit(code int) {
	c.Helper()
	for range c.output {
	}
	if err := c.cmd.Wait(); c.cmd.ProcessState.ExitCode() != code {
		c.Fatalf("want exit code %d, got %v", code, err)
	}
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
	c := r.console(r.command("agents", "new"))
	c.press("", "Name of the new agent")
	c.press("a/b\r", "cannot name an agent")
	c.press("\x15审查员\r", "┃ Description")
	c.press("审查: #1\r", "┃ Prompt")
	c.press("第一行\n第二行\r", "┃ Tools")
	c.press("Bash(git\r", "cannot read these tools")
	c.press(" *)\r", "┃ Model")
	c.press("\r", "┃ Profile")
	c.press("\r", "┃ Most turns")
	c.press("7\r", "Created .skillrun/agents/审查员.md")
	c.wantExit(0)
	r.wantFile(".skillrun/agents/审查员.md", "---\nname: 审查员\ndescription: \"审查: #1\"\ntools: Bash(git *)\nmaxTurns: 7\n---\n第一行\n第二行\n")
}

func TestTheFormKeepsWhatIsNotTouched(t *testing.T) {
	t.Parallel()
	const name, content = ".claude/agents/a.md", "---\ndescription: >\n  Folded\n  text\ntools: [Read,Grep] # few\n---\n\n一\n\tindented\nend\n"
	r := newRig(t, "-- "+name+" --\n"+content)

	c := r.console(r.command("agents", "edit", "a"))
	c.press("", "┃ Name")
	c.press("typed", "typed")
	c.press("\x03", "nothing was changed")
	c.wantExit(130)
	c = r.console(r.command("agents", "remove", "a"))
	c.press("", "Remove a from")
	c.press("\r", "nothing was changed")
	c.wantExit(1)
	r.wantFile(name, content)

	c = r.console(r.command("agents", "edit", "a"))
	c.press("", "┃ Name")
	c.press("\r", "┃ Description")
	c.press("\r", "┃ Prompt")
	c.press("了\r", "┃ Tools")
	c.press("\r", "┃ Model")
	c.press("\r", "┃ Profile")
	c.press("\r", "┃ Most turns")
	c.press("\r", "Changed prompt in")
	c.wantExit(0)
	r.wantFile(name, strings.Replace(content, "end", "end了", 1))

	c = r.console(r.command("agents", "edit", "a", "--model", "opus"))
	c.press("", "Changed model in")
	c = r.console(r.command("agents", "remove", "a"))
	c.press("", "Remove a from")
	c.press("y", "Removed "+name)
}
