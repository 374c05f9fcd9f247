package definition

import (
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/lang/effort"
	"skillrun/internal/lang/syntax"
	"skillrun/internal/lang/toolname"
)

// A frontmatter reads the keys of a skill or an agent. A key that is missing has no value.
type frontmatter struct {
	syntax.Fields
	problems *syntax.Problems
}

func splitFrontmatter(file syntax.Text, problems *syntax.Problems) (frontmatter, syntax.Text) {
	fields, body := syntax.SplitFrontmatter(file, problems)
	return frontmatter{fields, problems}, body
}

func (front frontmatter) word(names ...string) syntax.Text {
	f, _ := front.Get(names...)
	return f.Word()
}

// raw returns a value as it is written, or nothing if it is blank.
func (front frontmatter) raw(name string) string {
	if f, _ := front.Get(name); !f.Empty() {
		return f.Raw.Value
	}
	return ""
}

// prose reads a value in which "#" and brackets are text.
func (front frontmatter) prose(name string) string {
	f, _ := front.Get(name)
	if !f.IsBlock() {
		f.Raw = f.Raw.Trim() // so that a value that starts on the next line is folded too
	}
	return strings.TrimSpace(f.Text().Value)
}

// description falls back on the first paragraph of the body.
func (front frontmatter) description(body syntax.Text) string {
	if description := front.prose("description"); description != "" {
		return description
	}
	return syntax.FirstParagraph(body)
}

// names is nil for a key that is missing or has no value, and empty for an empty list.
func (front frontmatter) names(names ...string) []syntax.Text {
	f, _ := front.Get(names...)
	if f.Empty() {
		return nil
	}
	return append([]syntax.Text{}, syntax.ReadNames(f, front.problems)...)
}

// disallowedTools refuses a list that it cannot read, as that would forbid nothing.
func (front frontmatter) disallowedTools() []syntax.Text {
	names := front.names("disallowed-tools")
	for _, name := range names {
		if !toolname.WellFormed(name.Value) {
			front.problems.Errorf(name, "cannot read this tool's name; check its brackets and quotes, as in `Write, Bash(rm *)`")
			break
		}
	}
	return names
}

// model is the first of the models that GitHub Copilot lets a file list.
func (front frontmatter) model() string {
	f, _ := front.Get("model")
	if items, _ := f.Items(); len(items) > 0 {
		f = items[0]
	}
	return f.Word().Value
}

// effort ignores what it cannot read, such as the numbers that Claude Code also takes.
func (front frontmatter) effort() string {
	word := front.word("effort")
	level, err := effort.Parse(word.Value)
	if err != nil && !slices.Contains([]string{"", "auto", "inherit"}, strings.ToLower(word.Value)) {
		front.problems.Warnf(word, "effort is ignored; it %v", err)
	}
	return level
}

func (front frontmatter) flag(name string) bool {
	f, found := front.Get(name)
	on, ok := f.Bool()
	if found && !ok {
		front.problems.Warnf(f.Key, "%s is neither true nor false, and is taken as false", name)
	}
	return on
}

func (front frontmatter) count(name string) int {
	f, found := front.Get(name)
	n, err := strconv.Atoi(f.Word().Value)
	if found && (err != nil || n < 1) {
		front.problems.Warnf(f.Key, "%s is ignored; it takes a whole number from 1 up", f.Key.Value)
		return 0
	}
	return n
}
