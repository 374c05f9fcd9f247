package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// TestMain also plays the stdio servers, in the role that the first argument names.
func TestMain(m *testing.M) {
	switch os.Args[min(1, len(os.Args)-1)] {
	case "serve":
		fmt.Println("a banner")
		_ = fake(nil).Run(context.Background(), &sdk.StdioTransport{})
	case "modern": // knows only the opening of the newest protocol
		server := fake(nil)
		server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
			return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
				if method == "initialize" {
					return nil, errors.New("unknown method")
				}
				return next(ctx, method, request)
			}
		})
		_ = server.Run(context.Background(), &sdk.StdioTransport{})
	case "crash":
		if os.Mkdir("started", 0o700) != nil {
			os.Exit(9)
		}
		fmt.Fprintln(os.Stderr, strings.Repeat("noise\n", 5000)+"no database at", os.Getenv("DATABASE"))
		os.Exit(3)
	case "mute":
		time.Sleep(time.Minute)
	case "linger": // holds a connection for as long as it lives
		if conn, err := net.Dial("tcp", os.Args[2]); err == nil {
			_, _ = io.Copy(io.Discard, conn)
		}
	default:
		os.Exit(m.Run())
	}
}

func self(t *testing.T, role string) Server {
	t.Helper()
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Server{Name: "fake", Type: stdio, Command: program, Args: []string{role}, Env: map[string]string{"GORACE": "atexit_sleep_ms=0"}}
}

// fake returns a server whose tools take one text. Its tool "wait" sends on waiting, if there is one, and
// closes it when the call is cancelled.
func fake(waiting chan<- struct{}) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "fake"}, &sdk.ServerOptions{PageSize: 2})
	text := func(s string) *sdk.CallToolResult {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: s}}}
	}
	add := func(name string, run func(ctx context.Context, arg string) *sdk.CallToolResult) {
		tool := &sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: name == "echo"}}
		server.AddTool(tool, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			var args struct{ Text string }
			if err := json.Unmarshal(request.Params.Arguments, &args); err != nil {
				return nil, err
			}
			return run(ctx, args.Text), nil
		})
	}
	add("echo", func(_ context.Context, s string) *sdk.CallToolResult { return text(s) })
	add("env.get", func(_ context.Context, name string) *sdk.CallToolResult { return text(os.Getenv(name)) })
	add("pid", func(context.Context, string) *sdk.CallToolResult { return text(strconv.Itoa(os.Getpid())) })
	add("fail", func(_ context.Context, s string) *sdk.CallToolResult {
		return &sdk.CallToolResult{Content: text(s).Content, IsError: true}
	})
	add("exit", func(_ context.Context, s string) *sdk.CallToolResult {
		fmt.Fprintln(os.Stderr, s)
		os.Exit(4)
		return nil
	})
	add("spawn", func(_ context.Context, address string) *sdk.CallToolResult {
		return text(fmt.Sprint(exec.Command(os.Args[0], "linger", address).Start()))
	})
	add("wait", func(ctx context.Context, _ string) *sdk.CallToolResult {
		if waiting != nil {
			waiting <- struct{}{}
			defer close(waiting)
		}
		<-ctx.Done()
		return text("")
	})
	return server
}
