package permission

import (
	"strings"

	"skillrun/internal/text/lazy"

	"mvdan.cc/sh/v3/syntax"
)

// unknown stands, in a word's text, for what only running the line can tell.
const unknown = "\x01"

// A word is an argument as its program gets it.
type word struct {
	text string
	many bool   // it may become several, which all start alike
	glob string // the whole word, if it is a glob with nothing else unknown
	dir  string // for a file: where its path starts, if that is known
}

var anyWords = word{text: unknown, many: true}

func (w word) known() bool { return !strings.Contains(w.text, unknown) }

func (w word) isFlag() bool { return len(w.text) > 1 && w.text[0] == '-' }

// mayBe reports whether the word can turn out to be text.
func (w word) mayBe(text string) bool { return matchWildcard(w.text, unknown, text) }

// mayHideFlag reports whether the word can turn out to be a flag that its text does not show.
func (w word) mayHideFlag() bool {
	start, _, open := strings.Cut(w.text, unknown)
	return open && (start == "" || start[0] == '-' && (!strings.HasPrefix(start, "--") || !strings.Contains(start, "=")))
}

// An expander removes quotes and fills in known variables, as bash would. What only running can tell becomes [unknown].
type expander struct {
	vars    map[string]string
	pattern bool // the words are a rule's, which has no globs
}

// An expansion is a word that is being built.
type expansion struct {
	text   []byte
	bare   []byte // text, with a space for each byte that is quoted; globs and ~ are looked for here
	splits bool   // more words of any text may follow
}

func (x *expansion) add(text string, quoted bool) {
	x.text = append(x.text, text...)
	if quoted {
		text = strings.Repeat(" ", len(text))
	}
	x.bare = append(x.bare, text...)
}

// asGlob returns the text with a backslash before each quoted character that a glob would act on.
func (x *expansion) asGlob() string {
	var glob []byte
	for i, c := range x.text {
		if x.bare[i] != c && strings.IndexByte(`*?[]{}\`, c) >= 0 {
			glob = append(glob, '\\')
		}
		glob = append(glob, c)
	}
	return string(glob)
}

var (
	globOrBraces = lazy.Regexp(`[*?]|\[.*\]|\{.*(,|\.\.).*\}`)
	tilde        = lazy.Regexp(`^~[^/]*`)
)

func (e expander) words(source ...*syntax.Word) (words []word) {
	for _, w := range source {
		var x expansion
		e.expand(&x, w.Parts, false)
		text, many := string(x.text), false
		if at := globOrBraces().FindIndex(x.bare); at != nil && !e.pattern {
			text, many = text[:at[0]]+unknown, true
		}
		result := word{text: e.withHome(text, x.bare), many: many}
		if glob := e.withHome(x.asGlob(), x.bare); many && !strings.Contains(glob, unknown) {
			result.glob = glob
		}
		words = append(words, result)
		if x.splits {
			words = append(words, anyWords)
		}
	}
	return words
}

// withHome fills in the ~ at the start of a text, if that is not quoted.
func (e expander) withHome(text string, bare []byte) string {
	switch user := tilde().Find(bare); {
	case user == nil:
		return text
	case len(user) == 1 && e.vars["HOME"] != "":
		return e.vars["HOME"] + text[1:]
	}
	return "~" + unknown
}

func (e expander) expand(x *expansion, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for rest := part.Value; rest != ""; {
				before, after, escapes := strings.Cut(rest, `\`)
				x.add(before, quoted)
				rest = after
				if escapes && rest != "" && (!quoted || strings.ContainsAny(rest[:1], "\\$`\"")) {
					x.add(rest[:1], true)
					rest = rest[1:]
				} else if escapes {
					x.add(`\`, true)
				}
			}
		case *syntax.SglQuoted:
			if before, _, escapes := strings.Cut(part.Value, `\`); escapes && part.Dollar {
				x.add(before+unknown, true)
			} else {
				x.add(part.Value, true)
			}
		case *syntax.DblQuoted:
			e.expand(x, part.Parts, true)
		case *syntax.ParamExp:
			value, ok := e.variable(part)
			if ok && (quoted || value != "" && !strings.ContainsAny(value, " \t\n*?[")) {
				x.add(value, true)
			} else {
				x.add(unknown, true)
				x.splits = x.splits || part.Param == nil || !quoted && part.Param.Value != "?" || part.Param.Value == "@"
			}
		case *syntax.ProcSubst:
			x.add("/dev/fd/"+unknown, true)
		default:
			x.add(knownStart(part)+unknown, true)
			x.splits = x.splits || !quoted
		}
	}
}

var firstWord = lazy.Regexp(`^\w+`)

// knownStart returns the first word of $(cat <<EOF …), which shows that a commit's message is no flag.
func knownStart(part syntax.WordPart) string {
	if subst, ok := part.(*syntax.CmdSubst); ok {
		if doc := catHeredoc(subst); doc != nil {
			return firstWord().FindString(doc.Hdoc.Lit())
		}
	}
	return ""
}

func (e expander) variable(p *syntax.ParamExp) (string, bool) {
	if !onlyYieldsText(p) || p.Length || p.Exp != nil {
		return "", false
	}
	value, ok := e.vars[p.Param.Value]
	return value, ok && !strings.Contains(value, separator)
}

// onlyYieldsText reports whether an expansion only yields text. Others can assign, or evaluate a value as code.
func onlyYieldsText(p *syntax.ParamExp) bool {
	if p.Param == nil || p.Excl || p.Index != nil || p.Slice != nil || p.Repl != nil {
		return false
	}
	if p.Exp == nil {
		return true
	}
	plain := p.Exp.Word == nil || p.Exp.Word.Lit() != "" && !strings.ContainsAny(p.Exp.Word.Lit(), "'\"\\`$(")
	return plain && strings.ContainsAny(p.Exp.Op.String(), "-+#%")
}
