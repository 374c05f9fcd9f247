package mcpclient

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"skillrun/internal/text/lazy"
)

const (
	maxName       = 64 // what model APIs accept
	maxServerName = 40
)

var (
	unfit = lazy.Regexp(`[^\w-]`)

	// A server named a__b must not pass for a tool of the server a.
	unfitForServer = lazy.Regexp(`[^A-Za-z0-9-]+`)
)

// Prefix is how the names of the server's tools start: mcp__NAME__, with NAME made fit for model APIs.
func (s Server) Prefix() string {
	name := strings.Trim(unfitForServer().ReplaceAllString(s.Name, "_"), "_")
	if name == "" || len(name) > maxServerName || strings.ContainsFunc(s.Name, func(r rune) bool { return r > unicode.MaxASCII }) {
		name = marked(name, s.Name, maxServerName)
	}
	return "mcp__" + name + "__"
}

// ServedNames maps the ids of what we serve as tools to names that every model API accepts.
func ServedNames(ids []string) map[string]string { return toolNames("", ids) }

// toolNames maps a server's names for its tools to ours, whatever their order. A name that is fit stays.
func toolNames(prefix string, originals []string) map[string]string {
	uses := map[string]int{}
	for _, original := range originals {
		uses[unfit().ReplaceAllString(original, "_")]++
	}
	names, room := map[string]string{}, maxName-len(prefix)
	for _, original := range originals {
		name := unfit().ReplaceAllString(original, "_")
		if name == "" || len(name) > room || name != original && uses[name] > 1 {
			name = marked(name, original, room)
		}
		names[original] = prefix + name
	}
	return names
}

// marked shortens a name to fit the room, and ends it with a mark of the original to tell it from others.
func marked(name, original string, room int) string {
	sum := sha256.Sum256([]byte(original))
	mark := fmt.Sprintf("_%x", sum[:4])
	return strings.TrimPrefix(strings.Trim(name[:min(len(name), room-len(mark))], "_")+mark, "_")
}
