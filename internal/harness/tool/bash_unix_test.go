//go:build unix

package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"skillrun/internal/sys/shell"
)

func bashCall(command string) string { return fmt.Sprintf(`Bash {"command": %q}`, command) }

func TestBash(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "made up")
	caller := gated(t, workspace(t, folder(t, map[string]string{"f": "text"})).Files(""), "Bash", "")
	caller.Env = []string{"GIVEN=given"}
	expectAs(t, caller, [][2]string{
		{bashCall("echo 1; echo 2 >&2; cat f; exit 3"), "1\n2\ntext\n(Exit code 3.)"},
		{bashCall("cat; echo $GIVEN$OPENAI_API_KEY"), "given\n(Exit code 0.)"},
		{bashCall(" "), "error: command is empty⋯"},
		{bashCall(`printf 'a\0b'`), "(3 bytes of binary output⋯"},
		{bashCall("printf %50000s x"), strings.Repeat(" ", 49999) + "x\n(Exit code 0.)"},
		{bashCall("echo a; printf %9000s x"), "a\n" + strings.Repeat(" ", 8999) + "x\n(Exit code 0.)"},
		{bashCall("printf %90000s x"), "⋯bytes are left out⋯x\n(Exit code 0.)"},
		{bashCall(`printf %50000s | LC_ALL=C tr ' ' '\347'`), "⋯more bytes]\n(Exit code 0.)"},
		{bashCall("seq 2000000; exit 1"), "1\n2\n⋯\n(⋯ bytes are left out⋯\n2000000\n(Exit code 1.)"},
		{`Bash {"command": "sleep 600 & sleep 600", "timeout": 50}`, "(Failed: the command was ended after 50 ms⋯"},
	})
}

func TestEndlessOutputIsEnded(t *testing.T) {
	var cause error
	printed, block := headAndTail{cancel: func(err error) { cause = err }}, []byte(strings.Repeat("y\n", 32<<10))
	for cause == nil {
		_, _ = printed.Write(block)
	}
	if printed.total <= maxCommandOutput || cap(printed.tail) > 1<<20 || len(printed.String()) > maxOutput {
		t.Errorf("ended at %d bytes, holding %d", printed.total, cap(printed.tail))
	}
}

func TestBashAsksFirst(t *testing.T) {
	dir := t.TempDir()
	caller := gated(t, workspace(t, dir).Files(""), "Bash(echo *)", "")
	expectAs(t, caller, [][2]string{
		{bashCall("echo a > x"), "error: Bash(echo a > x) is not permitted: ⋯a redirection writes to x⋯"},
		{bashCall(`echo a > "$SKILLRUN_SCRATCH/x"`), "(Exit code 0.)"},
		{readCall(filepath.Join(caller.Scratch, "x")), "     1\ta"},
	})
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("the workspace holds %v", left)
	}
}

func TestReadonlyBash(t *testing.T) {
	if out, _ := shell.Run(t.Context(), shell.Command{Script: ": > x", Dir: t.TempDir(), Readonly: true}); out.Code == 0 {
		t.Skip("this system takes a read-only command at its word")
	}
	w := workspace(t, t.TempDir())
	expectAs(t, gated(t, w.Files("HEAD"), "Bash", ""), [][2]string{{bashCall("echo a > x"), "⋯(Exit code 1.)"}})
	caller := gated(t, w.Files(""), "Bash", "")
	caller.Readonly = true
	expectAs(t, caller, [][2]string{
		{bashCall("echo a > x"), "⋯(Exit code 1.)"},
		{bashCall(`echo a > "$SKILLRUN_SCRATCH/x"`), "(Exit code 0.)"},
	})
}
