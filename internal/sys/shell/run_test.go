package shell

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"testing"
)

func run(t *testing.T, c Command) Output {
	t.Helper()
	out, err := Run(t.Context(), c)
	if err != nil {
		t.Fatalf("%s: %v", c.Script, err)
	}
	return out
}

func TestRun(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "made-up")
	for _, test := range []struct {
		Command
		want Output
	}{
		{Command{Script: "echo out; echo err >&2; exit 3"}, Output{Stdout: "out\n", Stderr: "err\n", Code: 3}},
		{Command{Script: "cat", Stdin: "in"}, Output{Stdout: "in"}},
		{Command{Script: "cat; echo $#"}, Output{Stdout: "0\n"}},
		{Command{Script: "true", Stdin: strings.Repeat("unread", 1<<18)}, Output{}},
		{Command{Script: `echo "$A/$GITHUB_TOKEN"`, Env: []string{"A=b"}}, Output{Stdout: "b/\n"}},
		{Command{Script: "env | grep -c __skillrun", Values: []string{"x"}}, Output{Stdout: "0\n", Code: 1}},
		{Command{Script: "printf 1234", MaxOutput: 4}, Output{Stdout: "1234"}},
		{Command{Script: "#" + strings.Repeat("long", 1<<16) + "\necho end"}, Output{Stdout: "end\n"}},
	} {
		if got := run(t, test.Command); got != test.want {
			t.Errorf("%.40s: got %+v, want %+v", test.Script, got, test.want)
		}
	}
}

func TestShellErrorsNameTheLineAndNoTemporaryFile(t *testing.T) {
	needBash(t)
	out := run(t, Command{Script: "true\nno-such-program", Values: []string{"a\nb"}, Env: []string{"LC_ALL=C"}})
	if !strings.HasSuffix(out.Stderr, "line 2: no-such-program: command not found\n") || strings.Contains(out.Stderr, "skillrun") {
		t.Errorf("got %+v", out)
	}
}

func TestLargeValue(t *testing.T) {
	script, _ := compile(`printf %s §`)
	value := strings.Repeat("it's a naïve $line\n", 150_000)
	if out := run(t, Command{Script: script, Values: []string{value}}); out.Stdout != value {
		t.Errorf("got %d bytes and %q, want %d bytes", len(out.Stdout), out.Stderr, len(value))
	}
}

func TestLocaleIsKept(t *testing.T) {
	script, _ := compile(`v=§; echo "${#v} $LC_ALL"`)
	env := []string{"LC_ALL=C.UTF-8"}
	want := run(t, Command{Script: `"$0" -c 'v=é; echo "${#v} $LC_ALL"'`, Env: env}).Stdout
	if got := run(t, Command{Script: script, Values: []string{"é"}, Env: env}).Stdout; got != want || !strings.Contains(got, "UTF") {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCannotStart(t *testing.T) {
	for want, c := range map[string]Command{
		"value 2 holds a NUL": {Values: []string{"a", "b\x00"}},
		"command holds a NUL": {Script: "echo \x00"},
		"cannot start":        {Dir: filepath.Join(t.TempDir(), "gone")},
	} {
		if out, err := Run(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) || out.Code != -1 {
			t.Errorf("got %+v and %v, want %q", out, err, want)
		}
	}
}

func TestTooMuchOutput(t *testing.T) {
	for _, script := range []string{"yes", "printf 'y\ny\ny'", "yes; sleep 600"} {
		out, err := Run(t.Context(), Command{Script: script, MaxOutput: 4})
		if !errors.Is(err, ErrTooMuchOutput) || out.Stdout != "y\ny\n" {
			t.Errorf("%s: got %+v and %v", script, out, err)
		}
	}
}

func TestStderrKeepsItsTail(t *testing.T) {
	out := run(t, Command{Script: "yes | head -n 500000 >&2; echo last >&2"})
	if !strings.HasPrefix(out.Stderr, "…") || !strings.HasSuffix(out.Stderr, "y\nlast\n") || len(out.Stderr) != tailSize+len("…") {
		t.Errorf("got %d bytes", len(out.Stderr))
	}
}

func TestCancelledBeforehand(t *testing.T) {
	cause := errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	if out, err := Run(ctx, Command{Script: "echo ran"}); !errors.Is(err, cause) || out.Stdout != "" {
		t.Errorf("got %+v and %v", out, err)
	}
}
