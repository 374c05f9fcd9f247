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
	invalidInName = lazy.Regexp(`[^\w-]`)

	// A server named a__b must not pass for a tool of the server a.
	invalidInServerName = lazy.Regexp(`[^A-Za-z0-9-]+`)
)

// Prefix is how the names of the server's tools start: mcp__NAME__, with NAME in a form that model APIs accept.
func (s Server) Prefix() string {
	name := strings.Trim(invalidInServerName().ReplaceAllString(s.Name, "_"), "_")
	if name == "" || len(name) > maxServerName || strings.ContainsFunc(s.Name, func(r rune) bool { return r > unicode.MaxASCII }) {
		name = withHash(name, s.Name, maxServerName)
	}
	return "mcp__" + name + "__"
}

// ServedNames maps the ids of what we serve as tools to names that every model API accepts.
func ServedNames(ids []string) map[string]string { return toolNames("", ids) }

// toolNames maps a server's names for its tools to ours, whatever their order. A name that model APIs accept stays as it is.
func toolNames(prefix string, originals []string) map[string]string {
	uses := map[string]int{}
	for _, original := range originals {
		uses[invalidInName().ReplaceAllString(original, "_")]++
	}
	names, maxLength := map[string]string{}, maxName-len(prefix)
	for _, original := range originals {
		name := invalidInName().ReplaceAllString(original, "_")
		if name == "" || len(name) > maxLength || name != original && uses[name] > 1 {
			name = withHash(name, original, maxLength)
		}
		names[original] = prefix + name
	}
	return names
}

// withHash shortens a name to a length, and ends it with a hash of the original to tell it from others.
func withHash(name, original string, maxLength int) string {
	sum := sha256.Sum256([]byte(original))
	hash := fmt.Sprintf("_%x", sum[:4])
	return strings.TrimPrefix(strings.Trim(name[:min(len(name), maxLength-len(hash))], "_")+hash, "_")
}
