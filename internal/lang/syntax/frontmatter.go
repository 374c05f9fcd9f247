package syntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillrun/internal/text/lazy"
)

const colorCode = `\x1b\[[0-9;]*m`

var (
	frontmatterStart = lazy.Regexp(`^\s*(` + colorCode + `)*-{3,}([ \t]|` + colorCode + `)*\n`)
	frontmatterEnd   = lazy.Regexp(`(?m)^(-{3,}|\.\.\.)[ \t]*$`)
)

// SplitFrontmatter separates a file's frontmatter from its body.
func SplitFrontmatter(file Text, problems *Problems) (front Fields, body Text) {
	start := len(frontmatterStart().FindString(file.Value))
	if start == 0 {
		return nil, file
	}
	block, body := file.From(start), file.From(len(file.Value))
	end := frontmatterEnd().FindStringIndex(block.Value)
	if end != nil {
		block, body = block.Slice(0, end[0]), block.From(end[1])
	}
	if refuseColors(file.Slice(0, start+len(block.Value)), problems) {
		return nil, body
	}
	front, stray := splitBlock(block, new(frontmatterReader).opens)
	switch {
	case stray != nil && !slices.ContainsFunc(front, isWellKnown):
		return nil, file // a horizontal rule, with prose under it
	case strings.Count(block.Value, "\n") > maxKeyLines:
		problems.Errorf(file.Trim(), "the frontmatter may have at most 50,000 lines; is its closing --- missing?")
		return nil, body
	case end == nil:
		problems.Errorf(file.Trim(), "the frontmatter is never closed; end it with a line of ---")
	case stray != nil:
		problems.Warnf(*stray, "this line is no `key: value` and is ignored")
	}
	seen := map[string]bool{}
	for _, f := range front {
		key := FoldKey(f.Key.Value)
		if seen[key] && isWellKnown(f) {
			problems.Warnf(f.Key, "%q is set twice, and the last one counts; remove the other", f.Key.Value)
		}
		seen[key] = true
	}
	return front, body
}

// refuseColors reports whether a text has a terminal's codes, and if so adds an error. They would hide a key or change a name.
func refuseColors(t Text, problems *Problems) bool {
	at := strings.Index(t.Value, "\x1b[")
	if at >= 0 {
		problems.Errorf(t.From(at), "a terminal's colour code was pasted here; remove all such codes, or copy the text again without colours")
	}
	return at >= 0
}

// A frontmatterReader finds the keys of a frontmatter. People often go on with a description
// on lines that are not indented, and a line of a sample dialogue, such as "user: Why?", is no key.
type frontmatterReader struct {
	inDescription bool // the last key was the description
	continued     bool // and it has had such a line
}

func (r *frontmatterReader) opens(line Text) (Field, bool) {
	f, ok := cutKey(line)
	if r.inDescription && (!ok || r.isProse(f)) {
		r.continued = true
		return Field{}, false
	}
	if ok {
		r.inDescription, r.continued = f.Is("description"), false
	}
	return f, ok
}

func (r *frontmatterReader) isProse(f Field) bool {
	first, _ := utf8.DecodeRuneInString(f.Key.Value)
	switch {
	case f.Is("user") || f.Is("assistant"):
		return true
	case f.Key.Value == "Context":
		return !strings.EqualFold(f.Word().Value, "fork")
	}
	return r.continued && !unicode.IsLower(first) && !isWellKnown(f)
}

func isWellKnown(f Field) bool {
	return slices.ContainsFunc([]string{
		"id", "name", "description", "tools", "allowed-tools", "disallowed-tools", "model", "context", "agent",
		"argument-hint", "inputs", "result", "max-turns",
	}, f.Is)
}
