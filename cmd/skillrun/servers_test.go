package main

// Tool servers for the scripts:
//
//	mcp-notes   a program that serves MCP over stdio, and leaves the file started-NAME for its argument NAME
//	web         a command that serves on loopback at $WEB: the same tools at /mcp, a page at /page,
//	            and at /moved a redirect to that page under the host name localhost

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func notesServer() *mcp.Server {
	type arguments struct {
		Text string `json:"text"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	for name, answer := range map[string]func(string) string{
		"web_search": func(text string) string { return "found " + text },
		"getenv":     func(text string) string { return text + "=" + os.Getenv(text) },
		"erase":      func(text string) string { return "erased " + text },
	} {
		mcp.AddTool(server, &mcp.Tool{Name: name, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name == "web_search"}}, func(_ context.Context, _ *mcp.CallToolRequest, in arguments) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: answer(in.Text)}}}, nil, nil
		})
	}
	return server
}

func serveNotes() {
	err := os.WriteFile("started-"+os.Args[1], nil, 0o666)
	if err == nil {
		err = notesServer().Run(context.Background(), &mcp.StdioTransport{})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (s *script) web([]string) {
	mux := http.NewServeMux()
	mux.Handle("/mcp", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return notesServer() }, nil))
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html><h1>Tea shop</h1></html>") })
	mux.HandleFunc("/moved", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1)+"/page", http.StatusFound)
	})
	server := httptest.NewServer(mux)
	s.Defer(server.Close)
	s.Setenv("WEB", server.URL)
}
