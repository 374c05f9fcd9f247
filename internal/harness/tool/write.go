package tool

import (
	"context"
	"fmt"
	"strings"

	"skillrun/internal/text/plaintext"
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
	var did, content string
	err = t.change(ctx, func(old string, exists bool) (string, error) {
		did, content = "Created ", args.Content
		if !exists {
			return content, nil
		}
		if err := caller.Seen.check(t.real, old); err != nil {
			return "", fmt.Errorf("%s was not replaced: %w", printable(t.shown), err)
		}
		// A model sees neither line ends nor the byte order mark, so it cannot mean to change them.
		did, content = "Replaced ", plaintext.Decode(content)
		if 2*strings.Count(old, "\r\n") > strings.Count(old, "\n") {
			content = strings.ReplaceAll(withLF(content), "\n", "\r\n")
		}
		return content, nil
	})
	if err == nil {
		caller.Seen.wrote(t.real, plaintext.Decode(content))
	}
	return did + printable(t.shown) + ".", err
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
