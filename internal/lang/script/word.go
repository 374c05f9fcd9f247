package script

import (
	"path"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"skillrun/internal/text/lazy"
)

var (
	escaped         = lazy.Regexp(`(?s)\\(.)`)
	escapedInQuotes = lazy.Regexp("\\\\([\\\\$`\"])")
)

// static returns the text of a word without its quotes, up to its first expansion, and whether that is all of it.
func static(word *syntax.Word) (text string, whole bool) {
	return staticParts(word.Parts, escaped())
}

func staticParts(parts []syntax.WordPart, escapes *regexp.Regexp) (string, bool) {
	var b strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.WriteString(escapes.ReplaceAllString(part.Value, "$1"))
		case *syntax.SglQuoted:
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			text, whole := staticParts(part.Parts, escapedInQuotes())
			b.WriteString(text)
			if !whole {
				return b.String(), false
			}
		default:
			return b.String(), false
		}
	}
	return b.String(), true
}

// prefix is the text of a word up to its first expansion.
func prefix(word *syntax.Word) string {
	text, _ := static(word)
	return text
}

// program is the name of the program that a word would run, or "" if only running can tell.
func program(word *syntax.Word) string {
	if text, whole := static(word); whole {
		return strings.TrimSuffix(path.Base(text), ".exe")
	}
	for node := range syntax.Preorder(word) {
		if p, ok := node.(*syntax.ParamExp); ok && (p.Param.Value == "SHELL" || p.Param.Value == "BASH") {
			return "sh"
		}
	}
	if last, ok := word.Parts[len(word.Parts)-1].(*syntax.Lit); ok && strings.Contains(last.Value, "/") {
		return path.Base(last.Value)
	}
	return ""
}

// options splits arguments as getopt does. Letters in valued take a value; the others map to nil.
// A value that is joined to its letter is the whole word.
func options(args []*syntax.Word, valued string) (given map[rune]*syntax.Word, operands []*syntax.Word) {
	given = map[rune]*syntax.Word{}
	for len(args) > 0 {
		word := args[0]
		text, whole := static(word)
		if len(text) < 2 || text[0] != '-' && text[0] != '+' {
			break
		}
		args = args[1:]
		if text == "--" {
			break
		}
		if text[1] == '-' {
			continue
		}
		for i, letter := range text[1:] {
			given[letter] = nil
			if !strings.ContainsRune(valued, letter) {
				continue
			}
			given[letter] = word
			if whole && i+2 == len(text) && len(args) > 0 {
				given[letter], args = args[0], args[1:]
			}
			break
		}
	}
	return given, args
}

// listsKeys reports whether p is of the form ${!array[@]} or ${!prefix@}.
func listsKeys(p *syntax.ParamExp) bool {
	index, _ := p.Index.(*syntax.Word)
	return p.Excl && (p.Names != 0 || index != nil && (index.Lit() == "@" || index.Lit() == "*"))
}

// assigns reports whether p is of the form ${name=word} or ${name:=word}.
func assigns(p *syntax.ParamExp) bool {
	return p.Exp != nil && (p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull)
}
