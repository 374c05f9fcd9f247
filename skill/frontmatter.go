package skill

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"skillrun/internal/toolname"
)

var (
	opener = regexp.MustCompile(`^\s*-{3,}[ \t]*\n`)
	closer = regexp.MustCompile(`(?m)^(-{3,}|\.\.\.)[ \t]*$`)
)

// splitFrontmatter separates a file's frontmatter from its body.
func splitFrontmatter(file Text, problems *Diagnostics) (front Fields, body Text) {
	start := len(opener.FindString(file.Value))
	if start == 0 {
		return nil, file
	}
	block, body := file.From(start), file.From(len(file.Value))
	end := closer.FindStringIndex(block.Value)
	if end != nil {
		block, body = block.Slice(0, end[0]), block.From(end[1])
	}
	front, stray := splitBlock(block, new(frontmatterReader).opens)
	switch {
	case stray != nil && !slices.ContainsFunc(front, isWellKnown):
		return nil, file // a rule, with prose under it
	case end == nil:
		problems.Errorf(file.Trim(), "the frontmatter is never closed; end it with a line of ---")
	case stray != nil:
		problems.Warnf(*stray, "this line is no `key: value` and is ignored")
	}
	seen := map[string]bool{}
	for _, f := range front {
		if key := foldKey(f.Key.Value); seen[key] && isWellKnown(f) {
			problems.Warnf(f.Key, "%q is set twice, and the last one counts; remove the other", f.Key.Value)
		} else {
			seen[key] = true
		}
	}
	return front, body
}

// A frontmatterReader tells keys from the lines of a description that goes on,
// unindented, through sample dialogues.
type frontmatterReader struct {
	inDescription, overflowing bool
}

func (r *frontmatterReader) opens(line Text) (Field, bool) {
	f, ok := cutKey(line)
	if r.inDescription && (!ok || r.isProse(f)) {
		r.overflowing = true
		return Field{}, false
	}
	if ok {
		r.inDescription, r.overflowing = f.Is("description"), false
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
	return r.overflowing && !unicode.IsLower(first) && !isWellKnown(f)
}

func isWellKnown(f Field) bool {
	return slices.ContainsFunc([]string{
		"id", "name", "description", "tools", "allowed-tools", "disallowed-tools", "model", "context", "agent",
		"argument-hint", "inputs", "result", "max-turns",
	}, f.Is)
}

func (fs Fields) word(names ...string) Text {
	f, _ := fs.Get(names...)
	return f.Word()
}

// prose reads a value in which "#" and brackets are text.
func (fs Fields) prose(name string) string {
	f, _ := fs.Get(name)
	if !blockHeader.MatchString(f.Raw.Value) {
		f.Raw = f.Raw.Trim() // so that a value that starts on the next line is folded too
	}
	return strings.TrimSpace(f.Text().Value)
}

// names is nil for a key that is missing or has no value, and empty for an empty list.
func (fs Fields) names(names ...string) []Text {
	f, _ := fs.Get(names...)
	if withoutComments(f.Raw).blank() {
		return nil
	}
	return append([]Text{}, f.Names()...)
}

// disallowedTools refuses a list that it cannot read, as that would forbid nothing.
func (fs Fields) disallowedTools(problems *Diagnostics) []Text {
	names := fs.names("disallowed-tools")
	for _, name := range names {
		if !toolname.WellFormed(name.Value) {
			problems.Errorf(name, "cannot read this tool's name; check its brackets and quotes, as in `Write, Bash(rm *)`")
			break
		}
	}
	return names
}

// model is the first of the models that GitHub Copilot lets a file list.
func (fs Fields) model() string {
	f, _ := fs.Get("model")
	if items, _ := f.Items(); len(items) > 0 {
		f = items[0]
	}
	return f.Word().Value
}

func (fs Fields) flag(name string, problems *Diagnostics) bool {
	f, found := fs.Get(name)
	on, ok := f.Bool()
	if found && !ok {
		problems.Warnf(f.Key, "%s is neither true nor false, and is taken as false", name)
	}
	return on
}

func (fs Fields) count(name string, problems *Diagnostics) int {
	f, found := fs.Get(name)
	n, err := strconv.Atoi(f.Word().Value)
	if found && (err != nil || n < 1) {
		problems.Warnf(f.Key, "%s is ignored; it takes a whole number from 1 up", f.Key.Value)
		return 0
	}
	return n
}
