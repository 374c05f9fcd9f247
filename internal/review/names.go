package review

import (
	"iter"
	"path"
	"slices"
	"strings"

	"skillrun/internal/text/lazy"
)

// A definition is a named block outside any function: a function, a type or a constant.
type definition struct {
	name string
	*block
}

var (
	// keywordDefinition has its name after a keyword, and perhaps after a receiver.
	keywordDefinition = lazy.Regexp(`^(?:@?\w+(?:\(\w+\))? )*?(?:func|defp?|defmodule|fn|fun|function\*?|sub|(?:enum )?class|struct|interface|enum|trait|type|typealias|record|module|object|protocol) ` +
		`(?:\([^)]*\) |<[^>]*> )?(?:\w+[.:])*(\w+)`)
	valueDefinition  = lazy.Regexp(`^(?:(?:\w+ )*(?:const|let|var|val|static) (\w+)|(\w+)(?:: [^=]+)? = )`)
	groupedNames     = lazy.Regexp(`^(const|var|type) \($`)
	firstWord        = lazy.Regexp(`^(\w+)`)
	beforeParameters = lazy.Regexp(`^[^("']*?(\w+)(?:<[^(]*>)?(?: ?[:=] (?:async )?(?:function)?)? ?\(`)
	importLine       = lazy.Regexp(`^\s*(import|from|use|using|require\w*|#\s*include|alias|source)\b|^\s*(\w+ )?"[^" ]+"\s*$|\bfrom ['"]|\brequire\(`)
	testName         = lazy.Regexp(`(^|/)(tests?|__tests__|spec|testdata)/|(^|/)test_|[._](test|spec)\.|Tests?\.\w+$`)
)

// definitions lists those of a file in their order, so an outer one before its inner ones.
func (o outline) definitions() (found []definition) {
	for n := 1; n < len(o.lines) && o.extensions != ""; n++ {
		b := o.block[n]
		if b == nil || b.first != n || isCommentOrBlank(o.lines[n]) {
			continue
		}
		if name := o.nameOf(b); name != "" {
			found = append(found, definition{name, b})
		}
		if o.isFunction(b) {
			n = b.last
		}
	}
	return found
}

// nameOf returns the name that a block defines, or "".
func (o outline) nameOf(b *block) string {
	head := o.code(b.first)
	var match []string
	switch {
	case b.parent != nil && groupedNames().MatchString(o.code(b.parent.first)):
		match = firstWord().FindStringSubmatch(head)
	// A function without a keyword may return a struct. A "})" ends a call with a callback.
	case o.function == nil && o.isFunction(b) && !strings.HasPrefix(o.code(b.last), "})") && beforeParameters().MatchString(head):
		match = beforeParameters().FindStringSubmatch(head)
	default:
		if match = keywordDefinition().FindStringSubmatch(head); match == nil && b.indent == 0 {
			match = valueDefinition().FindStringSubmatch(head)
		}
	}
	if match == nil {
		return ""
	}
	return strings.Join(match[1:], "")
}

func isTest(path string) bool { return testName().MatchString(path) }

func isCommentOrBlank(line string) bool {
	code := strings.TrimSpace(line)
	return code == "" || code == "*" || slices.ContainsFunc([]string{"#", "//", "/*", "* ", "*/", "-- "}, func(start string) bool { return strings.HasPrefix(code, start) })
}

// words yields the names and numbers in a text, with their offsets.
func words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		start := 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) && isWordByte(text[i]) {
				continue
			}
			if i > start && !yield(start, text[start:i]) {
				return
			}
			start = i + 1
		}
	}
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c >= 0x80
}

// isCommonName reports whether a name is a single word, such as Close or get, which unrelated things are apt to share.
func isCommonName(name string) bool {
	name = strings.Trim(name, "_")
	return len(name) < 4 || !strings.Contains(name, "_") && (name[1:] == strings.ToLower(name[1:]) || name == strings.ToUpper(name))
}

func importedWords(lines []string) map[string]bool {
	imported := map[string]bool{}
	for _, line := range lines {
		if importLine().MatchString(line) {
			for _, word := range words(strings.ReplaceAll(line, "-", "_")) {
				imported[word] = true
			}
		}
	}
	return imported
}

// moduleOf returns the word by which other files import one: its name, or its folder's.
func moduleOf(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if extensionOf(file) == ".go" || slices.Contains([]string{"index", "__init__", "mod"}, name) {
		name = path.Base(path.Dir(file))
	}
	return strings.ReplaceAll(name, "-", "_")
}

// A reach is how plainly the code of one file can refer to that of another.
type reach int

const (
	unrelated reach = iota
	imported
	sameFolder
	sameFile
)

func reachOf(from string, imports map[string]bool, to string) reach {
	switch {
	case from == to:
		return sameFile
	case path.Dir(from) == path.Dir(to):
		return sameFolder
	case imports[moduleOf(to)]:
		return imported
	}
	return unrelated
}

// families are the extensions of files whose code calls each other's.
var families = []string{".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte", ".c .h .cc .cpp .cxx .hh .hpp .cu", ".java .kt .kts .scala .groovy", ".py .pyi", ".rb .rake", ".ex .exs", ".pl .pm", ".sh .bash"}

func familyOf(file string) string {
	extension := extensionOf(file)
	if i := slices.IndexFunc(families, func(f string) bool { return extension != "" && strings.Contains(f+" ", extension+" ") }); i >= 0 {
		return families[i]
	}
	return extension
}
