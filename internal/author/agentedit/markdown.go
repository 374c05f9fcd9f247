package agentedit

import (
	"slices"
	"strings"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
	"skillrun/internal/text/plaintext"
)

// markdown is a prompt under frontmatter. The reader says in which lines each key is,
// so frontmatter that YAML refuses can be edited too.
type markdown struct{}

// markdownKeys has each field's keys. The first is the one to write.
var markdownKeys = map[Field][]string{
	Name: {"name"}, Description: {"description"}, Tools: {"tools", "allowed-tools"}, Model: {"model"},
	Profile: {"profile", "config-profile"}, MaxTurns: {"maxTurns"}, Prompt: {"role"},
}

func isField(key syntax.Field) bool {
	return slices.ContainsFunc(Fields, func(f Field) bool { return slices.ContainsFunc(markdownKeys[f], key.Is) })
}

func (markdown) values(text string, a *definition.Agent) Values {
	values, keys := valuesOf(a), parseMarkdown(text).keys
	for field, names := range markdownKeys {
		if key, _ := keys.Get(names...); field != Prompt && field != Tools && key.Text().Value == "" {
			values[field] = ""
		}
	}
	return values
}

func (markdown) set(text string, a *definition.Agent, field Field, value string) string {
	p, names := parseMarkdown(text), markdownKeys[field]
	key, found := p.keys.Get(names...)
	switch {
	case field == Prompt && key.Text().Value == "":
		return p.withBody(value)
	case value == "":
		return p.withoutKeys(names...)
	case !found:
		return p.withKey(names[0] + ": " + entry{}.inline(field, value))
	}
	first, end := linesOfKey(key)
	old := entry{key, p.lines[first:end], valuesOf(a)[field], p.newline}
	return strings.Join(slices.Concat(p.lines[:first], old.rewrite(field, value), p.lines[end:]), "")
}

// A markdownFile is a Markdown file in lines, which keep their line ends.
type markdownFile struct {
	lines   []string
	newline string
	keys    syntax.Fields
	head    int // the number of lines down to the frontmatter's closing ---, or 0 without one
}

var wholeLine = lazy.Regexp(`[^\r\n]*(\r\n?|\n)|[^\r\n]+`)

func parseMarkdown(text string) markdownFile {
	keys, body := syntax.SplitFrontmatter(syntax.NewText("", plaintext.WithLF(text)), &syntax.Problems{})
	p := markdownFile{lines: wholeLine().FindAllString(text, -1), newline: plaintext.Newline(text), keys: keys}
	if body.Line() > 1 { // it starts with the line end of the ---
		p.head = body.Line()
	}
	return p
}

// linesOfKey returns the index of a key's first line, and of the one after its last.
func linesOfKey(key syntax.Field) (first, end int) {
	first, end = key.Key.Line()-1, key.Key.Line()
	if raw := key.Raw.Trim(); raw.Value != "" {
		end = raw.From(len(raw.Value) - 1).Line()
	}
	return first, end
}

// withoutKeys removes a key each time that it is set, or an earlier one would count.
func (p markdownFile) withoutKeys(names ...string) string {
	lines := slices.Clone(p.lines)
	for _, key := range slices.Backward(p.keys) {
		if slices.ContainsFunc(names, key.Is) {
			first, end := linesOfKey(key)
			lines = slices.Replace(lines, first, end, entry{lines: lines[first:end], value: key.Text().Value}.comments()...)
		}
	}
	return strings.Join(lines, "")
}

// withKey puts a line last in the frontmatter, which it starts if there is none.
func (p markdownFile) withKey(line string) string {
	if p.head == 0 {
		return "---" + p.newline + line + p.newline + "---" + p.newline + strings.Join(p.lines, "")
	}
	if n := len(p.keys); n > 0 {
		last := p.lines[p.keys[n-1].Key.Line()-1]
		indent := strings.TrimSuffix(last, strings.TrimLeft(last, " \t\u00a0\u3000"))
		line = indent + line
	}
	return strings.Join(p.lines[:p.head-1], "") + line + p.newline + strings.Join(p.lines[p.head-1:], "")
}

// withBody replaces the text under the frontmatter, and keeps the blank lines around it.
func (p markdownFile) withBody(prompt string) string {
	head, body := strings.Join(p.lines[:p.head], ""), strings.Join(p.lines[p.head:], "")
	prompt = strings.ReplaceAll(prompt, "\n", p.newline)
	if old := strings.TrimSpace(body); old != "" {
		return head + strings.Replace(body, old, prompt, 1)
	}
	return strings.TrimRight(head, "\r\n") + p.newline + prompt + p.newline
}
