package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillrun/internal/sys/secret"
)

// handshakeVersion is the last version of the protocol that opens with "initialize".
const handshakeVersion = "2025-11-25"

// A connection is the session with one server.
type connection struct {
	pool   *Pool
	server Server // as it was written
	ctx    context.Context

	session    *sdk.ClientSession
	process    *child   // of a stdio server
	redactions []string // pairs of a text that errors must not show and its replacement

	started chan struct{} // closed once tools or err is set
	tools   []Tool
	err     error
}

// run starts the server, and ends it when the pool closes.
func (c *connection) run() {
	// An event stream lasts as long as the context that opened it, so this one cannot have a deadline.
	ctx, cancel := context.WithCancelCause(c.pool.ctx)
	defer cancel(nil)
	c.ctx = ctx
	timer := time.AfterFunc(c.pool.startTimeout, func() { cancel(fmt.Errorf("it did not answer within %v", c.pool.startTimeout)) })
	err := c.open()
	if err == nil {
		c.tools, err = c.listTools()
	}
	timer.Stop()
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		cancel(err)
		c.close() // now, so that the error can say how the process ended
		c.tools, c.err = nil, fmt.Errorf("cannot start the MCP server %q (%s): %w", c.server.Name, c.server, c.explain(err))
	}
	close(c.started)
	<-ctx.Done()
	c.close()
}

func (c *connection) open() error {
	s, err := c.expanded()
	if err != nil {
		return err
	}
	if s.Type != stdio {
		return c.dial(s)
	}
	// Some servers exit on any other first message, so the newer handshake is only for a server that refuses this one.
	err = c.launch(s, handshakeVersion)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused {
		c.close()
		err = c.launch(s, "")
	}
	return err
}

func (c *connection) launch(s Server, version string) (err error) {
	cmd := exec.Command(s.Command, s.Args...)
	cmd.Dir = s.Dir
	if !filepath.IsAbs(s.Dir) {
		cmd.Dir = filepath.Join(c.pool.workspace, s.Dir)
	}
	cmd.Env, _ = secret.Filter{Keys: c.pool.keys}.Environ()
	cmd.Env = append(cmd.Env, "CLAUDE_PROJECT_DIR="+c.pool.workspace)
	if s.Root != "" {
		cmd.Env = append(cmd.Env, "CLAUDE_PLUGIN_ROOT="+s.Root)
	}
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	c.process, err = startChild(c.ctx, cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%s is not on the PATH; install it, and put its arguments in \"args\"", s.Command)
	}
	if err != nil {
		return err
	}
	return c.connect(&sdk.IOTransport{Reader: c.process.messages, Writer: c.process.stdin}, version)
}

func (c *connection) connect(transport sdk.Transport, version string) (err error) {
	// With no capabilities a server cannot ask for roots, which would replace the folders in its arguments.
	client := sdk.NewClient(&sdk.Implementation{Name: "skillrun", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	c.session, err = client.Connect(c.ctx, transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	return err
}

func (c *connection) close() {
	if c.process != nil {
		c.process.stop()
	}
	if c.session != nil {
		_ = c.session.Close() // an error no longer matters
	}
}

// explain adds the exit code and last output of an ended process to an error, and takes out the values of variables.
func (c *connection) explain(err error) error {
	text := err.Error()
	if c.process != nil {
		text += c.process.exitDetails()
	}
	return errors.New(truncate(strings.NewReplacer(c.redactions...).Replace(text), maxOutput))
}
