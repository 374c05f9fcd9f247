package mcp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillrun/internal/secret"
)

// handshakeVersion is the last version of the protocol that opens with "initialize".
const handshakeVersion = "2025-11-25"

// A connection leads to one server.
type connection struct {
	server      Server
	workspace   string
	alive       context.Context
	callTimeout time.Duration

	session *sdk.ClientSession
	process *child   // of a stdio server
	private []string // pairs of a text that errors must not show, and what stands for it
}

func (c *connection) open() error {
	s, err := c.expanded()
	if err != nil {
		return err
	}
	if s.Type != stdio {
		return c.dial(s)
	}
	// Some servers exit on any other first message, so the newer opening is only for one that refuses this.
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
		cmd.Dir = filepath.Join(c.workspace, s.Dir)
	}
	cmd.Env = append(secret.Environ(), "CLAUDE_PROJECT_DIR="+c.workspace)
	if s.Root != "" {
		cmd.Env = append(cmd.Env, "CLAUDE_PLUGIN_ROOT="+s.Root)
	}
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	c.process, err = startChild(c.alive, cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return fmt.Errorf("%s is not on the PATH; install it, and put its arguments in \"args\"", s.Command)
	}
	if err != nil {
		return err
	}
	return c.connect(&sdk.IOTransport{Reader: c.process.messages, Writer: c.process.stdin}, version)
}

func (c *connection) dial(s Server) error {
	u, err := url.Parse(s.URL)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("its url is not an http:// or https:// address")
	}
	if u.RawQuery != "" {
		c.private = append(c.private, "?"+u.RawQuery, "")
	}
	client := &http.Client{Transport: origin{u, s.Headers}}
	if s.Type == sse {
		return c.connect(&sdk.SSEClientTransport{Endpoint: s.URL, HTTPClient: client}, handshakeVersion)
	}
	return c.connect(&sdk.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, DisableStandaloneSSE: true}, "")
}

func (c *connection) connect(transport sdk.Transport, version string) (err error) {
	// With no capabilities a server cannot ask for roots, which would replace the folders in its arguments.
	client := sdk.NewClient(&sdk.Implementation{Name: "skillrun", Version: "1"}, &sdk.ClientOptions{Capabilities: &sdk.ClientCapabilities{}})
	c.session, err = client.Connect(c.alive, transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	return err
}

func (c *connection) close() {
	if c.process != nil {
		c.process.stop()
	}
	if c.session != nil {
		_ = c.session.Close() // nothing more is wanted of the server
	}
}

// expanded returns the definition with its variables replaced.
func (c *connection) expanded() (Server, error) {
	s := c.server
	getenv := func(name string) string {
		switch {
		case name == "CLAUDE_PLUGIN_ROOT":
			return s.Root
		case name == "CLAUDE_PROJECT_DIR", name == "workspaceFolder":
			return c.workspace
		case s.Project && secret.IsKey(name):
			return ""
		}
		value := os.Getenv(name)
		if len(value) >= 8 && !filepath.IsAbs(value) {
			c.private = append(c.private, value, "${"+name+"}")
		}
		return value
	}
	var missing []string
	expand := func(text string) string {
		text, name := secret.Expand(text, getenv)
		if name != "" {
			missing = append(missing, name)
		}
		return text
	}
	s.Command, s.Dir, s.URL = expand(s.Command), expand(s.Dir), expand(s.URL)
	s.Args, s.Env, s.Headers = slices.Clone(s.Args), maps.Clone(s.Env), maps.Clone(s.Headers)
	for i, arg := range s.Args {
		s.Args[i] = expand(arg)
	}
	for _, pairs := range []map[string]string{s.Env, s.Headers} {
		for name, value := range pairs {
			pairs[name] = expand(value)
		}
	}
	slices.Sort(missing)
	if i := slices.IndexFunc(missing, secret.IsKey); i >= 0 && s.Project {
		return s, fmt.Errorf("it asks for %s, and a project's files never get a model or forge key; if you trust it, copy its definition to mcp_servers in your own settings", missing[i])
	}
	if len(missing) > 0 {
		return s, fmt.Errorf("set %s in the environment", strings.Join(slices.Compact(missing), " and "))
	}
	return s, nil
}

// explain adds what an ended process left to an error, and takes out the values of variables.
func (c *connection) explain(err error) error {
	text := err.Error()
	if c.process != nil {
		text += c.process.lastWords()
	}
	return errors.New(bound(strings.NewReplacer(c.private...).Replace(text), maxOutput))
}

// An origin sends a definition's headers to its server, and nothing at all to another.
type origin struct {
	url     *url.URL
	headers map[string]string
}

func (o origin) RoundTrip(request *http.Request) (*http.Response, error) {
	if to := request.URL; !strings.EqualFold(to.Host, o.url.Host) || to.Scheme != o.url.Scheme && to.Scheme != "https" {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, fmt.Errorf("it points to %s://%s; if that is right, write it in the url", to.Scheme, to.Host)
	}
	request = request.Clone(request.Context())
	for name, value := range o.headers {
		request.Header.Set(name, strings.TrimSpace(value))
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized {
		response.Body.Close()
		return nil, errors.New(`it answers 401 Unauthorized; give it a valid token in "headers", as there is no signing in with a browser`)
	}
	return response, err
}
