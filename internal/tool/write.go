package tool

import (
	"context"
	"strings"
)

func init() { define("Write", writeDescription, writeArgs{}, write) }

const writeDescription = "Create a file, and the folders that it needs, or replace all of one. " +
	"To change part of a file, use Edit."

type writeArgs struct {
	Path    string `json:"file_path" jsonschema:"The file, relative to the project's root or absolute."`
	Content string `json:"content" jsonschema:"All of its text."`
}

func write(ctx context.Context, caller *Caller, args writeArgs) (string, error) {
	t, err := caller.target(ctx, "Write", args.Path, preview("+ ", args.Content))
	if err != nil {
		return "", err
	}
	did := "Created "
	err = t.change(func(old string, exists bool) (string, error) {
		if exists {
			did = "Replaced "
		}
		// A model sees neither line ends nor the byte order mark, so it cannot mean to change them.
		content := args.Content
		if 2*strings.Count(old, "\r\n") > strings.Count(old, "\n") {
			content = strings.ReplaceAll(withLF(content), "\n", "\r\n")
		}
		if strings.HasPrefix(old, bom) {
			content = bom + strings.TrimPrefix(content, bom)
		}
		return content, nil
	})
	return did + printable(t.shown) + ".", err
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
