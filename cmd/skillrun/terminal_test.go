//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// A terminal is an emulated terminal of 80 by 24 in which a shell runs the real program,
// and then reads a line as the next command would.
type terminal struct {
	*rig
	pty     *os.File
	changed chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	raw      strings.Builder
}

// terminal runs a line of shell in which skillrun comes first.
func (r *rig) terminal(line string, env ...string) *terminal {
	cmd := exec.CommandContext(r.Context(), "sh", "-c",
		`sh -c 'echo $$ >"$HOME/pid"; exec "$@"' - `+line+`; echo "exit $?"; read -r next; echo "next [$next]"`)
	cmd.Dir, cmd.Env = r.dir, append(append(r.command().Env, "TERM=xterm-256color"), env...)
	c := &terminal{rig: r, changed: make(chan struct{}, 1), emulator: vt.NewEmulator(80, 24)}
	var err error
	c.pty, err = pty.StartWithSize(cmd, &pty.Winsize{Cols: 80, Rows: 24})
	r.check(err)
	r.Cleanup(func() {
		c.pty.Close()
		_ = cmd.Wait() // the test's context has killed it
	})
	go func() { _, _ = io.Copy(c.pty, c.emulator) }() // its replies to queries
	go func() { _, _ = io.Copy(c, c.pty) }()
	return c
}

func (c *terminal) Write(output []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	select {
	case c.changed <- struct{}{}:
	default:
	}
	c.raw.Write(output)
	return c.emulator.Write(output)
}

// text is the scrollback and the screen.
func (c *terminal) text() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	var lines []string
	for _, line := range c.emulator.Scrollback().Lines() {
		lines = append(lines, line.String())
	}
	lines = append(lines, c.emulator.String())
	return regexp.MustCompile(`(?m) +$`).ReplaceAllString(strings.Join(lines, "\n"), "")
}

func (c *terminal) written() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.raw.String()
}

// await returns once the text matches a pattern.
func (c *terminal) await(pattern string) {
	c.Helper()
	for givenUp := time.After(time.Minute); !regexp.MustCompile("(?m)" + pattern).MatchString(c.text()); {
		select {
		case <-c.changed:
		case <-givenUp:
			c.Fatalf("the terminal never showed %s, but:\n%s", pattern, c.text())
		}
	}
}

func (c *terminal) shows(count int, pattern string) {
	c.Helper()
	if text := c.text(); len(regexp.MustCompile("(?m)"+pattern).FindAllString(text, -1)) != count {
		c.Errorf("the terminal does not show %s %d times:\n%s", pattern, count, text)
	}
}

func (c *terminal) press(keys string) {
	_, err := c.pty.WriteString(keys)
	c.check(err)
}

func (c *terminal) resize(width, height uint16) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.emulator.Resize(int(width), int(height))
	c.check(pty.Setsize(c.pty, &pty.Winsize{Cols: width, Rows: height}))
}

func (c *terminal) signal(signal syscall.Signal) {
	text, err := os.ReadFile(filepath.Join(c.home, "pid"))
	c.check(err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	c.check(err)
	c.check(syscall.Kill(pid, signal))
}

// exits wants an exit code, and a terminal that is as it was: it edits lines, shows its
// cursor, and has nothing of the frame on it and no reply waiting in it.
func (c *terminal) exits(code int) {
	c.Helper()
	c.await(`^exit \d+$`)
	c.press("lx\x7fs\r")
	c.await(`^next \[`)
	c.shows(1, `^exit `+strconv.Itoa(code)+`\n.*\nnext \[ls\]$`)
	c.shows(0, `ctrl\+c`)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.emulator.CursorHidden() {
		c.Error("the cursor is still hidden")
	}
}
