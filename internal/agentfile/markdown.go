package agentfile

import (
	"slices"
	"strings"

	"skillrun/internal/source"
	"skillrun/skill"
)

// markdown is a prompt under frontmatter. The reader says in which lines each key is,
// so frontmatter that YAML refuses can be edited too.
type markdown struct{}

// markdownKeys has each field's keys. The first is the one to write.
var markdownKeys = map[Field][]string{
	Name: {"name"}, Description: {"description"}, Tools: {"tools", "allowed-tools"}, Model: {"model"},
	Profile: {"profile", "config-profile"}, MaxTurns: {"maxTurns"}, Prompt: {"role"},
}

func isField(key source.Field) bool {
	return slices.ContainsFunc(Fields, func(f Field) bool { return slices.ContainsFunc(markdownKeys[f], key.Is) })
}

func (markdown) fields() []Field { return Fields }

func (markdown) get(_ string, a *skill.Agent, field Field) string {
	if key, _ := a.Frontmatter.Get(markdownKeys[field]...); field != Prompt && field != Tools && key.Text().Value == "" {
		return ""
	}
	return field.of(a)
}

func (markdown) set(text string, a *skill.Agent, field Field, value string) string {
	key, found := a.Frontmatter.Get(markdownKeys[field]...)
	switch {
	case field == Prompt && key.Text().Value == "":
		return setBody(text, a, value)
	case value == "":
		return removeKeys(text, a, markdownKeys[field])
	case !found:
		return addKey(text, a, markdownKeys[field][0]+": "+entry{}.inline(field, value))
	}
	lines := linesOf(text)
	first, end := linesOfKey(key)
	old := entry{key, lines[first:end], field.of(a), newlineOf(lines[first])}
	return strings.Join(slices.Concat(lines[:first], old.rewrite(field, value), lines[end:]), "")
}

// linesOfKey returns the index of a key's first line, and of the one after its last.
func linesOfKey(key source.Field) (first, end int) {
	first, end = key.Key.Line()-1, key.Key.Line()
	if raw := key.Raw.Trim(); raw.Value != "" {
		end = raw.From(len(raw.Value) - 1).Line()
	}
	return first, end
}

// removeKeys removes a key each time that it is set, or an earlier one would count.
func removeKeys(text string, a *skill.Agent, names []string) string {
	lines := linesOf(text)
	for _, key := range slices.Backward(a.Frontmatter) {
		if slices.ContainsFunc(names, key.Is) {
			first, end := linesOfKey(key)
			lines = slices.Replace(lines, first, end, entry{lines: lines[first:end], value: key.Text().Value}.comments()...)
		}
	}
	return strings.Join(lines, "")
}

func hasFrontmatter(a *skill.Agent) bool { return a.Body.Line() > 1 }

// addKey puts a line last in the frontmatter, which it starts if there is none.
func addKey(text string, a *skill.Agent, line string) string {
	newline, lines := newlineOf(text), linesOf(text)
	if !hasFrontmatter(a) {
		return "---" + newline + line + newline + "---" + newline + text
	}
	if n := len(a.Frontmatter); n > 0 {
		line = indentOf(lines[a.Frontmatter[n-1].Key.Line()-1]) + line
	}
	return strings.Join(slices.Insert(lines, a.Body.Line()-1, line+newline), "")
}

// setBody replaces the text under the frontmatter, and keeps the blank lines around it.
func setBody(text string, a *skill.Agent, prompt string) string {
	newline, head := newlineOf(text), ""
	if hasFrontmatter(a) {
		head = strings.Join(linesOf(text)[:a.Body.Line()], "")
	}
	body := text[len(head):]
	old := strings.TrimSpace(body)
	if old == "" {
		return strings.TrimRight(head, "\r\n") + newline + strings.ReplaceAll(prompt+"\n", "\n", newline)
	}
	before, after, _ := strings.Cut(body, old)
	return head + before + strings.ReplaceAll(prompt, "\n", newline) + after
}
