package agentedit

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"skillrun/internal/lang/syntax"
	"skillrun/internal/text/lazy"
)

// An entry is a key of the frontmatter as it is written.
type entry struct {
	key     syntax.Field
	lines   []string
	value   string // as the reader understood it
	newline string
}

var (
	keyAndColon = lazy.Regexp(`^[^:：]*[:：][ \t]*`)
	listItem    = lazy.Regexp(`^[ \t]*[-*][ \t]+`)
)

// rewrite returns the entry's lines for another value, with its comments and its style of list.
func (e entry) rewrite(field Field, value string) []string {
	if field == Tools && value != NoTools && slices.ContainsFunc(e.lines, listItem().MatchString) {
		return e.rewriteItems(splitTools(value))
	}
	head, written, comment := keyAndColon().FindString(e.lines[0]), e.inline(field, value), e.comment()
	if head == strings.TrimRight(head, " \t") {
		head += " "
	}
	if comment != "" && (field == Description || field == Prompt) {
		written = strconv.QuoteToGraphic(value) // or the comment would be read as part of it
	}
	return append([]string{head + written + comment + e.newline}, e.comments()...)
}

// comment returns what ends the first line and is no part of the value, with the space before it.
func (e entry) comment() string {
	words := e.key.Comment()
	if words == "" || strings.Contains(e.value, "# "+words) || strings.Contains(e.value, "#"+words) {
		return ""
	}
	first := strings.TrimRight(e.lines[0], "\r\n")
	mark := strings.LastIndex(first[:max(0, strings.LastIndex(first, words))], "#")
	return first[len(strings.TrimRight(first[:max(0, mark)], " \t")):]
}

// comments returns the lines that are only a comment.
func (e entry) comments() []string {
	return slices.DeleteFunc(slices.Clone(e.lines), func(line string) bool {
		line = strings.TrimSpace(line)
		return !strings.HasPrefix(line, "#") || strings.Contains(e.value, line)
	})
}

// rewriteItems changes a list with an item a line. The lines of the tools that stay are left as they are.
func (e entry) rewriteItems(tools []string) []string {
	bullet := listItem().FindString(e.lines[slices.IndexFunc(e.lines, listItem().MatchString)])
	items := func(tools []string) (lines []string) {
		for _, tool := range tools {
			lines = append(lines, bullet+scalar(tool)+e.newline)
		}
		return lines
	}
	var lines []string
	endOfList := 0
	for _, line := range e.lines {
		if !listItem().MatchString(line) {
			lines = append(lines, line)
			continue
		}
		old := asValue(strings.TrimSpace(listItem().ReplaceAllString(line, ""))).Word().Value
		if i := slices.Index(tools, old); i >= 0 {
			lines = append(append(lines, items(tools[:i])...), line)
			tools = tools[i+1:]
		}
		endOfList = len(lines)
	}
	return slices.Insert(lines, endOfList, items(tools)...)
}

// inline writes a value for the line of its key.
func (e entry) inline(field Field, value string) string {
	switch old := e.key.Raw.Trim().Value; field {
	case MaxTurns:
		return value
	case Tools:
		return toolsLike(old, value)
	default:
		return quotedLike(old, value)
	}
}

// toolsLike writes a list of tools, in brackets if the old one had them or if it would be misread without.
func toolsLike(old, value string) string {
	tools := splitTools(value)
	readsBack := value != NoTools && scalar(value) == value && len(asValue(value).Names()) == len(tools)
	if readsBack && !strings.HasPrefix(old, "[") {
		return value
	}
	for i, tool := range tools {
		tools[i] = quotedLike(strings.TrimLeft(old, "[ \n"), tool)
		if tools[i] == tool && strings.ContainsAny(tool, ",[]{}") {
			tools[i] = strconv.QuoteToGraphic(tool)
		}
	}
	return "[" + strings.Join(tools, ", ") + "]"
}

// quotedLike writes a value with the quotes that the old one had, if they can hold it.
func quotedLike(old, value string) string {
	switch quoted := strconv.QuoteToGraphic(value); {
	case strings.HasPrefix(old, `"`):
		return quoted
	case strings.HasPrefix(old, "'") && quoted == `"`+value+`"`:
		return "'" + strings.ReplaceAll(value, "'", "''") + "'"
	}
	return scalar(value)
}

// scalar writes a value as YAML, in quotes unless every reader takes it as the same text without.
func scalar(value string) string {
	var read map[string]any
	isWord := slices.Contains([]string{"y", "n", "yes", "no", "on", "off"}, strings.ToLower(value))
	if yaml.Unmarshal([]byte("key: "+value), &read) == nil && read["key"] == value && !isWord && !strings.ContainsFunc(value, isInvisible) {
		return value
	}
	return strconv.QuoteToGraphic(value)
}

func isInvisible(r rune) bool { return !unicode.IsGraphic(r) }
