//go:build unix

package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// lifeline makes the FIFO "lifeline" in dir. The channels are closed once a process has opened it for
// writing, and once every such process has gone.
func lifeline(t *testing.T, dir string) (held, dropped chan struct{}) {
	t.Helper()
	path := filepath.Join(dir, "lifeline")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	held, dropped = make(chan struct{}), make(chan struct{})
	go func() {
		defer close(dropped)
		f, err := os.Open(path)
		close(held)
		if err == nil {
			defer f.Close()
			_, err = io.Copy(io.Discard, f)
		}
		if err != nil {
			t.Error(err)
		}
	}()
	return held, dropped
}

func TestCancelEndsTheGroup(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		`trap 'echo tidied; exit' TERM; (exec 3> lifeline; exec sleep 600) & wait`: "tidied\n",
		`trap '' TERM; echo deaf; exec 3> lifeline; sleep 600 & sleep 600`:         "deaf\n",
	} {
		dir, cause := t.TempDir(), errors.New("enough")
		held, dropped := lifeline(t, dir)
		ctx, cancel := context.WithCancelCause(t.Context())
		go func() {
			<-held
			cancel(cause)
		}()
		if out, err := Run(ctx, Command{Script: script, Dir: dir}); !errors.Is(err, cause) || out.Stdout != want {
			t.Errorf("%s: got %+v and %v", script, out, err)
		}
		<-dropped
	}
}

func TestNoChildIsLeftBehind(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, dropped := lifeline(t, dir)
	if out := run(t, Command{Script: "exec 3> lifeline; sleep 600 & echo done", Dir: dir}); out != (Output{Stdout: "done\n"}) {
		t.Errorf("got %+v", out)
	}
	<-dropped
}

func TestNoTerminal(t *testing.T) {
	if out := run(t, Command{Script: "read answer < /dev/tty"}); out.Code == 0 || out.Stderr == "" {
		t.Errorf("got %+v", out)
	}
}

func TestSignalAsExitCode(t *testing.T) {
	if out := run(t, Command{Script: "kill -KILL $$"}); out.Code != 137 {
		t.Errorf("got %+v", out)
	}
}

func TestWithoutBash(t *testing.T) {
	sh, err := exec.LookPath("sh")
	bin := t.TempDir()
	if err = errors.Join(err, os.Symlink(sh, filepath.Join(bin, "sh"))); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", bin)
	script, _ := compile(`printf '%s<%s>' "$0" '§'`)
	for _, value := range awkward {
		if out := run(t, Command{Script: script, Values: []string{value}}); out.Stdout != "sh<"+value+">" {
			t.Errorf("%q: got %+v", value, out)
		}
	}
}
