package mcpclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillrun/internal/text/plaintext"
)

const (
	maxTools       = 1000
	maxDescription = 4 << 10
	maxOutput      = 64 << 10
)

// A Tool is one of a server's tools.
type Tool struct {
	Name        string // mcp__SERVER__TOOL
	Description string
	Parameters  json.RawMessage // a JSON Schema
	ReadOnly    bool            // the server's own claim

	// Call is safe for concurrent use. Its output is valid UTF-8, bounded and never empty.
	Call func(ctx context.Context, args json.RawMessage) (string, error)
}

func (c *connection) listTools() ([]Tool, error) {
	if capabilities := c.session.InitializeResult().Capabilities; capabilities != nil && capabilities.Tools == nil {
		return nil, nil
	}
	listed, count := map[string]*sdk.Tool{}, 0
	for t, err := range c.session.Tools(c.ctx, nil) {
		if err != nil {
			return nil, err
		}
		count++
		if count > maxTools {
			return nil, fmt.Errorf("it lists more than the limit of %d tools", maxTools)
		}
		if t != nil {
			listed[t.Name] = t
		}
	}
	var tools []Tool
	for original, name := range toolNames(c.server.Prefix(), slices.Collect(maps.Keys(listed))) {
		t := listed[original]
		tools = append(tools, Tool{
			Name:        name,
			Description: truncate(cmp.Or(t.Description, t.Title), maxDescription),
			Parameters:  parameters(t.InputSchema),
			ReadOnly:    t.Annotations != nil && t.Annotations.ReadOnlyHint,
			Call:        func(ctx context.Context, args json.RawMessage) (string, error) { return c.call(ctx, original, args) },
		})
	}
	slices.SortFunc(tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools, nil
}

// parameters completes a schema, since model APIs refuse one without a type and properties.
func parameters(schema any) json.RawMessage {
	complete := map[string]any{"type": "object", "properties": map[string]any{}}
	given, _ := schema.(map[string]any)
	maps.Copy(complete, given)
	delete(complete, "$schema")
	data, _ := json.Marshal(complete) // it came from JSON
	return data
}

func (c *connection) call(ctx context.Context, name string, args json.RawMessage) (string, error) {
	args = bytes.TrimSpace(args)
	if len(args) == 0 || string(args) == "null" {
		args = json.RawMessage("{}")
	}
	if args[0] != '{' || !json.Valid(args) {
		return "", errors.New("the arguments are not a JSON object; send them again as one")
	}
	ctx, cancel := context.WithTimeoutCause(ctx, c.pool.callTimeout, fmt.Errorf("the MCP server %q did not answer within %v", c.server.Name, c.pool.callTimeout))
	defer cancel()
	defer context.AfterFunc(c.ctx, cancel)()

	// A write to a server that has stopped reading ignores ctx and blocks until the server ends, so the call gets its own goroutine.
	var result *sdk.CallToolResult
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = c.session.CallTool(ctx, &sdk.CallToolParams{Name: name, Arguments: args})
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	switch ended := cmp.Or(context.Cause(c.ctx), context.Cause(ctx)); {
	case err != nil && ended != nil:
		return "", ended
	case err != nil:
		return "", fmt.Errorf("the MCP server %q failed: %w", c.server.Name, c.explain(err))
	case result.IsError:
		return "", errors.New(cmp.Or(render(result), "the tool failed and gave no reason"))
	}
	return cmp.Or(render(result), "(no output)"), nil
}

func render(result *sdk.CallToolResult) string {
	var parts []string
	hasText := false
	for _, content := range result.Content {
		_, isText := content.(*sdk.TextContent)
		parts, hasText = append(parts, describe(content)), hasText || isText
	}
	if !hasText && result.StructuredContent != nil {
		data, _ := json.Marshal(result.StructuredContent) // it came from JSON
		parts = append(parts, string(data))
	}
	text := strings.Join(parts, "\n")
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return truncate(text, maxOutput)
}

func describe(content sdk.Content) string {
	placeholder := func(what, mediaType string, data []byte) string {
		return fmt.Sprintf("[%s (%s, %d bytes), which cannot be shown here]", what, cmp.Or(mediaType, "binary"), len(data))
	}
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text
	case *sdk.ImageContent:
		return placeholder("an image", c.MIMEType, c.Data)
	case *sdk.AudioContent:
		return placeholder("a sound", c.MIMEType, c.Data)
	case *sdk.ResourceLink:
		return strings.TrimSpace(fmt.Sprintf("[a link to the resource %q at %s] %s", c.Name, c.URI, c.Description))
	case *sdk.EmbeddedResource:
		if r := c.Resource; r != nil {
			if len(r.Blob) > 0 {
				return placeholder("the resource "+r.URI, r.MIMEType, r.Blob)
			}
			return fmt.Sprintf("[the resource %s]\n%s", r.URI, r.Text)
		}
	}
	return "[content of a kind that cannot be shown here]"
}

// truncate cuts a text to a limit of bytes, and escapes what is not printable text.
func truncate(text string, limit int) string {
	if len(text) > limit {
		text = fmt.Sprintf("%s\n[cut after %d of %d bytes]", strings.ToValidUTF8(text[:limit], ""), limit, len(text))
	}
	return plaintext.Escape(strings.ReplaceAll(text, "\x00", `\x00`))
}
