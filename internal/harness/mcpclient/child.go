package mcpclient

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"skillrun/internal/sys/process"
)

const (
	maxMessage = 16 << 20
	tailSize   = 2 << 10
)

// A child is a running stdio server.
type child struct {
	stdin    io.WriteCloser
	messages io.ReadCloser

	cancel context.CancelFunc
	ended  chan struct{} // closed once its whole process group has ended
	cmd    *exec.Cmd
	log    process.Tail
}

// startChild starts a server that lasts until it is stopped or ctx ends.
func startChild(ctx context.Context, cmd *exec.Cmd) (*child, error) {
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, stdout := io.Pipe()
	messages, filtered := io.Pipe()
	c := &child{stdin: stdin, messages: messages, ended: make(chan struct{}), cmd: cmd, log: process.Tail{Size: tailSize}}
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = stdout, &c.log, process.Grace
	group := process.NewGroup(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	group.Started()
	ctx, c.cancel = context.WithCancel(ctx)
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // exitDetails tells how it ended
		close(exited)
	}()
	go func() { // ends the whole group, however the server itself ends
		select {
		case <-exited:
		case <-ctx.Done():
			stdin.Close() // the protocol's way to ask a server to end
			messages.Close()
			select {
			case <-exited:
			case <-time.After(process.Grace):
			}
		}
		group.End()
		<-exited
		close(c.ended)
		stdout.Close()
	}()
	go func() {
		filtered.CloseWithError(c.filter(filtered, output))
		_, _ = io.Copy(io.Discard, output) // or the server would block as it prints
	}()
	return c, nil
}

// filter passes on the protocol's messages, and logs the banners that many servers print among them.
func (c *child) filter(messages io.Writer, output io.Reader) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		var message struct{ JSONRPC string }
		line, to := bytes.TrimSpace(lines.Bytes()), messages
		if json.Unmarshal(line, &message) != nil || message.JSONRPC == "" {
			to = &c.log
		}
		if _, err := fmt.Fprintf(to, "%s\n", line); err != nil {
			return err
		}
	}
	if lines.Err() != nil {
		return fmt.Errorf("it sent a message above the limit of %d MiB", maxMessage>>20)
	}
	return nil
}

func (c *child) stop() {
	c.cancel()
	<-c.ended
}

// exitDetails returns the exit code and the last output, to append to an error. It is empty while the process runs.
func (c *child) exitDetails() string {
	select {
	case <-c.ended:
	default:
		return ""
	}
	var parts string
	if code := c.cmd.ProcessState.ExitCode(); code > 0 {
		parts = fmt.Sprintf("; it exited with code %d", code)
	}
	if log := strings.TrimSpace(c.log.String()); log != "" {
		parts += "; it last printed:\n" + log
	}
	return parts
}
