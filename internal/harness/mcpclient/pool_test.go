package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func newPool(t *testing.T) *Pool {
	p := NewPool(t.TempDir(), nil)
	t.Cleanup(p.Close)
	return p
}

func call(ctx context.Context, p *Pool, s Server, name, text string) (string, error) {
	tools, err := p.Tools(ctx, s)
	if err != nil {
		return "", err
	}
	args, _ := json.Marshal(map[string]string{"text": text})
	return tools[slices.IndexFunc(tools, func(t Tool) bool { return t.Name == s.Prefix()+name })].Call(ctx, args)
}

func mustCall(t *testing.T, p *Pool, s Server, name, text string) string {
	t.Helper()
	out, err := call(t.Context(), p, s, name, text)
	if err != nil {
		t.Error(err)
	}
	return out
}

// web serves the fake on loopback, to those who send its token.
func web(t *testing.T, kind string, waiting chan struct{}) Server {
	server := fake(waiting)
	get := func(*http.Request) *sdk.Server { return server }
	handlers := map[string]http.Handler{streamable: sdk.NewStreamableHTTPHandler(get, nil), sse: sdk.NewSSEHandler(get, nil)}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer made-up-token" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handlers[kind].ServeHTTP(w, r)
	}))
	t.Cleanup(listener.Close)
	t.Setenv("FAKE_PASS", "made-up-token")
	return Server{Name: "fake", Type: kind, URL: listener.URL, Headers: map[string]string{"Authorization": "Bearer ${FAKE_PASS}"}}
}

func TestTransports(t *testing.T) {
	for _, s := range []Server{self(t, "serve"), self(t, "modern"), web(t, streamable, nil), web(t, sse, nil)} {
		t.Run(s.Type, func(t *testing.T) {
			p := newPool(t)
			tools, err := p.Tools(t.Context(), s)
			if err != nil {
				t.Fatal(err)
			}
			var names []string
			for _, tool := range tools {
				names = append(names, strings.TrimPrefix(tool.Name, "mcp__fake__"))
				equal(t, tool.ReadOnly, tool.Name == "mcp__fake__echo")
				equal(t, string(tool.Parameters), `{"properties":{},"type":"object"}`)
			}
			equal(t, names, []string{"echo", "env_get", "exit", "fail", "pid", "spawn", "wait"})
			equal(t, mustCall(t, p, s, "echo", "a\nb"), "a\nb")
			equal(t, mustCall(t, p, s, "echo", ""), "(no output)")
			equal(t, mustCall(t, p, s, "echo", strings.Repeat("文", 100000)), strings.Repeat("文", maxOutput/3)+"\n[cut after 65536 of 300000 bytes]")
			_, err = call(t.Context(), p, s, "fail", "no such row")
			wantError(t, err, "no such row")
			_, err = tools[0].Call(t.Context(), []byte(`{"text": `))
			wantError(t, err, "not a JSON object")

			p.Close()
			_, err = tools[0].Call(t.Context(), nil)
			wantError(t, err, errClosed.Error())
			_, err = p.Tools(t.Context(), s)
			wantError(t, err, errClosed.Error())
		})
	}
}

func TestStartsOnce(t *testing.T) {
	p, s := newPool(t), self(t, "serve")
	pids := make([]string, 20)
	var callers sync.WaitGroup
	for i := range pids {
		callers.Go(func() { pids[i] = mustCall(t, p, s, "pid", "") })
	}
	callers.Wait()
	equal(t, len(slices.Compact(pids)), 1)
}

func TestKeys(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "made-up")
	t.Setenv("COLOUR", "red")
	p, s := newPool(t), self(t, "serve")
	s.Project, s.Root, s.Env["GIVEN"] = true, "root", "${COLOUR} ${GITHUB_TOKEN:-none} ${CLAUDE_PLUGIN_ROOT}"
	equal(t, mustCall(t, p, s, "env_get", "GIVEN"), "red none root")
	equal(t, mustCall(t, p, s, "env_get", "GITHUB_TOKEN"), "(no output)")

	s.Env["GIVEN"] = "${GITHUB_TOKEN}"
	_, err := p.Tools(t.Context(), s)
	wantError(t, err, "it asks for GITHUB_TOKEN")

	s.Project = false
	equal(t, mustCall(t, p, s, "env_get", "GIVEN"), "made-up")
	equal(t, mustCall(t, p, s, "env_get", "GITHUB_TOKEN"), "(no output)")
}

func TestStartErrors(t *testing.T) {
	t.Setenv("DB", "made-up-address")
	crash, anonymous := self(t, "crash"), web(t, streamable, nil)
	crash.Env["DATABASE"], anonymous.Headers, anonymous.URL = "${DB}", nil, anonymous.URL+"/made-up-key-in-the-path?key=made-up"
	moved := httptest.NewServer(http.RedirectHandler(web(t, streamable, nil).URL, http.StatusTemporaryRedirect))
	defer moved.Close()
	for want, s := range map[string]Server{
		"exited with code 3":   crash,
		"no database at ${DB}": crash,
		"401 Unauthorized":     anonymous,
		"redirect":             {Type: streamable, URL: moved.URL, Headers: map[string]string{"Authorization": "Bearer ${FAKE_PASS}"}},
		"not an http://":       {Type: sse, URL: "nowhere"},
		"is not on the PATH":   {Type: stdio, Command: "no such program"},
		"set NOT_SET_ANYWHERE": {Type: stdio, Command: "${NOT_SET_ANYWHERE}"},
	} {
		_, err := newPool(t).Tools(t.Context(), s)
		wantError(t, err, "cannot start the MCP server", want)
	}
}

func TestTimeouts(t *testing.T) {
	p := newPool(t)
	p.callTimeout = time.Millisecond
	_, err := call(t.Context(), p, self(t, "serve"), "wait", "")
	wantError(t, err, "did not answer within 1ms")

	p.startTimeout = 2 * time.Millisecond
	_, err = p.Tools(t.Context(), self(t, "mute"))
	wantError(t, err, "did not answer within 2ms")
}

func TestCancelledCallLeavesTheServer(t *testing.T) {
	waiting, stopped := make(chan struct{}), errors.New("stopped")
	s := web(t, streamable, waiting)
	p := newPool(t)
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		<-waiting
		cancel(stopped)
	}()
	if _, err := call(ctx, p, s, "wait", ""); !errors.Is(err, stopped) {
		t.Errorf("error %v", err)
	}
	<-waiting
	equal(t, mustCall(t, p, s, "echo", "still here"), "still here")
}

func TestExitDuringCall(t *testing.T) {
	_, err := call(t.Context(), newPool(t), self(t, "serve"), "exit", "out of memory")
	wantError(t, err, "exited with code 4", "out of memory")
}

func TestCloseEndsTheGroup(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	p := newPool(t)
	if out := mustCall(t, p, self(t, "serve"), "spawn", listener.Addr().String()); out != "<nil>" {
		t.Fatal(out)
	}
	child, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	p.Close()
	_ = child.SetDeadline(time.Now().Add(time.Minute))
	_, err = io.ReadAll(child)
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		t.Error("the server's child lives on")
	}
}

func TestRender(t *testing.T) {
	equal(t, render(&sdk.CallToolResult{StructuredContent: map[string]int{"n": 1}, Content: []sdk.Content{
		&sdk.ImageContent{MIMEType: "image/png", Data: []byte("abc")},
		&sdk.ResourceLink{Name: "notes", URI: "file:///n"},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "a:b", Text: "text"}},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "a:c", Blob: []byte{0}}},
	}}), `[an image (image/png, 3 bytes), which cannot be shown here]
[a link to the resource "notes" at file:///n]
[the resource a:b]
text
[the resource a:c (binary, 1 bytes), which cannot be shown here]
{"n":1}`)
}
