package git

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os/exec"
)

// A process is a running git whose output is read as it comes.
type process struct {
	cmd  *exec.Cmd
	in   io.WriteCloser
	out  *bufio.Reader
	kill context.CancelFunc
}

func (g runner) start(ctx context.Context, args ...string) (*process, error) {
	killable, kill := context.WithCancel(ctx)
	cmd := g.command(killable, args...)
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		kill()
		return nil, failure(ctx, cmd, err)
	}
	return &process{cmd: cmd, in: in, out: bufio.NewReader(out), kill: kill}, nil
}

// stop ends the process, whatever it is doing, and waits for it.
func (p *process) stop() {
	p.in.Close()
	p.kill()
	_ = p.cmd.Wait() // it reports only the kill, or that it was waited for already
}
